package catalog

import (
	"context"
	"time"

	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/source"
)

type sourceRow struct {
	Name     string
	Settings source.Config
}

// PutSource adds or replaces a source.
func PutSource(tx *db.Tx, config *source.Config) error {
	return tx.Put("sources", "name", sourceRow{config.Name, *config})
}

// DeleteSource removes a source.
func DeleteSource(tx *db.Tx, name string) error {
	return tx.Exec("DELETE FROM sources WHERE name = $1", name)
}

// FindSource gives nil if there is no such source.
func FindSource(ctx context.Context, q db.Querier, name string) (*source.Config, error) {
	row, err := db.Find[sourceRow](ctx, q, "SELECT * FROM sources WHERE name = $1", name)
	if err != nil || row == nil {
		return nil, err
	}
	return &row.Settings, nil
}

// Sources gives sources in order of name.
func Sources(ctx context.Context, q db.Querier, paging db.Paging) (db.Page[source.Config], error) {
	page, err := db.PageOf(ctx, q, paging, func(row *sourceRow) string { return row.Name },
		"SELECT * FROM sources WHERE name > $1 ORDER BY name", paging.Cursor)
	if err != nil {
		return db.Page[source.Config]{}, err
	}
	return db.MapPage(page, func(row *sourceRow) (source.Config, error) { return row.Settings, nil })
}

// AllSources gives every source, in order of name.
func AllSources(ctx context.Context, q db.Querier) (configs []source.Config, err error) {
	err = db.Each(ctx, q, func(row sourceRow) bool {
		configs = append(configs, row.Settings)
		return true
	}, "SELECT * FROM sources ORDER BY name")
	return configs, err
}

// LongestCall is the most time that a question to any source can take.
func LongestCall(ctx context.Context, q db.Querier) (longest time.Duration, err error) {
	configs, err := AllSources(ctx, q)
	for _, config := range configs {
		timeout, _ := time.ParseDuration(string(config.TotalTimeout)) // it was checked when it was stored
		longest = max(longest, timeout)
	}
	return longest, err
}
