package store

import (
	"time"

	"github.com/assay-engine/assay/engine/lists"
	"github.com/assay-engine/assay/internal/source"
)

// ListVersion describes one upload of a watch list. It never changes and is never deleted.
type ListVersion struct {
	Name      string    `json:"name"`
	Version   int       `json:"version"`
	Entries   int       `json:"entries"`
	SHA256    string    `json:"sha256"` // of the entries as JSON
	CreatedAt time.Time `json:"created_at"`
	CreatedBy string    `json:"created_by"`
}

// Lists holds the live version of each list, by name.
func (s *Store) Lists() Table[ListVersion] { return Table[ListVersion]{s, "list"} }

// ListVersions is keyed by the [RowID] of name and version.
func (s *Store) ListVersions() Table[ListVersion] { return Table[ListVersion]{s, "list version"} }

// ListEntries is keyed like [Store.ListVersions].
func (s *Store) ListEntries() Table[[]lists.Entry] { return Table[[]lists.Entry]{s, "list content"} }

// Sources is keyed by name.
func (s *Store) Sources() Table[source.Config] { return Table[source.Config]{s, "source"} }
