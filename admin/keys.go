package admin

import (
	"cmp"
	"context"
	"strconv"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/fault"
	"github.com/assay-engine/assay/internal/store"
)

// Keys is the API keys. Any key above the client role belongs to a user, so nobody approves their own work
// with a second key.
type Keys struct {
	services
	known *knownKeys
}

// NewKey describes a key to create.
type NewKey struct {
	Name string    `json:"name"`
	Role auth.Role `json:"role"`
	User string    `json:"user,omitempty"`

	RateLimit *auth.RateLimit `json:"rate_limit,omitzero"`
}

// IssuedKey is the only place where a key's secret is ever shown.
type IssuedKey struct {
	store.Key
	Secret string `json:"key"`
}

// Create issues a key. A revoked key keeps its name, so that a name in the audit log means one key.
func (k Keys) Create(ctx context.Context, who auth.Identity, request NewKey) (*IssuedKey, error) {
	if err := cmp.Or(who.Require(auth.Admin), checkName("name", request.Name), checkRoles("role", request.Role), checkRateLimit("rate_limit.", request.RateLimit)); err != nil {
		return nil, err
	}
	issued := &IssuedKey{Key: store.Key{Name: request.Name, Role: request.Role, User: request.User, RateLimit: request.RateLimit}, Secret: auth.NewKey()}
	return issued, k.queue.Change(ctx, who.Actor(), func(tx *store.Tx) error {
		if taken, err := k.store.Keys().Find(ctx, request.Name); err != nil || taken != nil {
			return cmp.Or(err, fault.Conflict.Errorf("the key name %q is taken", request.Name))
		}
		if err := k.checkOwner(ctx, &issued.Key); err != nil {
			return err
		}
		k.add(tx, issued)
		return nil
	})
}

// checkOwner holds a key to what its user may do.
func (k Keys) checkOwner(ctx context.Context, key *store.Key) error {
	if key.User == "" {
		if key.Role != auth.Client {
			return score.Invalid("user", "is required: a key with the role %s belongs to a person, whom POST /admin/users creates", key.Role)
		}
		return nil
	}
	user, err := k.store.Users().Find(ctx, key.User)
	switch {
	case err != nil:
		return err
	case user == nil:
		return score.Invalid("user", "there is no user %q", key.User)
	case !auth.Identity{Roles: user.Roles}.Has(key.Role):
		return score.Invalid("role", "the user %q does not have the role %s", key.User, key.Role)
	}
	return nil
}

func (k Keys) add(tx *store.Tx, issued *IssuedKey) {
	issued.CreatedAt = tx.Now
	k.store.Keys().Put(tx, issued.Name, &issued.Key)
	k.store.KeyNames().Put(tx, auth.HashKey(issued.Secret), &issued.Name)
	tx.Audit("key.create", issued.Name, map[string]string{"role": string(issued.Role), "user": issued.User, "rate_limit": describeLimit(issued.RateLimit)})
}

// FirstAdmin is the user that the first key belongs to.
const FirstAdmin = "admin"

// Bootstrap gives [FirstAdmin] a key. A secret that the operator chose is added unless it is known, so it is also
// the way back in after every key is lost, and a revoked one stays revoked. Without one, a key is made only if
// there has never been any. It gives the secret that it added, if it did.
func (k Keys) Bootstrap(ctx context.Context, secret string) (added string, err error) {
	err = k.queue.Change(ctx, systemActor, func(tx *store.Tx) error {
		added = ""
		keys, keysErr := k.store.Keys().All(ctx, "")
		known, knownErr := k.store.KeyNames().Find(ctx, auth.HashKey(secret))
		user, userErr := k.store.Users().Find(ctx, FirstAdmin)
		if err := cmp.Or(keysErr, knownErr, userErr); err != nil || known != nil || secret == "" && len(keys) > 0 {
			return err
		}
		user = cmp.Or(user, &store.User{Name: FirstAdmin, CreatedAt: tx.Now})
		user.Roles = []auth.Role{auth.Admin}
		Users{k.services}.put(tx, "user.bootstrap", user, "")

		added = cmp.Or(secret, auth.NewKey())
		name := "bootstrap:" + strconv.Itoa(len(keys)+1) // no name that Create allows
		k.add(tx, &IssuedKey{Key: store.Key{Name: name, Role: auth.Admin, User: FirstAdmin}, Secret: added})
		return nil
	})
	return added, err
}

// Revoke ends a key. Once it returns, no process accepts that key.
func (k Keys) Revoke(ctx context.Context, who auth.Identity, name string) error {
	if err := who.Require(auth.Admin); err != nil {
		return err
	}
	return k.changeAccess(ctx, who, func(tx *store.Tx) error {
		key, err := k.store.Keys().Get(ctx, name)
		if err == nil {
			k.revoke(tx, key)
		}
		return err
	})
}

func (s services) revoke(tx *store.Tx, key *store.Key) {
	if key.RevokedAt == nil {
		key.RevokedAt = &tx.Now
		s.store.Keys().Put(tx, key.Name, key)
		tx.Audit("key.revoke", key.Name, nil)
	}
}

// List gives keys in order of name, revoked ones too.
func (k Keys) List(ctx context.Context, paging db.Paging) (db.Page[store.Key], error) {
	return k.store.Keys().Page(ctx, store.Rows{Paging: paging})
}
