// Package auth says who a caller is and what that allows: roles, identities, and the hashing of keys and passwords.
package auth

import (
	"regexp"
	"slices"
	"strings"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/fault"
)

// Role is a set of things that a caller may do. An admin may do all of them.
type Role string

// Every role may read decisions.
const (
	Client   Role = "client"   // submits companies
	Analyst  Role = "analyst"  // works cases, searches lists and submits companies
	Author   Role = "author"   // uploads algorithms
	Reviewer Role = "reviewer" // approves them
	Auditor  Role = "auditor"  // reads everything, and changes nothing
	Admin    Role = "admin"
)

// Roles is every role.
var Roles = []Role{Client, Analyst, Author, Reviewer, Auditor, Admin}

// Identity is an authenticated caller.
type Identity struct {
	User  string `json:"user,omitempty"` // empty for a client app
	Key   string `json:"key,omitempty"`  // the key's name; empty in the console
	Roles []Role `json:"roles"`

	RateLimit *RateLimit `json:"rate_limit,omitzero"` // the key's
}

// RateLimit bounds the requests of one key, across all processes.
type RateLimit struct {
	PerSecond float64 `json:"per_second"`
	Burst     int     `json:"burst,omitzero"` // how many may come at once: a second's worth unless told
}

// Actor names the caller in records. A person has one name, whichever key they use.
func (i Identity) Actor() string {
	if i.User == "" {
		return "app:" + i.Key
	}
	return i.User
}

// Has reports whether the caller is an admin or has one of the roles.
func (i Identity) Has(roles ...Role) bool {
	return slices.ContainsFunc(i.Roles, func(role Role) bool { return role == Admin || slices.Contains(roles, role) })
}

// OnlyReads reports whether the caller is an auditor and nothing else.
func (i Identity) OnlyReads() bool {
	return len(i.Roles) > 0 && !slices.ContainsFunc(i.Roles, func(role Role) bool { return role != Auditor })
}

// Require is [Identity.Has] as an error that names the roles.
func (i Identity) Require(roles ...Role) error {
	if i.Has(roles...) {
		return nil
	}
	return fault.Forbidden.Errorf("this needs the role %s", Allowed(roles, " or "))
}

// Allowed names these roles and the admin's.
func Allowed(roles []Role, separator string) string {
	var names []string
	for _, role := range Roles {
		if role == Admin || slices.Contains(roles, role) {
			names = append(names, string(role))
		}
	}
	return strings.Join(names, separator)
}

var validName = regexp.MustCompile(`^[a-z0-9][a-z0-9._@-]{0,63}$`)

// CheckName keeps the names that people give safe in URLs, and keeps two from differing only in case.
func CheckName(field, name string) error {
	if !validName.MatchString(name) {
		return score.Invalid(field,
			"must be 1 to 64 lower-case letters, digits, or . _ @ -, and start with a letter or digit")
	}
	return nil
}
