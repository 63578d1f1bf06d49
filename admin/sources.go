package admin

import (
	"context"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/fault"
	"github.com/assay-engine/assay/internal/source"
	"github.com/assay-engine/assay/internal/store"
)

// Sources is the outside services and databases. A change applies to the next call that any worker makes.
type Sources struct{ services }

// Put adds or replaces a source, and fills in the config's defaults.
func (s Sources) Put(ctx context.Context, who auth.Identity, config *source.Config) error {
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
	return s.queue.Change(ctx, who.Actor(), func(tx *store.Tx) error {
		s.store.Sources().Put(tx, config.Name, config)
		tx.Audit("source.put", config.Name, map[string]string{"settings": string(settings)})
		return nil
	})
}

// Delete removes a source that no live algorithm declares.
func (s Sources) Delete(ctx context.Context, who auth.Identity, name string) error {
	if err := who.Require(auth.Admin); err != nil {
		return err
	}
	return s.queue.Change(ctx, who.Actor(), func(tx *store.Tx) error {
		if _, err := s.store.Sources().Get(ctx, name); err != nil {
			return err
		}
		if err := s.checkUnused(ctx, name); err != nil {
			return err
		}
		s.store.Sources().Delete(tx, name)
		tx.Audit("source.delete", name, nil)
		return nil
	})
}

func (s Sources) checkUnused(ctx context.Context, name string) error {
	current, err := s.store.CurrentRelease(ctx)
	if err != nil {
		return err
	}
	release, err := s.catalog.Release(ctx, current.Number)
	if err != nil {
		return err
	}
	for _, algorithm := range release.Algorithms {
		if slices.Contains(algorithm.Sources, name) {
			return fault.Conflict.Errorf("the live algorithm %q uses this source: retire it first", algorithm.Name)
		}
	}
	return nil
}

// Get gives one source.
func (s Sources) Get(ctx context.Context, name string) (*source.Config, error) {
	config, err := s.store.Sources().Get(ctx, name)
	if err != nil {
		return nil, err
	}
	return config.ForDisplay(), nil
}

// List gives sources in order of name.
func (s Sources) List(ctx context.Context, paging db.Paging) (db.Page[source.Config], error) {
	page, err := s.store.Sources().Page(ctx, store.Rows{Paging: paging})
	for i := range page.Items {
		page.Items[i] = *page.Items[i].ForDisplay()
	}
	return page, err
}
