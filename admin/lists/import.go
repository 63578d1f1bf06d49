package lists

import (
	"context"
	"reflect"
	"slices"
	"time"

	watchlist "github.com/assay-engine/assay/engine/lists"
	"github.com/assay-engine/assay/internal/catalog"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/listfile"
)

// Imported is a version of a list as an earlier release of Assay stored it.
type Imported struct {
	Name      string
	Version   int
	Entries   []watchlist.Entry // in their stored order; ids may be empty or repeated
	SHA256    string
	CreatedAt time.Time
	CreatedBy string
}

// Importer adds such versions. The zero value is ready.
type Importer struct {
	name    string
	version int
	list    *watchlist.List
}

// Add stores a version so that it has exactly these entries, in this order. Give it each list's versions from the
// oldest on, and use one Importer throughout: a version is then stored as the changes to the one before, wherever
// those reproduce it. A new Importer, as after a restart, is as right and takes more room.
//
// Call it in a [db.DB.Write] or a [db.DB.Change], one for each version or one for all. If that fails, go on with a
// new Importer. Add makes no release and no audit entry: the caller imports those, and the newest release says which
// version is live.
func (i *Importer) Add(ctx context.Context, tx *db.Tx, old Imported) error {
	list, version := watchlist.New(old.Entries), describe(old.Name, listfile.Summarize("imported", old.Entries))
	version.Version, version.SHA256, version.Added = old.Version, old.SHA256, len(old.Entries)
	version.CreatedAt, version.CreatedBy, version.LiveAt = old.CreatedAt, old.CreatedBy, &old.CreatedAt
	follows := i.name == old.Name && i.version < old.Version
	if follows {
		version.ListChanges = countChanges(i.version, watchlist.Compare(i.list, list))
	}
	content, err := i.pack(ctx, tx, old, list, follows)
	if err != nil {
		return err
	}
	if err := tx.Insert("list_versions", version); err != nil {
		return err
	}
	if err := markReplaced(tx, old.Name, old.Version-1, old.CreatedAt); err != nil {
		return err
	}
	i.name, i.version, i.list = old.Name, old.Version, list
	return content.Add(tx, old.Version)
}

func (i *Importer) pack(
	ctx context.Context, tx *db.Tx, old Imported, list *watchlist.List, follows bool,
) (*catalog.ListContent, error) {
	if follows {
		changes := i.list.Diff(old.Entries)
		if reflect.DeepEqual(slices.Collect(i.list.Apply(changes).All()), slices.Collect(list.All())) {
			return catalog.PackChanges(ctx, tx, old.Name, i.version, i.list, changes)
		}
	}
	return catalog.PackWhole(old.Name, list.All())
}
