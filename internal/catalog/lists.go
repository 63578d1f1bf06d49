package catalog

import (
	"context"

	"github.com/assay-engine/assay/engine/lists"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/fault"
)

// AddListEntries stores the content of a version of a list.
func AddListEntries(tx *db.Tx, name string, version int, entries []lists.Entry) error {
	return tx.Exec("INSERT INTO list_contents (name, version, entries) VALUES ($1, $2, $3)", name, version, entries)
}

// ListEntries reads what [AddListEntries] stored.
func ListEntries(ctx context.Context, q db.Querier, name string, version int) ([]lists.Entry, error) {
	entries, err := db.Find[[]lists.Entry](ctx, q,
		"SELECT entries FROM list_contents WHERE name = $1 AND version = $2", name, version)
	if err != nil {
		return nil, err
	}
	if entries == nil {
		return nil, fault.NotFound.Errorf("the list %q has no version %d", name, version)
	}
	return *entries, nil
}
