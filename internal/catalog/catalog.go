// Package catalog turns what the store holds into what the engine runs: compiled algorithms, indexed lists
// and releases. None of them ever changes, so each is built once and cached with no invalidation.
// [Catalog.Replay] re-runs a stored evaluation under its own release.
package catalog

import (
	"context"
	"fmt"
	"sync/atomic"

	"github.com/assay-engine/assay/engine"
	"github.com/assay-engine/assay/engine/lists"
	"github.com/assay-engine/assay/internal/store"
)

// Catalog is safe for concurrent use.
type Catalog struct {
	store      *store.Store
	current    atomic.Pointer[engine.Release]
	algorithms *cache[*engine.Algorithm]
	lists      *cache[engine.List]
	releases   *cache[*engine.Release]
}

// New makes a catalog whose current release is empty until [Catalog.Refresh].
func New(s *store.Store) *Catalog {
	c := &Catalog{
		store:      s,
		algorithms: newCache[*engine.Algorithm](2048),
		lists:      newCache[engine.List](32),
		releases:   newCache[*engine.Release](32),
	}
	c.current.Store(engine.NewRelease(nil, nil))
	return c
}

// Current is the newest release that this process knows of. The store refuses work made under a stale one.
func (c *Catalog) Current() *engine.Release { return c.current.Load() }

// Refresh loads the current release and pins every shard to it.
// The pinning also completes an activation whose process died halfway.
func (c *Catalog) Refresh(ctx context.Context) error {
	pins, err := c.store.Pins(ctx)
	if err != nil {
		return err
	}
	stored, err := c.store.CurrentRelease(ctx)
	if err != nil {
		return err
	}
	release, err := c.Release(ctx, stored.Number)
	if err != nil {
		return err
	}
	if err := c.store.Pin(ctx, release.Number, pins); err != nil {
		return err
	}
	c.current.Store(release)
	return nil
}

// Release loads any release there has been.
func (c *Catalog) Release(ctx context.Context, number int) (*engine.Release, error) {
	if current := c.Current(); current.Number == number {
		return current, nil
	}
	return c.releases.get(ctx, store.RowID("", number), func(ctx context.Context) (*engine.Release, error) {
		stored, err := c.store.Release(ctx, number)
		if err != nil {
			return nil, err
		}
		return c.build(ctx, stored)
	})
}

func (c *Catalog) build(ctx context.Context, stored *store.Release) (*engine.Release, error) {
	var algorithms []*engine.Algorithm
	for name, version := range stored.Algorithms {
		algorithm, err := c.Algorithm(ctx, name, version)
		if err != nil {
			return nil, err
		}
		algorithms = append(algorithms, algorithm)
	}
	pinned := map[string]engine.List{}
	for name, version := range stored.Lists {
		list, err := c.List(ctx, name, version)
		if err != nil {
			return nil, err
		}
		pinned[name] = list
	}
	release := engine.NewRelease(algorithms, pinned)
	release.Number = stored.Number
	return release, nil
}

// Algorithm compiles a stored version, live or not.
func (c *Catalog) Algorithm(ctx context.Context, name string, version int) (*engine.Algorithm, error) {
	id := store.RowID(name, version)
	return c.algorithms.get(ctx, id, func(ctx context.Context) (*engine.Algorithm, error) {
		stored, err := c.store.Versions().Get(ctx, id)
		if err != nil {
			return nil, err
		}
		algorithm, err := engine.Compile(stored.Source, version)
		if err != nil {
			// Not wrapped: the fault is not in the request of whoever asked.
			return nil, fmt.Errorf("stored version %d of %s does not compile: %s", version, name, err.Error())
		}
		return algorithm, nil
	})
}

// List loads a stored version of a list.
func (c *Catalog) List(ctx context.Context, name string, version int) (engine.List, error) {
	id := store.RowID(name, version)
	return c.lists.get(ctx, id, func(ctx context.Context) (engine.List, error) {
		entries, err := c.store.ListEntries().Get(ctx, id)
		if err != nil {
			return engine.List{}, err
		}
		return engine.List{List: lists.New(*entries), Version: version}, nil
	})
}
