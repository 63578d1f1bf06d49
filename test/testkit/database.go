package testkit

import (
	"os"
	"path/filepath"
	"testing"
)

// Database gives the URL of an empty, private database: SQLite, or with ASSAY_TEST_DATABASE=postgres, PostgreSQL.
func Database(t testing.TB) string {
	t.Helper()
	if os.Getenv("ASSAY_TEST_DATABASE") == "postgres" {
		return Postgres(t)
	}
	return SQLite(t)
}

// SQLite gives the URL of a database that is yet to be made.
func SQLite(t testing.TB) string { return "sqlite:" + filepath.Join(t.TempDir(), "assay.db") }

// OnBoth runs a test, in parallel, with the URL of an empty SQLite and with that of an empty PostgreSQL.
func OnBoth(t *testing.T, test func(t *testing.T, url string)) {
	t.Parallel()
	for name, database := range map[string]func(testing.TB) string{"sqlite": SQLite, "postgres": Postgres} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, database(t))
		})
	}
}
