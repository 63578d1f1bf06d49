package upgrade

import (
	"context"
	"time"

	"github.com/assay-engine/assay/admin/lists"
	watchlist "github.com/assay-engine/assay/engine/lists"
	"github.com/assay-engine/assay/internal/db"
)

type oldListVersion struct {
	Name      string    `json:"name"`
	Version   int       `json:"version"`
	SHA256    string    `json:"sha256"`
	CreatedAt time.Time `json:"created_at"`
	CreatedBy string    `json:"created_by"`
}

func (u *upgrade) copyLists(ctx context.Context, tx *db.Tx) error {
	var importer lists.Importer
	return each(ctx, u.old, "list version", func(id string, version *oldListVersion) error {
		entries, err := get[[]watchlist.Entry](ctx, u.old, "list content", id)
		if err != nil {
			return err
		}
		return importer.Add(ctx, tx, lists.Imported{
			Name: version.Name, Version: version.Version, Entries: *entries,
			SHA256: version.SHA256, CreatedAt: version.CreatedAt, CreatedBy: version.CreatedBy,
		})
	})
}
