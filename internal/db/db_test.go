package db_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/assay-engine/assay/internal/db"
)

func TestANewerSchemaIsRefused(t *testing.T) {
	onBoth(t, func(t *testing.T, url string) {
		exec(t, open(t, url), "INSERT INTO schema_versions VALUES ($1)", db.SchemaVersion+1)
		if _, err := db.Open(t.Context(), url); !strings.Contains(fmt.Sprint(err), "upgrade Assay") {
			t.Errorf("got %v", err)
		}
	})
}

func TestProcessesMayStartTogetherOnAnEmptyDatabase(t *testing.T) {
	onBoth(t, func(t *testing.T, url string) {
		var group sync.WaitGroup
		for range 4 {
			group.Go(func() {
				d, err := db.Open(t.Context(), url)
				if err == nil {
					err = d.Close()
				}
				if err != nil {
					t.Error(err)
				}
			})
		}
		group.Wait()
	})
}

func TestErrorsHoldNoPassword(t *testing.T) {
	empty := t.TempDir() // with no socket in it
	t.Setenv("PGHOST", empty)
	nowhere := "host=" + empty
	for _, url := range []string{
		"postgres://ana:hunter2@/assay?" + nowhere,
		"postgres://ana@/assay?password=hunter2&" + nowhere,
		"postgres://ana:hunter2@/assay?sslmode=wrong&" + nowhere,
		"postgres://ana@/assay?password=hunter2&sslmode=wrong&" + nowhere,
		"postgres://ana@/assay?sslpassword=hunter2&sslmode=wrong&" + nowhere,
		"postgres://ana:hunter2%zz@/assay?" + nowhere,
		"postgres://ana:x%hunter2@/assay?" + nowhere,
		"postgres://ana:hunter2 x@/assay?" + nowhere,
		"postgres://ana:hunter2#x@/assay?sslmode=wrong&" + nowhere,
		"postgres://ana:hunter2/x@/assay?" + nowhere,
		"postgres://ana:5432/hunter2@/assay?" + nowhere,
		"postgres://ana:x@hunter2@/assay?sslmode=wrong&" + nowhere,
		"postgres:ana:hunter2@/assay?" + nowhere,
		"mysql://ana:hunter2@/assay",
		"password=hunter2 " + nowhere,
	} {
		if _, err := db.Open(t.Context(), url); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v", url, err)
		}
	}
}

func TestSQLiteFilesAreTheirOwnersAlone(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	open(t, "sqlite:"+filepath.Join(dir, "a b?#%20.db"))
	files, err := os.ReadDir(dir)
	check(t, err)
	for _, file := range files {
		info, err := file.Info()
		check(t, err)
		if info.Mode().Perm() != 0o600 || !strings.HasPrefix(file.Name(), "a b?#%20.db") {
			t.Errorf("%s has the mode %v", file.Name(), info.Mode())
		}
	}
	if len(files) < 2 {
		t.Errorf("there is no log among %v", files)
	}
}
