package admin

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/fault"
	"github.com/assay-engine/assay/internal/pause"
	"github.com/assay-engine/assay/internal/store"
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
	readAt   time.Time
}

var errBadKey = fault.Unauthenticated.Errorf("the key is unknown or revoked")

// Authenticate tells whose key this is.
func (k Keys) Authenticate(ctx context.Context, secret string) (auth.Identity, error) {
	hash := auth.HashKey(secret)
	known, ok := k.known.byHash.Load(hash)
	if !ok || time.Since(known.(*knownKey).readAt) > trustFor {
		var err error
		known, err, _ = k.known.reading.Do(hash, func() (any, error) { return k.read(ctx, hash) })
		if err != nil {
			return auth.Identity{}, err
		}
		k.known.byHash.Store(hash, known)
	}
	return known.(*knownKey).identity, nil
}

func (k Keys) read(ctx context.Context, hash string) (*knownKey, error) {
	readAt := time.Now()
	name, err := k.store.KeyNames().Find(ctx, hash)
	if err != nil || name == nil {
		return nil, cmp.Or(err, errBadKey)
	}
	key, err := k.store.Keys().Get(ctx, *name)
	if err != nil || key.RevokedAt != nil {
		return nil, cmp.Or(err, errBadKey)
	}
	err = k.checkOwner(ctx, key)
	if _, outgrown := errors.AsType[score.Diagnostics](err); outgrown {
		err = fault.Unauthenticated.Errorf("the key's user no longer has the role %s", key.Role)
	}
	identity := auth.Identity{User: key.User, Key: key.Name, Roles: []auth.Role{key.Role}, RateLimit: key.RateLimit}
	return &knownKey{identity: identity, readAt: readAt}, err
}

// changeAccess makes a change that may take access away, and returns once every process has seen it.
func (s services) changeAccess(ctx context.Context, who auth.Identity, decide func(*store.Tx) error) error {
	if err := s.queue.Change(ctx, who.Actor(), decide); err != nil {
		return err
	}
	return pause.For(ctx, trustFor)
}
