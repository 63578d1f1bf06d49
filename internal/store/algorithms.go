package store

import (
	"time"

	"github.com/assay-engine/assay/engine/score"
)

// Algorithm is a name that has versions. The current release says which of them is live.
type Algorithm struct {
	Name          string `json:"name"`
	Description   string `json:"description"` // of the newest version
	LatestVersion int    `json:"latest_version"`
}

// Version is one upload of an algorithm. It never changes and is never deleted.
type Version struct {
	score.Declaration
	Version   int       `json:"version"`
	Source    string    `json:"source"`
	SHA256    string    `json:"sha256"` // of the source
	Message   string    `json:"message"`
	Tests     TestCount `json:"tests"`
	CreatedAt time.Time `json:"created_at"`
	CreatedBy string    `json:"created_by"`
}

// TestCount is how a version's tests came out when it was uploaded.
type TestCount struct {
	Passed int `json:"passed"`
	Failed int `json:"failed"`
}

// Algorithms is keyed by name.
func (s *Store) Algorithms() Table[Algorithm] { return Table[Algorithm]{s, "algorithm"} }

// Versions is keyed by the [RowID] of name and version.
func (s *Store) Versions() Table[Version] { return Table[Version]{s, "version"} }
