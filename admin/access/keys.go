package access

import (
	"context"
	"time"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/fault"
)

// Keys is the API keys. Any key above the client role belongs to a user, so nobody approves their own work
// with a second key.
type Keys struct {
	db    *db.DB
	known knownKeys
}

// Key describes an API key. The key itself is never stored.
type Key struct {
	Name      string     `json:"name"`
	Role      auth.Role  `json:"role"`
	User      string     `json:"user,omitempty" db:"owner"` // a client app's key has none
	CreatedAt time.Time  `json:"created_at"`
	RevokedAt *time.Time `json:"revoked_at"`
	Suspended bool       `json:"suspended,omitzero" db:"-"` // refused for as long as its user lacks its role

	RateLimit *auth.RateLimit `json:"rate_limit"`
}

const selectKeys = "SELECT name, role, owner, created_at, revoked_at, rate_limit FROM api_keys "

// StoredKey is a row of the table api_keys. No reply is made from one.
type StoredKey struct {
	Key
	Hash string `json:"-"`
}

// NewKey describes a key to create.
type NewKey struct {
	Name string    `json:"name"`
	Role auth.Role `json:"role"`
	User string    `json:"user,omitempty"`

	RateLimit *auth.RateLimit `json:"rate_limit,omitzero"`
}

func (n NewKey) check() error {
	if err := auth.CheckName("name", n.Name); err != nil {
		return err
	}
	if err := checkRoles("role", n.Role); err != nil {
		return err
	}
	return checkRateLimit("rate_limit.", n.RateLimit)
}

// IssuedKey is the only place where a key's secret is ever shown.
type IssuedKey struct {
	Key
	Secret string `json:"key"`
}

// Create issues a key. A revoked key keeps its name, so that a name in the audit log means one key.
func (k *Keys) Create(ctx context.Context, who auth.Identity, request NewKey) (*IssuedKey, error) {
	if err := who.Require(auth.Admin); err != nil {
		return nil, err
	}
	if err := request.check(); err != nil {
		return nil, err
	}
	issued := &IssuedKey{
		Key:    Key{Name: request.Name, Role: request.Role, User: request.User, RateLimit: request.RateLimit},
		Secret: auth.NewKey(),
	}
	return issued, k.db.Change(ctx, who.Actor(), func(tx *db.Tx) error {
		taken, err := db.Find[Key](ctx, tx, selectKeys+"WHERE name = $1", request.Name)
		if err != nil {
			return err
		}
		if taken != nil {
			return fault.Conflict.Errorf("the key name %q is taken", request.Name)
		}
		if err := checkOwner(ctx, tx, request); err != nil {
			return err
		}
		return addKey(tx, issued)
	})
}

// checkOwner holds a key to what its user may do.
func checkOwner(ctx context.Context, tx *db.Tx, key NewKey) error {
	if key.User == "" {
		if key.Role != auth.Client {
			return score.Invalid("user",
				"is required: a key with the role %s belongs to a person, whom POST /admin/users creates", key.Role)
		}
		return nil
	}
	owner, err := findAccount(ctx, tx, key.User)
	switch {
	case err != nil:
		return err
	case owner == nil:
		return score.Invalid("user", "there is no user %q", key.User)
	case !owner.identity().Has(key.Role):
		return score.Invalid("role", "the user %q does not have the role %s", key.User, key.Role)
	}
	return nil
}

func addKey(tx *db.Tx, issued *IssuedKey) error {
	issued.CreatedAt = tx.Now
	tx.Audit("key.create", issued.Name, map[string]string{
		"role": string(issued.Role), "user": issued.User, "rate_limit": describeLimit(issued.RateLimit),
	})
	return tx.Insert("api_keys", StoredKey{Key: issued.Key, Hash: auth.HashKey(issued.Secret)})
}

func getKey(ctx context.Context, q db.Querier, name string) (*Key, error) {
	key, err := db.Find[Key](ctx, q, selectKeys+"WHERE name = $1", name)
	if err == nil && key == nil {
		return nil, fault.NotFound.Errorf("there is no key %q", name)
	}
	return key, err
}

// Revoke ends a key. Once it returns, no process accepts that key.
func (k *Keys) Revoke(ctx context.Context, who auth.Identity, name string) error {
	if err := who.Require(auth.Admin); err != nil {
		return err
	}
	return changeAccess(ctx, k.db, who, func(tx *db.Tx) error {
		key, err := getKey(ctx, tx, name)
		if err != nil || key.RevokedAt != nil {
			return err
		}
		return revoke(tx, name)
	})
}

func revoke(tx *db.Tx, name string) error {
	tx.Audit("key.revoke", name, nil)
	return tx.Exec("UPDATE api_keys SET revoked_at = $1 WHERE name = $2", tx.Now, name)
}

// List gives keys in order of name, revoked ones too.
func (k *Keys) List(ctx context.Context, paging db.Paging) (db.Page[Key], error) {
	cursor := func(key *keyInUse) string { return key.Name }
	page, err := db.PageOf(ctx, k.db, paging, cursor, selectKeysInUse+"WHERE k.name > $1 ORDER BY k.name", paging.Cursor)
	if err != nil {
		return db.Page[Key]{}, err
	}
	return db.MapPage(page, func(key *keyInUse) (Key, error) {
		key.Suspended = key.RevokedAt == nil && key.lostRole()
		return key.Key, nil
	})
}
