package admin

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/fault"
	"github.com/assay-engine/assay/internal/store"
)

// Users is the people. Records name a person by their user, whichever key or session they acted through.
type Users struct{ services }

// systemActor stands in records for Assay itself, so no user may have that name.
const systemActor = "system"

// NewUser describes a user to create. One without a password can use keys, and cannot sign in to the console.
type NewUser struct {
	Name     string      `json:"name"`
	Roles    []auth.Role `json:"roles"`
	Password string      `json:"password,omitempty"`
}

// UserChange leaves alone what it does not give.
type UserChange struct {
	Roles    []auth.Role `json:"roles,omitzero"`
	Password string      `json:"password,omitempty"`
}

// Create adds a user.
func (u Users) Create(ctx context.Context, who auth.Identity, request NewUser) (*store.User, error) {
	if err := cmp.Or(who.Require(auth.Admin), checkName("name", request.Name), checkRoles("roles", request.Roles...)); err != nil {
		return nil, err
	}
	if request.Name == systemActor {
		return nil, score.Invalid("name", "is what the audit log calls Assay itself: choose another")
	}
	hash, err := hashIfGiven(request.Password)
	if err != nil {
		return nil, err
	}
	user := &store.User{Name: request.Name, Roles: request.Roles}
	return user, u.queue.Change(ctx, who.Actor(), func(tx *store.Tx) error {
		if taken, err := u.store.Users().Find(ctx, user.Name); err != nil || taken != nil {
			return cmp.Or(err, fault.Conflict.Errorf("the user %q exists already", user.Name))
		}
		user.CreatedAt = tx.Now
		u.put(tx, "user.create", user, hash)
		return nil
	})
}

// Update changes a user's roles or password.
func (u Users) Update(ctx context.Context, who auth.Identity, name string, change UserChange) (user *store.User, err error) {
	if err := who.Require(auth.Admin); err != nil {
		return nil, err
	}
	hash, err := hashIfGiven(change.Password)
	if err != nil {
		return nil, err
	}
	err = u.changeAccess(ctx, who, func(tx *store.Tx) (err error) {
		if user, err = u.store.Users().Get(ctx, name); err != nil {
			return err
		}
		if change.Roles != nil {
			if err := cmp.Or(checkRoles("roles", change.Roles...), checkNotLockedOut(who, name, change.Roles)); err != nil {
				return err
			}
			user.Roles = change.Roles
		}
		u.put(tx, "user.update", user, hash)
		return nil
	})
	return user, err
}

func (u Users) put(tx *store.Tx, action string, user *store.User, passwordHash string) {
	details := map[string]string{"roles": fmt.Sprint(user.Roles)}
	if passwordHash != "" {
		u.store.Passwords().Put(tx, user.Name, &passwordHash)
		details["password"] = "set"
	}
	u.store.Users().Put(tx, user.Name, user)
	tx.Audit(action, user.Name, details)
}

// Delete removes a user and revokes their keys. What they did keeps their name.
func (u Users) Delete(ctx context.Context, who auth.Identity, name string) error {
	if err := cmp.Or(who.Require(auth.Admin), checkNotLockedOut(who, name, nil)); err != nil {
		return err
	}
	return u.changeAccess(ctx, who, func(tx *store.Tx) error {
		if _, err := u.store.Users().Get(ctx, name); err != nil {
			return err
		}
		keys, err := u.store.Keys().All(ctx, "")
		for _, key := range keys {
			if key.User == name {
				u.revoke(tx, &key)
			}
		}
		u.store.Users().Delete(tx, name)
		u.store.Passwords().Delete(tx, name)
		tx.Audit("user.delete", name, nil)
		return err
	})
}

// Get gives one user.
func (u Users) Get(ctx context.Context, name string) (*store.User, error) {
	return u.store.Users().Get(ctx, name)
}

// List gives users in order of name.
func (u Users) List(ctx context.Context, paging db.Paging) (db.Page[store.User], error) {
	return u.store.Users().Page(ctx, store.Rows{Paging: paging})
}

// checkNotLockedOut keeps at least one admin: the one who is asking.
func checkNotLockedOut(who auth.Identity, name string, roles []auth.Role) error {
	if who.User == name && !slices.Contains(roles, auth.Admin) {
		return fault.Conflict.Errorf("only another admin can take away your admin role")
	}
	return nil
}

func checkRoles(field string, roles ...auth.Role) error {
	unknown := func(role auth.Role) bool { return !slices.Contains(auth.Roles, role) }
	if len(roles) == 0 || len(roles) > len(auth.Roles) || slices.ContainsFunc(roles, unknown) {
		return score.Invalid(field, "must be from client, author, reviewer and admin")
	}
	return nil
}

func hashIfGiven(password string) (string, error) {
	if password == "" {
		return "", nil
	}
	return auth.HashPassword(password)
}
