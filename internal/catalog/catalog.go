// Package catalog owns what the engine runs from: algorithms' versions, lists' entries, releases and sources' settings.
//
//   - versions.go, lists.go, releases.go and sources.go read and write their tables, inside a change or outside one.
//   - A [Catalog] turns them into compiled algorithms, indexed lists and releases. None of those ever changes,
//     so each is built once and cached (cache.go). Lists are large, so theirs is bounded by bytes (list_cache.go).
//   - The database owns the current release, and [Catalog.Refresh] repairs Redis's pins from it.
//   - [Catalog.Source] gives a source's settings, even while the database is down (known_sources.go).
//   - [Catalog.Replay] re-runs a stored evaluation under its own release.
package catalog

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"sync/atomic"

	"github.com/assay-engine/assay/engine"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/store"
)

// Catalog is safe for concurrent use.
type Catalog struct {
	store      *store.Store
	db         *db.DB
	sources    knownSources
	current    atomic.Pointer[engine.Release]
	algorithms *cache[*engine.Algorithm]
	lists      *listCache
	releases   *cache[*engine.Release] // without their lists, which they would keep in memory
}

// New makes a catalog whose current release is empty until [Catalog.Refresh].
func New(s *store.Store, d *db.DB) *Catalog {
	c := &Catalog{
		store:      s,
		db:         d,
		sources:    knownSources{byName: map[string]knownSource{}},
		algorithms: newCache[*engine.Algorithm](2048),
		lists:      newListCache(spareListBytes),
		releases:   newCache[*engine.Release](32),
	}
	c.current.Store(engine.NewRelease(nil, nil))
	return c
}

// Current is the newest release that this process knows of. The store refuses work made under a stale one.
func (c *Catalog) Current() *engine.Release { return c.current.Load() }

// Change is a [db.DB.Change] that may call [AddRelease]. It returns once every process is bound to the newest release.
func (c *Catalog) Change(ctx context.Context, actor string, decide func(tx *db.Tx, current *Release) error) error {
	err := c.db.Change(ctx, actor, func(tx *db.Tx) error {
		current, err := CurrentRelease(ctx, tx)
		if err != nil {
			return err
		}
		return decide(tx, current)
	})
	if err != nil {
		return err
	}
	return c.Refresh(ctx)
}

// Refresh loads the current release and pins every shard to it. That completes an activation whose process died
// halfway, and brings down a pin that is ahead of the database.
func (c *Catalog) Refresh(ctx context.Context) error {
	// Both are read before the database, so that one that is ahead of it is truly so, and not just newer.
	known := c.Current()
	pins, err := c.store.Pins(ctx)
	if err != nil {
		return err
	}
	stored, err := c.lastingRelease(ctx, known.Number)
	if err != nil {
		return err
	}
	if stored.Number < known.Number {
		c.forget()
	}
	release, err := c.Release(ctx, stored.Number)
	if err != nil {
		return err
	}
	if err := c.readSources(ctx); err != nil {
		return err
	}
	if err := c.store.Pin(ctx, release.Number, pins); err != nil {
		return err
	}
	// A slow refresh must not undo a later one.
	if !c.current.CompareAndSwap(known, release) && release.Number > c.Current().Number {
		c.current.Store(release)
	}
	c.lists.setLive(c.Current().Lists)
	return nil
}

// lastingRelease is the current one, once a failover could not take it back: what is decided under it must replay.
func (c *Catalog) lastingRelease(ctx context.Context, known int) (release *Release, err error) {
	if release, err = CurrentRelease(ctx, c.db); err != nil || release.Number == known {
		return release, err
	}
	err = c.db.Confirmed(ctx, func(q db.Querier) (err error) {
		release, err = CurrentRelease(ctx, q)
		return err
	})
	return release, err
}

// forget empties the caches when the database has gone back in time, since it will give their numbers to others.
func (c *Catalog) forget() {
	c.algorithms.values.Purge()
	c.lists.purge()
	c.releases.values.Purge()
}

// Release loads any release there has been, to score companies with.
func (c *Catalog) Release(ctx context.Context, number int) (*engine.Release, error) {
	if current := c.Current(); current.Number == number {
		return current, nil
	}
	bare, err := c.BareRelease(ctx, number)
	if err != nil {
		return nil, err
	}
	release := *bare
	release.Lists, err = c.listsOf(ctx, bare, slices.Collect(maps.Keys(bare.Lists)))
	return &release, err
}

// ListsFor loads those lists of a release that an algorithm declares.
func (c *Catalog) ListsFor(ctx context.Context, a *engine.Algorithm, release int) (map[string]engine.List, error) {
	if len(a.Lists) == 0 {
		return nil, nil
	}
	bare, err := c.BareRelease(ctx, release)
	if err != nil {
		return nil, err
	}
	return c.listsOf(ctx, bare, a.Lists)
}

func (c *Catalog) listsOf(ctx context.Context, bare *engine.Release, names []string) (map[string]engine.List, error) {
	loaded := make(map[string]engine.List, len(names))
	for _, name := range names {
		if pinned, ok := bare.Lists[name]; ok {
			list, err := c.List(ctx, name, pinned.Version)
			if err != nil {
				return nil, err
			}
			loaded[name] = list
		}
	}
	return loaded, nil
}

// BareRelease is a release of whose lists only the versions may be used. That is enough to replay or explain a
// decision, which has recorded every answer.
func (c *Catalog) BareRelease(ctx context.Context, number int) (*engine.Release, error) {
	if current := c.Current(); current.Number == number {
		return current, nil
	}
	return c.releases.get(ctx, strconv.Itoa(number), func(ctx context.Context) (*engine.Release, error) {
		stored, err := GetRelease(ctx, c.db, number)
		if err != nil {
			return nil, err
		}
		return c.build(ctx, stored)
	})
}

func (c *Catalog) build(ctx context.Context, stored *Release) (*engine.Release, error) {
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
		pinned[name] = engine.List{Version: version}
	}
	release := engine.NewRelease(algorithms, pinned)
	release.Number, release.Clearings = stored.Number, c.Clearings
	return release, nil
}

// Algorithm compiles a stored version, live or not.
func (c *Catalog) Algorithm(ctx context.Context, name string, version int) (*engine.Algorithm, error) {
	return c.algorithms.get(ctx, keyOf(name, version), func(ctx context.Context) (*engine.Algorithm, error) {
		stored, err := GetVersion(ctx, c.db, name, version)
		if err != nil {
			return nil, err
		}
		algorithm, err := engine.Compile(stored.Source, version, stored.Modules.Code()...)
		if err != nil {
			// Not wrapped: the fault is not in the request of whoever asked.
			return nil, fmt.Errorf("stored version %d of %s does not compile: %s", version, name, err.Error())
		}
		return algorithm, nil
	})
}

func keyOf(name string, version int) string { return name + " v" + strconv.Itoa(version) }
