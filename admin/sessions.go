package admin

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"net/netip"
	"strings"
	"sync"
	"time"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/fault"
	"github.com/assay-engine/assay/internal/store"
)

// Sessions is signing in to the console, with a password or with a one-time link (sign_in_links.go).
// A session is read afresh on every request, so it has the user's roles of that moment.
type Sessions struct{ services }

// SessionLife is how long a sign-in lasts.
const SessionLife = 12 * time.Hour

// noPassword starts what stands in place of a cleared password. Its random rest gives the account a new stamp.
const noPassword = "cleared:"

func isPassword(hash string) bool { return hash != "" && !strings.HasPrefix(hash, noPassword) }

// account is a user and their password's hash, if they have one.
type account struct {
	*store.User
	passwordHash string
}

// stamp changes with the password, and differs for a new user of an old name. That ends every earlier pass.
func (a account) stamp() string {
	return digest(fmt.Append(nil, a.CreatedAt.UnixMicro(), " ", a.passwordHash))
}

func (a account) identity() auth.Identity { return auth.Identity{User: a.Name, Roles: a.Roles} }

// account gives one with a nil User if there is none of that name.
func (s Sessions) account(ctx context.Context, name string) (account, error) {
	user, userErr := s.store.Users().Find(ctx, name)
	hash, hashErr := s.store.Passwords().Find(ctx, name)
	return account{user, *cmp.Or(hash, new(string))}, cmp.Or(userErr, hashErr)
}

func (s Sessions) issue(ctx context.Context, kind store.PassKind, to account, life time.Duration) (string, error) {
	token := rand.Text()
	return token, s.store.PutPass(ctx, kind, auth.HashKey(token), store.Pass{User: to.Name, Stamp: to.stamp()}, life)
}

// holder gives the account that a token opens, or the refusal.
func (s Sessions) holder(ctx context.Context, kind store.PassKind, token string, refusal error) (account, error) {
	pass, err := s.store.FindPass(ctx, kind, auth.HashKey(token))
	if err != nil || pass == nil {
		return account{}, cmp.Or(err, refusal)
	}
	found, err := s.account(ctx, pass.User)
	if err != nil || found.User == nil || found.stamp() != pass.Stamp {
		return account{}, cmp.Or(err, refusal)
	}
	return found, nil
}

var (
	errSignedOut     = fault.Unauthenticated.Errorf("your session has ended: sign in again")
	errWrongPassword = fault.Unauthenticated.Errorf("the name or the password is wrong")
)

// Authenticate tells whose session this is.
func (s Sessions) Authenticate(ctx context.Context, token string) (auth.Identity, error) {
	found, err := s.holder(ctx, store.SessionPass, token, errSignedOut)
	if err != nil {
		return auth.Identity{}, err
	}
	return found.identity(), nil
}

// SignIn gives the token of a new session.
func (s Sessions) SignIn(ctx context.Context, name, password string, from netip.Addr) (string, error) {
	found, err := s.checkPassword(ctx, strings.ToLower(strings.TrimSpace(name)), password, from)
	if err != nil {
		return "", err
	}
	return s.issue(ctx, store.SessionPass, found, SessionLife)
}

// SignOut ends a session.
func (s Sessions) SignOut(ctx context.Context, token string) error {
	_, err := s.store.EndPass(ctx, store.SessionPass, auth.HashKey(token))
	return err
}

// ChangePassword ends all of the caller's sessions, and gives the token of a new one.
func (s Sessions) ChangePassword(ctx context.Context, who auth.Identity, current, next string, from netip.Addr) (string, error) {
	found, err := s.checkPassword(ctx, who.User, current, from)
	if fault.Unauthenticated.Is(err) {
		return "", score.Invalid("current password", "is wrong")
	} else if err != nil {
		return "", err
	}
	if found, err = s.setPassword(ctx, found, next); err != nil {
		return "", err
	}
	return s.issue(ctx, store.SessionPass, found, SessionLife)
}

// setPassword refuses if the account has changed since it was read.
func (s Sessions) setPassword(ctx context.Context, was account, password string) (account, error) {
	hash, err := auth.HashPassword(password)
	if err != nil {
		return account{}, err
	}
	return account{was.User, hash}, s.queue.Change(ctx, was.Name, func(tx *store.Tx) error {
		now, err := s.account(ctx, was.Name)
		if err != nil || now.User == nil || now.stamp() != was.stamp() {
			return cmp.Or(err, errSignedOut)
		}
		Users(s).put(tx, "user.password", now.User, hash)
		return nil
	})
}

// decoyHash is checked where there is no password, so that the time of a refusal tells nothing.
var decoyHash = sync.OnceValue(func() string {
	hash, _ := auth.HashPassword(rand.Text()) // its length is within bounds
	return hash
})

func (s Sessions) checkPassword(ctx context.Context, name, password string, from netip.Addr) (account, error) {
	if err := s.throttle(ctx, name, from); err != nil {
		return account{}, err
	}
	found, err := s.account(ctx, name)
	hash := decoyHash()
	if isPassword(found.passwordHash) {
		hash = found.passwordHash
	}
	if err != nil || !auth.PasswordMatches(hash, password) || found.User == nil {
		return account{}, cmp.Or(err, errWrongPassword)
	}
	return found, nil
}

// throttle counts a try against its address, and then against its name whether or not a user has it.
func (s Sessions) throttle(ctx context.Context, name string, from netip.Addr) error {
	if from = from.Unmap(); from.Is6() {
		from = netip.PrefixFrom(from, 64).Masked().Addr() // one customer has a whole /64
	}
	wait, err := s.store.TakeToken(ctx, "sign_in:address:"+from.String(), 1.0/5, 30)
	if err == nil && wait == 0 {
		wait, err = s.store.TakeToken(ctx, "sign_in:name:"+digest([]byte(name)), 1.0/60, 10)
	}
	if err != nil || wait == 0 {
		return err
	}
	wait = wait.Truncate(time.Second) + time.Second
	return &fault.Error{Kind: fault.Throttled, Message: fmt.Sprintf("too many tries: wait %s and try again", wait), RetryAfter: wait}
}
