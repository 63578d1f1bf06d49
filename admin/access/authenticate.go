package access

import (
	"context"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"

	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/fault"
)

// trustFor is how long a process goes by what it read about a key. Whoever takes access away waits this long
// before returning, so the cache costs no request a round trip and yet is never seen to be stale.
const trustFor = 250 * time.Millisecond

// knownKeys holds only keys that exist, so callers cannot make it grow.
type knownKeys struct {
	byHash  sync.Map
	reading singleflight.Group
}

type knownKey struct {
	identity auth.Identity
	readAt   time.Time // when the read began
}

var errBadKey = fault.Unauthenticated.Errorf("the key is unknown or revoked")

// Authenticate tells whose key this is.
func (k *Keys) Authenticate(ctx context.Context, secret string) (auth.Identity, error) {
	hash, asked := auth.HashKey(secret), time.Now()
	known, _ := k.known.byHash.Load(hash)
	// A slow read that another request began may be too old for this one. The read after it cannot be.
	for known == nil || asked.Sub(known.(*knownKey).readAt) > trustFor {
		var err error
		known, err, _ = k.known.reading.Do(hash, func() (any, error) { return k.read(ctx, hash) })
		if err != nil {
			return auth.Identity{}, err
		}
	}
	return known.(*knownKey).identity, nil
}

func (k *Keys) read(ctx context.Context, hash string) (*knownKey, error) {
	readAt := time.Now()
	// Others wait on this read, so the first caller's leaving must not end it.
	identity, err := identify(context.WithoutCancel(ctx), k.db, "hash", hash)
	if err != nil {
		return nil, err
	}
	known := &knownKey{identity: identity, readAt: readAt}
	k.known.byHash.Store(hash, known)
	return known, nil
}

// keyInUse is a key with the roles that its user has now.
type keyInUse struct {
	StoredKey
	OwnerRoles []auth.Role
}

const selectKeysInUse = `SELECT k.*, u.roles AS owner_roles
	FROM api_keys k LEFT JOIN users u ON u.name = k.owner AND u.deleted_at IS NULL `

func (k *keyInUse) lostRole() bool {
	return k.User != "" && !auth.Identity{Roles: k.OwnerRoles}.Has(k.Role)
}

// identify gives the caller of the key with a value in a column, or the refusal.
func identify(ctx context.Context, q db.Querier, column, value string) (auth.Identity, error) {
	key, err := db.Find[keyInUse](ctx, q, selectKeysInUse+"WHERE k.revoked_at IS NULL AND k."+column+" = $1", value)
	switch {
	case err != nil:
		return auth.Identity{}, err
	case key == nil:
		return auth.Identity{}, errBadKey
	case key.lostRole():
		return auth.Identity{}, fault.Unauthenticated.Errorf("the key's user no longer has the role %s", key.Role)
	}
	return auth.Identity{User: key.User, Key: key.Name, Roles: []auth.Role{key.Role}, RateLimit: key.RateLimit}, nil
}
