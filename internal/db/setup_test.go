package db_test

import (
	"path/filepath"
	"testing"

	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/test/testkit"
)

// onBoth runs a test on an empty SQLite and an empty PostgreSQL.
func onBoth(t *testing.T, test func(t *testing.T, url string)) {
	t.Parallel()
	t.Run("sqlite", func(t *testing.T) {
		t.Parallel()
		test(t, "sqlite:"+filepath.Join(t.TempDir(), "assay.db"))
	})
	t.Run("postgres", func(t *testing.T) {
		t.Parallel()
		test(t, testkit.Postgres(t))
	})
}

// open stands for one process.
func open(t *testing.T, url string) *db.DB {
	t.Helper()
	d, err := db.Open(t.Context(), url)
	check(t, err)
	t.Cleanup(func() { check(t, d.Close()) })
	return d
}

func exec(t *testing.T, d *db.DB, statement string, args ...any) {
	t.Helper()
	check(t, d.Write(t.Context(), func(tx *db.Tx) error { return tx.Exec(statement, args...) }))
}

type fataler interface {
	Helper()
	Fatal(...any)
}

func check(t fataler, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
