package algorithms

import (
	"context"

	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/fault"
	"github.com/assay-engine/assay/internal/verify"
)

// Tests is a version's test file, and how it came out at the upload. It is a row of the table algorithm_tests.
type Tests struct {
	Name    string        `json:"-"`
	Version int           `json:"-"`
	File    string        `json:"file" db:",exact"` // empty if the version has no tests
	Report  verify.Report `json:"report"`
}

// PutTests stores a version's tests. A test may be a copy of a company's data, so an erasure puts empty ones.
func PutTests(tx *db.Tx, tests *Tests) error {
	return tx.Put("algorithm_tests", "name, version", tests)
}

// Tests gives a version's test file, with its report and coverage.
func (a *Algorithms) Tests(ctx context.Context, name string, number int) (*Tests, error) {
	tests, err := db.Find[Tests](ctx, a.queue.DB,
		"SELECT * FROM algorithm_tests WHERE name = $1 AND version = $2", name, number)
	if err == nil && tests == nil {
		return nil, fault.NotFound.Errorf("%q has no version %d", name, number)
	}
	return tests, err
}
