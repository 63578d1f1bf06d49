// Package sources is the settings of the outside services and databases that algorithms ask. The catalog stores them,
// and a change applies to the next call that any worker makes.
package sources

import (
	"context"
	"maps"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/catalog"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/fault"
	"github.com/assay-engine/assay/internal/source"
	"github.com/assay-engine/assay/queue"
)

// Sources is safe for concurrent use.
type Sources struct{ db *db.DB }

// New sets up the feature.
func New(q *queue.Queue) *Sources { return &Sources{q.DB} }

// Put adds or replaces a source, and fills in the config's defaults.
func (s *Sources) Put(ctx context.Context, who auth.Identity, config *source.Config) error {
	if err := who.Require(auth.Admin); err != nil {
		return err
	}
	if err := config.Validate(); err != nil {
		return err
	}
	settings, err := json.Marshal(config.ForAudit(), json.Deterministic(true))
	if err != nil {
		return err
	}
	return s.db.Change(ctx, who.Actor(), func(tx *db.Tx) error {
		tx.Audit("source.put", config.Name, map[string]string{"settings": string(settings)})
		return catalog.PutSource(tx, config)
	})
}

// Delete removes a source that no live algorithm declares.
func (s *Sources) Delete(ctx context.Context, who auth.Identity, name string) error {
	if err := who.Require(auth.Admin); err != nil {
		return err
	}
	return s.db.Change(ctx, who.Actor(), func(tx *db.Tx) error {
		if _, err := get(ctx, tx, name); err != nil {
			return err
		}
		if err := checkUnused(ctx, tx, name); err != nil {
			return err
		}
		tx.Audit("source.delete", name, nil)
		return catalog.DeleteSource(tx, name)
	})
}

func checkUnused(ctx context.Context, tx *db.Tx, name string) error {
	release, err := catalog.CurrentRelease(ctx, tx)
	if err != nil {
		return err
	}
	for _, algorithm := range slices.Sorted(maps.Keys(release.Algorithms)) {
		version, err := catalog.GetVersion(ctx, tx, algorithm, release.Algorithms[algorithm])
		if err != nil {
			return err
		}
		if slices.Contains(version.Sources, name) {
			return fault.Conflict.Errorf("the live algorithm %q uses this source: retire it first", algorithm)
		}
	}
	return nil
}

// Get gives one source.
func (s *Sources) Get(ctx context.Context, name string) (*source.Config, error) {
	config, err := get(ctx, s.db, name)
	if err != nil {
		return nil, err
	}
	return config.ForDisplay(), nil
}

func get(ctx context.Context, q db.Querier, name string) (*source.Config, error) {
	config, err := catalog.FindSource(ctx, q, name)
	if err == nil && config == nil {
		return nil, fault.NotFound.Errorf("there is no source %q", name)
	}
	return config, err
}

// List gives sources in order of name.
func (s *Sources) List(ctx context.Context, paging db.Paging) (db.Page[source.Config], error) {
	page, err := catalog.Sources(ctx, s.db, paging)
	for i := range page.Items {
		page.Items[i] = *page.Items[i].ForDisplay()
	}
	return page, err
}
