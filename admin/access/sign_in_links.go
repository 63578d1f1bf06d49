package access

import (
	"context"
	"slices"
	"time"

	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/fault"
	"github.com/assay-engine/assay/internal/store"
)

// LinkPath is where the console serves sign-in links. The token follows it.
const LinkPath = "/console/welcome/"

const linkLife = 24 * time.Hour

var errBadLink = fault.Gone.Errorf("this link has been used, or has expired")

// NeedsSetup reports whether no admin has a way to sign in yet.
func (s *Sessions) NeedsSetup(ctx context.Context) (bool, error) {
	if provider := s.methods.Provider; s.methods.NoPasswords || provider != nil && provider.Groups[auth.Admin] != nil {
		return false, nil
	}
	accounts, err := db.All[Account](ctx, s.db, "SELECT * FROM users WHERE deleted_at IS NULL")
	if err != nil {
		return false, err
	}
	return !slices.ContainsFunc(accounts, func(a Account) bool {
		return a.identity().Has(auth.Admin) && a.hasPassword()
	}), nil
}

// NewLink gives a path that signs a user in once, within a day. A user who has a password goes in with one click;
// one who has none must choose it first. It checks no role, since it is for whoever runs the process.
func (s *Sessions) NewLink(ctx context.Context, user string) (path string, err error) {
	account, err := getAccount(ctx, s.db, user)
	if err != nil {
		return "", err
	}
	return s.linkTo(ctx, account)
}

func (s *Sessions) linkTo(ctx context.Context, account *Account) (path string, err error) {
	token, err := s.issue(ctx, store.LinkToken, account, linkLife)
	return LinkPath + token, err
}

// Invite is [Sessions.NewLink] for an admin. It clears the user's password and ends their sessions and earlier links,
// so it serves for a forgotten password too, and nobody can act as another without their noticing.
func (s *Sessions) Invite(ctx context.Context, who auth.Identity, user string) (path string, err error) {
	if err := who.Require(auth.Admin); err != nil {
		return "", err
	}
	if s.methods.NoPasswords {
		return "", errNoPasswords
	}
	if user == who.User {
		return "", fault.Conflict.Errorf("change your own password on your account page")
	}
	var account *Account
	err = s.db.Change(ctx, who.Actor(), func(tx *db.Tx) (err error) {
		if account, err = getAccount(ctx, tx, user); err != nil {
			return err
		}
		if account.SingleSignOn {
			return errHasNoPassword
		}
		account.clearPassword()
		tx.Audit("user.invite", user, nil)
		return tx.Put("users", "name", account)
	})
	if err != nil {
		return "", err
	}
	return s.linkTo(ctx, account)
}

// Recover is [Sessions.Invite] for whoever has the stores themselves, when no admin can sign in.
// Its link also works when passwords are off, for the day that the provider is down.
func Recover(ctx context.Context, database *db.DB, work *store.Store, user string) (path string, err error) {
	var account *Account
	err = database.Change(ctx, db.System, func(tx *db.Tx) (err error) {
		if account, err = getAccount(ctx, tx, user); err != nil {
			return err
		}
		account.clearPassword()
		tx.Audit("user.recover", user, nil)
		return tx.Put("users", "name", account)
	})
	if err != nil {
		return "", err
	}
	account.recovering = true
	return (&Sessions{db: database, store: work}).linkTo(ctx, account)
}

func (s *Sessions) needsPassword(account *Account) bool {
	return !account.hasPassword() && !account.SingleSignOn && !s.methods.NoPasswords
}

// Link says whom a link would sign in.
type Link struct {
	User          string
	NeedsPassword bool
}

// ReadLink leaves the link unused, so that a chat program's preview does not spend it.
func (s *Sessions) ReadLink(ctx context.Context, token string) (Link, error) {
	account, err := s.holder(ctx, store.LinkToken, token, errBadLink)
	if err != nil {
		return Link{}, err
	}
	return Link{User: account.Name, NeedsPassword: s.needsPassword(account)}, nil
}

// UseLink spends a link, and gives the token of a new session. The password counts only for a user who has none.
func (s *Sessions) UseLink(ctx context.Context, token, password string) (string, error) {
	account, err := s.holder(ctx, store.LinkToken, token, errBadLink)
	if err != nil {
		return "", err
	}
	if s.needsPassword(account) {
		if account, err = s.setPassword(ctx, account, password); err != nil {
			return "", err
		}
	}
	first, err := s.store.EndToken(ctx, store.LinkToken, auth.HashKey(token))
	if err != nil {
		return "", err
	}
	if !first {
		return "", errBadLink
	}
	return s.issue(ctx, store.SessionToken, account, SessionLife)
}
