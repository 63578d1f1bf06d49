package store

import (
	"time"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/verify"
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
	Source    string    `json:"source,omitempty"` // left out of lists
	SHA256    string    `json:"sha256"`           // of the source and the tests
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

// Tests is a version's test file, and how it came out at the upload.
type Tests struct {
	File   string        `json:"file"` // empty if the version has no tests
	Report verify.Report `json:"report"`
}

// Algorithms is keyed by name.
func (s *Store) Algorithms() Table[Algorithm] { return Table[Algorithm]{s, "algorithm"} }

// Versions is keyed by the [RowID] of name and version.
func (s *Store) Versions() Table[Version] { return Table[Version]{s, "version"} }

// Tests has a row for each of [Store.Versions], apart because it can be large and few readers want it.
func (s *Store) Tests() Table[Tests] { return Table[Tests]{s, "tests"} }
