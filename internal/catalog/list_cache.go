package catalog

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"

	"github.com/assay-engine/assay/engine"
	"github.com/assay-engine/assay/engine/lists"
)

const (
	// spareListBytes bounds what the versions in memory hold beyond those that must be there.
	spareListBytes = 16 << 20

	// The version of each list that was last used stays this long whatever its size, or a backtest on a large list
	// would load it anew for each company. So does one that is about to go live.
	inUseFor = 2 * time.Minute

	// quickBytes of entries are read and indexed in some tens of milliseconds.
	quickBytes = 1 << 20
)

// List loads any stored version of a list, with its names indexed.
func (c *Catalog) List(ctx context.Context, name string, version int) (engine.List, error) {
	key := listKey{name, version}
	if list := c.lists.use(key); list != nil {
		return engine.List{List: list, Version: version}, nil
	}
	list, err := buildOnce(ctx, &c.lists.building, keyOf(name, version), func(ctx context.Context) (*lists.List, error) {
		list, err := c.ListOnce(ctx, name, version)
		if err == nil {
			list.Prepare()
			c.lists.add(key, list)
		}
		return list, err
	})
	return engine.List{List: list, Version: version}, err
}

// ListOnce is [Catalog.List] for a caller who reads the entries once. It neither indexes nor keeps what it loads.
func (c *Catalog) ListOnce(ctx context.Context, name string, version int) (*lists.List, error) {
	known := func(version int) *lists.List { return c.lists.peek(listKey{name, version}) }
	if list := known(version); list != nil {
		return list, nil
	}
	return loadList(ctx, c.db, name, version, known)
}

// Stage loads a version that is about to go live, and keeps it until then.
// It reports whether any process that has the live version would load this one too quickly to matter.
func (c *Catalog) Stage(ctx context.Context, name string, version int) (quick bool, err error) {
	list, err := c.List(ctx, name, version)
	if err != nil {
		return false, err
	}
	c.lists.stage(listKey{name, version}, list.List)
	size := lists.Size(list.List)
	// An earlier version shares memory with the live one only where it happens to be loaded still.
	if live, ok := c.Current().Lists[name]; ok && size > quickBytes {
		base, err := baseOf(ctx, c.db, name, version)
		return base == live.Version && lists.Size(live.List, list.List)-lists.Size(live.List) <= quickBytes, err
	}
	return size <= quickBytes, nil
}

type listKey struct {
	name    string
	version int
}

type cachedList struct {
	*lists.List
	key          listKey
	used, staged time.Time
	live         bool
}

// listCache holds the live versions, and others up to a number of bytes. What versions share is counted once.
type listCache struct {
	spare    int
	building singleflight.Group

	mutex sync.Mutex
	byKey map[listKey]*cachedList
}

func newListCache(spare int) *listCache {
	return &listCache{spare: spare, byKey: map[listKey]*cachedList{}}
}

func (c *listCache) peek(key listKey) *lists.List {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if cached := c.byKey[key]; cached != nil {
		return cached.List
	}
	return nil
}

func (c *listCache) use(key listKey) *lists.List {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if cached := c.byKey[key]; cached != nil {
		cached.used = time.Now()
		return cached.List
	}
	return nil
}

func (c *listCache) add(key listKey, list *lists.List) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.entry(key, list).used = time.Now()
	c.trim(time.Now())
}

func (c *listCache) stage(key listKey, list *lists.List) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.entry(key, list).staged = time.Now()
}

func (c *listCache) entry(key listKey, list *lists.List) *cachedList {
	if c.byKey[key] == nil {
		c.byKey[key] = &cachedList{List: list, key: key}
	}
	return c.byKey[key]
}

// setLive counts a version that it replaces as just used, since evaluations under way still need it.
func (c *listCache) setLive(live map[string]engine.List) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	now := time.Now()
	for key, cached := range c.byKey {
		if cached.live && live[key.name].Version != key.version {
			cached.live, cached.used = false, now
		}
	}
	for name, list := range live {
		cached := c.entry(listKey{name, list.Version}, list.List)
		cached.live, cached.staged = true, time.Time{}
	}
	c.trim(now)
}

// trim drops the versions that were used longest ago. The neighbours of one that must stay cost little, so the
// workers of a scan, which are at several versions at once, do not drive out each other's.
func (c *listCache) trim(now time.Time) {
	newestFirst := func(a, b *cachedList) int { return b.used.Compare(a.used) }
	var kept []*lists.List
	var spare []*cachedList
	inUse := map[string]bool{}
	for _, cached := range slices.SortedFunc(maps.Values(c.byKey), newestFirst) {
		switch {
		case cached.live, now.Sub(cached.staged) < inUseFor:
			kept = append(kept, cached.List)
		case !inUse[cached.key.name] && now.Sub(cached.used) < inUseFor:
			kept, inUse[cached.key.name] = append(kept, cached.List), true
		default:
			spare = append(spare, cached)
		}
	}
	limit := lists.Size(kept...) + c.spare
	for _, cached := range spare {
		kept = append(kept, cached.List)
	}
	for i := len(spare) - 1; lists.Size(kept...) > limit; i-- {
		delete(c.byKey, spare[i].key)
		kept = kept[:len(kept)-1]
	}
}

func (c *listCache) purge() {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	clear(c.byKey)
}
