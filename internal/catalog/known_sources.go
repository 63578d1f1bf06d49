package catalog

import (
	"context"
	"sync"
	"time"

	"github.com/assay-engine/assay/internal/source"
	"github.com/assay-engine/assay/internal/store"
)

// knownSources is the settings that this process last read of each source.
type knownSources struct {
	mutex  sync.Mutex
	byName map[string]knownSource
}

type knownSource struct {
	config *source.Config // nil if there was no such source
	asked  time.Time
}

// Source gives a source's settings, or nil if it has not been set up. They are read anew for each call, so that a
// change applies at once. While the database is down they are the last that were read, so that accepted work finishes.
func (c *Catalog) Source(ctx context.Context, name string) (*source.Config, error) {
	asked := time.Now()
	config, err := FindSource(ctx, c.db, name)
	if err == nil {
		c.sources.remember(name, knownSource{config, asked})
	} else if known, ok := c.sources.recall(name); ok && store.IsOutage(err) {
		return known.config, nil
	}
	return config, err
}

// readSources readies this process for an outage that comes before its first call to a source.
func (c *Catalog) readSources(ctx context.Context) error {
	asked := time.Now()
	configs, err := AllSources(ctx, c.db)
	for _, config := range configs {
		c.sources.remember(config.Name, knownSource{&config, asked})
	}
	return err
}

// remember lets no slow read undo a later one.
func (k *knownSources) remember(name string, read knownSource) {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	if !read.asked.Before(k.byName[name].asked) {
		k.byName[name] = read
	}
}

func (k *knownSources) recall(name string) (knownSource, bool) {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	known, ok := k.byName[name]
	return known, ok
}
