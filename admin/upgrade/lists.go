package upgrade

import (
	"context"

	"github.com/assay-engine/assay/engine/lists"
	"github.com/assay-engine/assay/internal/catalog"
	"github.com/assay-engine/assay/internal/db"
)

func (u *upgrade) copyLists(ctx context.Context, tx *db.Tx) error {
	return each(ctx, u.old, "list version", func(id string, version *catalog.ListVersion) error {
		entries, err := get[[]lists.Entry](ctx, u.old, "list content", id)
		if err != nil {
			return err
		}
		return catalog.AddListVersion(tx, version, *entries)
	})
}
