package access

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"github.com/assay-engine/assay/internal/auth"
)

// Provider is the company's OpenID Connect provider, and how to read what it says of a person.
type Provider struct {
	Issuer       string
	ClientID     string
	ClientSecret string   // empty for a public client
	RedirectURL  string   // where the console serves [CallbackPath]
	Scopes       []string // if empty: profile, email, and groups where the provider offers it
	NameClaim    string
	GroupsClaim  string
	Groups       map[auth.Role][]string // the groups whose members have each role

	// The provider is first asked at the first sign-in, so that its outage cannot keep the API from starting.
	discovered atomic.Pointer[oidc.Provider]
}

var providerClient = &http.Client{Timeout: 15 * time.Second}

func (p *Provider) discover(ctx context.Context) (*oidc.Provider, *oauth2.Config, error) {
	found := p.discovered.Load()
	if found == nil {
		var err error
		if found, err = oidc.NewProvider(oidc.ClientContext(ctx, providerClient), p.Issuer); err != nil {
			return nil, nil, err
		}
		p.discovered.Store(found)
	}
	var offered struct {
		Scopes []string `json:"scopes_supported"`
	}
	if err := found.Claims(&offered); err != nil {
		return nil, nil, err
	}
	scopes := slices.DeleteFunc(slices.Clone(p.Scopes), func(scope string) bool { return scope == oidc.ScopeOpenID })
	if len(p.Scopes) == 0 {
		scopes = []string{"profile", "email"}
		if slices.Contains(offered.Scopes, "groups") { // others refuse a scope that they do not know
			scopes = append(scopes, "groups")
		}
	}
	return found, &oauth2.Config{
		ClientID: p.ClientID, ClientSecret: p.ClientSecret, RedirectURL: p.RedirectURL,
		Endpoint: found.Endpoint(), Scopes: append([]string{oidc.ScopeOpenID}, scopes...),
	}, nil
}

// Attempt is a random secret that one browser keeps while its user is at the provider. The state, the nonce and the
// PKCE verifier all derive from it, so the server stores nothing, and any process can finish what another began.
type Attempt string

// State is what the provider sends back with the browser.
func (a Attempt) State() string    { return auth.HashKey("state " + string(a)) }
func (a Attempt) nonce() string    { return auth.HashKey("nonce " + string(a)) }
func (a Attempt) verifier() string { return auth.HashKey("verifier " + string(a)) }

func (p *Provider) signInURL(ctx context.Context, attempt Attempt) (string, error) {
	_, client, err := p.discover(ctx)
	if err != nil {
		return "", err
	}
	challenge := oauth2.S256ChallengeOption(attempt.verifier())
	return client.AuthCodeURL(attempt.State(), oidc.Nonce(attempt.nonce()), challenge), nil
}

// person is whom the provider vouches for.
type person struct {
	subject string // with the issuer: the only claim that is never changed, nor given to another
	name    string // empty if there is none that can be believed
	roles   []auth.Role
}

func (p *Provider) redeem(ctx context.Context, attempt Attempt, code string) (*person, error) {
	provider, client, err := p.discover(ctx)
	if err != nil {
		return nil, err
	}
	ctx = oidc.ClientContext(ctx, providerClient)
	tokens, err := client.Exchange(ctx, code, oauth2.VerifierOption(attempt.verifier()))
	if err != nil {
		return nil, err
	}
	signed, _ := tokens.Extra("id_token").(string)
	token, err := provider.Verifier(&oidc.Config{ClientID: p.ClientID}).Verify(ctx, signed)
	if err != nil {
		return nil, err
	}
	if token.Nonce != attempt.nonce() || token.Subject == "" {
		return nil, errors.New("the ID token has no subject, or was made for another sign-in")
	}
	var said claims
	if err := token.Claims(&said); err != nil {
		return nil, err
	}
	// Some providers keep the ID token small, and give the rest only when asked.
	if (said.find(p.NameClaim) == nil || said.find(p.GroupsClaim) == nil) && provider.UserInfoEndpoint() != "" {
		info, err := provider.UserInfo(ctx, oauth2.StaticTokenSource(tokens))
		if err != nil {
			return nil, err
		}
		if info.Subject != token.Subject {
			return nil, fmt.Errorf("the user info is of %q, and the ID token of %q", info.Subject, token.Subject)
		}
		if err := info.Claims(&said); err != nil {
			return nil, err
		}
	}
	return &person{subject: token.Issuer + " " + token.Subject, name: p.nameIn(said), roles: p.rolesIn(said)}, nil
}

// nameIn spells the claim as a user's name, with a hyphen for each character that a name cannot have.
func (p *Provider) nameIn(said claims) string {
	if p.NameClaim == "email" && fmt.Sprint(said["email_verified"]) == "false" {
		return ""
	}
	name, _ := said.find(p.NameClaim).(string)
	return strings.TrimLeft(strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || '0' <= r && r <= '9' || strings.ContainsRune("._@", r) {
			return r
		}
		return '-'
	}, strings.ToLower(name)), "._@-")
}

func (p *Provider) rolesIn(said claims) []auth.Role {
	groups, isList := said.find(p.GroupsClaim).([]any)
	if !isList {
		groups = []any{said.find(p.GroupsClaim)} // some providers send a lone group as a string
	}
	roles := []auth.Role{}
	for _, role := range auth.Roles {
		if slices.ContainsFunc(p.Groups[role], func(group string) bool { return slices.Contains(groups, any(group)) }) {
			roles = append(roles, role)
		}
	}
	return roles
}

type claims map[string]any

// find takes a claim's name, which may be a URL, or else a path such as realm_access.roles.
func (c claims) find(name string) any {
	if value, ok := c[name]; ok {
		return value
	}
	first, rest, _ := strings.Cut(name, ".")
	if inner, ok := c[first].(map[string]any); ok {
		return claims(inner).find(rest)
	}
	return nil
}
