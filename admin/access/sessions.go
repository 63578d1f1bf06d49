package access

import (
	"context"
	"crypto/rand"
	"fmt"
	"log/slog"
	"net/netip"
	"strings"
	"sync"
	"time"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/fault"
	"github.com/assay-engine/assay/internal/store"
)

// Sessions is signing in to the console, with a password, a one-time link or single sign-on.
// A session is read afresh on every request, so it has the user's roles of that moment.
type Sessions struct {
	db      *db.DB
	store   *store.Store
	methods Methods
	log     *slog.Logger
}

// SessionLife is how long a sign-in lasts.
const SessionLife = 12 * time.Hour

func (s *Sessions) issue(ctx context.Context, kind store.TokenKind, to *Account, life time.Duration) (string, error) {
	token := rand.Text()
	issued := store.Token{User: to.Name, Stamp: to.stamp(), Recovery: to.recovering}
	return token, s.store.PutToken(ctx, kind, auth.HashKey(token), issued, life)
}

// holder gives the account that a token opens, or the refusal.
func (s *Sessions) holder(ctx context.Context, kind store.TokenKind, token string, refusal error) (*Account, error) {
	issued, err := s.store.FindToken(ctx, kind, auth.HashKey(token))
	if err != nil {
		return nil, err
	}
	if issued == nil {
		return nil, refusal
	}
	account, err := findAccount(ctx, s.db, issued.User)
	if err != nil {
		return nil, err
	}
	if account == nil || account.stamp() != issued.Stamp {
		return nil, refusal
	}
	if s.methods.NoPasswords && !account.SingleSignOn && !issued.Recovery {
		return nil, refusal // it was issued before passwords were turned off
	}
	account.recovering = issued.Recovery
	return account, nil
}

var (
	errSignedOut     = fault.Unauthenticated.Errorf("your session has ended: sign in again")
	errWrongPassword = fault.Unauthenticated.Errorf("the name or the password is wrong")
	errNoPasswords   = fault.Forbidden.Errorf("passwords are turned off: everyone uses single sign-on")
	errHasNoPassword = fault.Conflict.Errorf("a user with single sign-on has no password in Assay")
)

// Authenticate tells whose session this is.
func (s *Sessions) Authenticate(ctx context.Context, token string) (auth.Identity, error) {
	account, err := s.holder(ctx, store.SessionToken, token, errSignedOut)
	if err != nil {
		return auth.Identity{}, err
	}
	return account.identity(), nil
}

// SignIn gives the token of a new session.
func (s *Sessions) SignIn(ctx context.Context, name, password string, from netip.Addr) (string, error) {
	account, err := s.checkPassword(ctx, strings.ToLower(strings.TrimSpace(name)), password, from)
	if err != nil {
		return "", err
	}
	return s.issue(ctx, store.SessionToken, account, SessionLife)
}

// SignOut ends a session.
func (s *Sessions) SignOut(ctx context.Context, token string) error {
	_, err := s.store.EndToken(ctx, store.SessionToken, auth.HashKey(token))
	return err
}

// ChangePassword ends all of the caller's sessions, and gives the token of a new one.
func (s *Sessions) ChangePassword(
	ctx context.Context, who auth.Identity, current, next string, from netip.Addr,
) (string, error) {
	account, err := s.checkPassword(ctx, who.User, current, from)
	if fault.Unauthenticated.Is(err) {
		return "", score.Invalid("current password", "is wrong")
	}
	if err != nil {
		return "", err
	}
	if account, err = s.setPassword(ctx, account, next); err != nil {
		return "", err
	}
	return s.issue(ctx, store.SessionToken, account, SessionLife)
}

// setPassword refuses if the password has changed since the account was read.
func (s *Sessions) setPassword(ctx context.Context, was *Account, password string) (account *Account, err error) {
	hash, err := auth.HashPassword(password)
	if err != nil {
		return nil, err
	}
	err = s.db.Change(ctx, was.Name, func(tx *db.Tx) (err error) {
		if account, err = findAccount(ctx, tx, was.Name); err != nil {
			return err
		}
		if account == nil || account.stamp() != was.stamp() {
			return errSignedOut
		}
		return account.save(tx, "user.password", hash)
	})
	return account, err
}

// decoyHash is checked where there is no password, so that the time of a refusal tells nothing.
var decoyHash = sync.OnceValue(func() string {
	hash, _ := auth.HashPassword(rand.Text()) // its length is within bounds
	return hash
})

func (s *Sessions) checkPassword(ctx context.Context, name, password string, from netip.Addr) (*Account, error) {
	if s.methods.NoPasswords {
		return nil, errNoPasswords
	}
	buckets := bucketsOf(name, from)
	if err := s.charge(ctx, buckets); err != nil {
		return nil, err
	}
	account, err := findAccount(ctx, s.db, name)
	if err != nil {
		return nil, err
	}
	hash := decoyHash()
	if account != nil && account.hasPassword() {
		hash = account.PasswordHash
	}
	if !auth.PasswordMatches(hash, password) || account == nil {
		return nil, errWrongPassword
	}
	return account, s.refund(ctx, buckets)
}

// bucket is one limit on wrong passwords.
type bucket struct {
	name      string
	perSecond float64
	burst     int
}

// bucketsOf counts a try against its address, and then against its name whether or not a user has it.
func bucketsOf(name string, from netip.Addr) []bucket {
	if from = from.Unmap(); from.Is6() {
		from = netip.PrefixFrom(from, 64).Masked().Addr() // one customer has a whole /64
	}
	return []bucket{
		{"sign_in:address:" + from.String(), 1.0 / 5, 30},
		{"sign_in:name:" + auth.Digest([]byte(name)), 1.0 / 60, 10},
	}
}

// charge comes before the password is checked, or guesses made at once would all get through.
func (s *Sessions) charge(ctx context.Context, buckets []bucket) error {
	for _, b := range buckets {
		wait, err := s.store.TakeToken(ctx, b.name, b.perSecond, b.burst)
		if err != nil {
			return err
		}
		if wait > 0 {
			wait = wait.Truncate(time.Second) + time.Second
			message := fmt.Sprintf("too many tries: wait %s and try again", wait)
			return &fault.Error{Kind: fault.Throttled, Message: message, RetryAfter: wait}
		}
	}
	return nil
}

func (s *Sessions) refund(ctx context.Context, buckets []bucket) error {
	for _, b := range buckets {
		if err := s.store.ReturnToken(ctx, b.name, b.perSecond); err != nil {
			return err
		}
	}
	return nil
}
