package access

import (
	"context"
	"crypto/rand"
	"slices"

	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/fault"
	"github.com/assay-engine/assay/internal/store"
)

// CallbackPath is where the provider sends the browser back to.
const CallbackPath = "/console/sso/callback"

// Methods is the ways of signing in that the operator allows.
type Methods struct {
	Provider    *Provider // nil without single sign-on
	NoPasswords bool
}

// Methods tells the sign-in page what to offer.
func (s *Sessions) Methods() Methods { return s.methods }

var errNoProvider = fault.NotFound.Errorf("single sign-on is not set up")

// BeginSignOn gives the provider's page, and the secret that the browser must bring back from it.
func (s *Sessions) BeginSignOn(ctx context.Context) (url string, attempt Attempt, err error) {
	if s.methods.Provider == nil {
		return "", "", errNoProvider
	}
	attempt = Attempt(rand.Text())
	if url, err = s.methods.Provider.signInURL(ctx, attempt); err != nil {
		s.log.Error("the sign-in provider cannot be used", "error", err)
		return "", "", fault.Outage("the sign-in provider cannot be reached: the server's log says why")
	}
	return url, attempt, nil
}

// FinishSignOn takes what the browser brought back, and gives the token of a new session.
func (s *Sessions) FinishSignOn(ctx context.Context, attempt Attempt, state, code string) (string, error) {
	if s.methods.Provider == nil {
		return "", errNoProvider
	}
	if attempt == "" || attempt.State() != state {
		return "", fault.Gone.Errorf("this sign-in has expired, or began in another browser: start again")
	}
	vouched, err := s.methods.Provider.redeem(ctx, attempt, code)
	if err != nil {
		s.log.Warn("a single sign-on failed", "error", err)
		return "", fault.Forbidden.Errorf("the sign-in provider did not confirm who you are: the server's log says why")
	}
	var account *Account
	err = s.db.Change(ctx, db.System, func(tx *db.Tx) (err error) {
		account, err = admit(ctx, tx, vouched)
		return err
	})
	if err != nil {
		return "", err
	}
	if len(vouched.roles) == 0 { // only now, so that the loss of the roles is stored
		return "", fault.Forbidden.Errorf("none of your groups has a role in Assay: ask to be added to one that has")
	}
	return s.issue(ctx, store.SessionToken, account, SessionLife)
}

// admit gives the person's account the roles of their groups. Someone new who has no role gets no account.
func admit(ctx context.Context, tx *db.Tx, vouched *person) (*Account, error) {
	account, err := db.Find[Account](ctx, tx, "SELECT * FROM users WHERE subject = $1", vouched.subject)
	switch {
	case err != nil:
		return nil, err
	case account == nil && len(vouched.roles) == 0:
		return nil, nil
	case account == nil:
		return enrol(ctx, tx, vouched)
	case account.DeletedAt != nil:
		return nil, fault.Forbidden.Errorf("your user, %s, was deleted", account.Name)
	case slices.Equal(account.Roles, vouched.roles):
		return account, nil
	}
	if account.Roles = vouched.roles; len(account.Roles) == 0 {
		account.clearPassword() // which ends their sessions
	}
	return account, account.save(tx, "user.update", "")
}

// enrol makes an account at a first sign-in. People can often choose their name at the provider,
// so it takes over an account that exists only if an admin has set that one aside for it.
func enrol(ctx context.Context, tx *db.Tx, vouched *person) (*Account, error) {
	if auth.CheckName("name", vouched.name) != nil || vouched.name == db.System {
		return nil, fault.Forbidden.Errorf(
			"the sign-in provider gave no name that Assay can use, or an email address that it has not verified")
	}
	account, err := findEvenDeleted(ctx, tx, vouched.name)
	action := "user.update"
	switch {
	case err != nil:
		return nil, err
	case account == nil:
		account, action = &Account{User: User{Name: vouched.name, CreatedAt: tx.Now}}, "user.create"
	case account.DeletedAt != nil:
		return nil, fault.Forbidden.Errorf("the name %s was a deleted user's, and is never given again", account.Name)
	case !account.SingleSignOn || account.Subject != "":
		return nil, fault.Forbidden.Errorf(
			"there is already a user %s: if that is you, ask an admin to move it to single sign-on", account.Name)
	}
	account.SingleSignOn, account.Subject, account.Roles = true, vouched.subject, vouched.roles
	return account, account.save(tx, action, "")
}
