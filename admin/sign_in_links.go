package admin

import (
	"cmp"
	"context"
	"crypto/rand"
	"slices"
	"time"

	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/fault"
	"github.com/assay-engine/assay/internal/store"
)

// LinkPath is where the console serves sign-in links. The token follows it.
const LinkPath = "/console/welcome/"

const linkLife = 24 * time.Hour

var errBadLink = fault.Gone.Errorf("this link has been used, or has expired")

// NeedsSetup reports whether no admin has a password yet.
func (s Sessions) NeedsSetup(ctx context.Context) (bool, error) {
	users, err := s.store.Users().All(ctx, "")
	var admins []string
	for _, user := range users {
		if slices.Contains(user.Roles, auth.Admin) {
			admins = append(admins, user.Name)
		}
	}
	passwords, passwordsErr := s.store.Passwords().Many(ctx, admins)
	return !slices.ContainsFunc(passwords, isPassword), cmp.Or(err, passwordsErr)
}

// NewLink gives a path that signs a user in once, within a day. A user who has a password goes in with one click;
// one who has none must choose it first. It checks no role, since it is for whoever runs the process.
func (s Sessions) NewLink(ctx context.Context, user string) (path string, err error) {
	found, err := s.account(ctx, user)
	if err != nil || found.User == nil {
		return "", cmp.Or(err, fault.NotFound.Errorf("there is no user %q", user))
	}
	token, err := s.issue(ctx, store.LinkPass, found, linkLife)
	return LinkPath + token, err
}

// Invite is [Sessions.NewLink] for an admin. It clears the user's password and ends their sessions and earlier links,
// so it serves for a forgotten password too, and nobody can act as another without their noticing.
func (s Sessions) Invite(ctx context.Context, who auth.Identity, user string) (path string, err error) {
	if err := who.Require(auth.Admin); err != nil {
		return "", err
	}
	if user == who.User {
		return "", fault.Conflict.Errorf("change your own password on your account page")
	}
	err = s.queue.Change(ctx, who.Actor(), func(tx *store.Tx) error {
		if _, err := s.store.Users().Get(ctx, user); err != nil {
			return err
		}
		s.store.Passwords().Put(tx, user, new(noPassword+rand.Text()))
		tx.Audit("user.invite", user, nil)
		return nil
	})
	if err != nil {
		return "", err
	}
	return s.NewLink(ctx, user)
}

// Link says whom a link would sign in.
type Link struct {
	User          string
	NeedsPassword bool
}

// ReadLink leaves the link unused, so that a chat program's preview does not spend it.
func (s Sessions) ReadLink(ctx context.Context, token string) (Link, error) {
	found, err := s.holder(ctx, store.LinkPass, token, errBadLink)
	if err != nil {
		return Link{}, err
	}
	return Link{User: found.Name, NeedsPassword: !isPassword(found.passwordHash)}, nil
}

// UseLink spends a link, and gives the token of a new session. The password counts only for a user who has none.
func (s Sessions) UseLink(ctx context.Context, token, password string) (string, error) {
	found, err := s.holder(ctx, store.LinkPass, token, errBadLink)
	if err == nil && !isPassword(found.passwordHash) {
		found, err = s.setPassword(ctx, found, password)
	}
	if err != nil {
		return "", err
	}
	if first, err := s.store.EndPass(ctx, store.LinkPass, auth.HashKey(token)); err != nil || !first {
		return "", cmp.Or(err, errBadLink)
	}
	return s.issue(ctx, store.SessionPass, found, SessionLife)
}
