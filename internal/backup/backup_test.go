package backup_test

import (
	"bytes"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/assay-engine/assay/cli"
	"github.com/assay-engine/assay/internal/backup"
	"github.com/assay-engine/assay/internal/catalog"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/history"
	"github.com/assay-engine/assay/internal/record"
	"github.com/assay-engine/assay/internal/store"
	. "github.com/assay-engine/assay/test/servertest"
	"github.com/assay-engine/assay/test/testkit"
)

func restoreInto(t *testing.T, path string, storage cli.Storage) (backup.Contents, error) {
	file, err := backup.Open(path)
	Check(t, err)
	defer file.Close()
	return storage.Restore(t.Context(), file, func(string) {})
}

func restore(t *testing.T, path, database string) (cli.Storage, backup.Contents) {
	storage := cli.Storage{Redis: testkit.Redis(t), Database: database}
	contents, err := restoreInto(t, path, storage)
	Check(t, err)
	return storage, contents
}

func save(t *testing.T, s *Server) string {
	path := filepath.Join(t.TempDir(), "backup")
	_, err := backup.Write(t.Context(), s.Store, s.DB, s.History, path)
	Check(t, err)
	return path
}

// wantWhole waits for open evaluations, and then wants each to replay and to be in the feed once.
func wantWhole(t *testing.T, s *Server, contents backup.Contents) map[record.ID]bool {
	Check(t, s.History.AwaitFinished(t.Context(), record.LastID))
	for cursor := new(""); cursor != nil; {
		replays := Decode[catalog.Replays](s.Call("POST /admin/replays?cursor="+*cursor, nil).Want(http.StatusOK))
		if cursor = replays.Next; len(replays.Mismatches) > 0 {
			t.Fatalf("replays differ: %+v", replays.Mismatches)
		}
	}
	ids, events := map[record.ID]bool{}, 0
	for page := (history.FeedPage{}); !page.CaughtUp; {
		var err error
		page, err = s.History.Feed(t.Context(), page.Next, db.MaxPageSize)
		Check(t, err)
		for _, event := range page.Records {
			ids[event.ID], events = true, events+1
		}
	}
	if events != len(ids) || len(ids) != contents.Evaluations {
		t.Errorf("%d events of %d evaluations, want %d", events, len(ids), contents.Evaluations)
	}
	s.Call("GET /admin/audit/verify", nil).Want(http.StatusOK, `"intact":true`)
	return ids
}

// small is a server with no workers, and one open evaluation among a little of everything.
func small(t *testing.T, database string) *Server {
	s := Start(t, Options{Database: database, NoWorkers: true})
	s.Deploy(Threshold("size", 5))
	s.Call("PUT /admin/lists/watch", "name\nZephyr Oil\n").Want(http.StatusCreated)
	s.Call("POST /admin/leaderboards", `{"name":"top","size":10}`).Want(http.StatusCreated)
	s.Call("POST /admin/algorithms/size/versions/1/comments", `{"body":"a\u0000b"}`).Want(http.StatusCreated)
	s.Call("POST /admin/holds", `{"document":"D7","reason":"case 12"}`).Want(http.StatusCreated)
	s.Score(Company(1, `"employees":9,"members":[{"document":"D7"}]`), Company(2, `"employees":1,"members":[{"document":"D7"}]`))
	s.Submit(Company(3, `"employees":9`))
	return s
}

func TestABackupMovesFromSQLiteToPostgreSQLAndBack(t *testing.T) {
	t.Parallel()
	s := small(t, testkit.SQLite(t))
	replies := map[string]string{}
	for path := range strings.FieldsSeq(`/score_evaluations /events /companies?name=company /companies?result=size:negative
		/companies/GB:00000001/links /admin/audit /admin/holds /admin/keys /admin/algorithms/size/versions/1
		/admin/algorithms/size/versions/1/comments /admin/algorithms/size/statistics /admin/lists/watch/search?name=zephyr+oil`) {
		replies[path] = string(s.Call("GET "+path, nil).Want(http.StatusOK).Body)
	}
	var contents backup.Contents
	for _, database := range []string{testkit.Postgres(t), testkit.SQLite(t)} {
		var storage cli.Storage
		storage, contents = restore(t, save(t, s), database)
		if _, err := (cli.Storage{Redis: s.Redis, Database: database}).Open(t.Context()); err == nil {
			t.Error("the copy opened with the original's Redis")
		}
		s = Start(t, Options{Redis: storage.Redis, Database: database, NoWorkers: true})
		for path, want := range replies {
			s.Call("GET "+path, nil).Want(http.StatusOK, want)
		}
	}
	if contents.Evaluations != 3 || contents.Open != 1 {
		t.Errorf("got %+v", contents)
	}
	wantWhole(t, Start(t, Options{Redis: s.Redis}), contents)
}

func TestABadFileIsRefused(t *testing.T) {
	t.Parallel()
	path := save(t, small(t, testkit.Database(t)))
	whole, err := os.ReadFile(path)
	Check(t, err)
	wantRefusal := func(data []byte, message string) {
		t.Helper()
		Check(t, os.WriteFile(path, data, 0o600))
		if _, err := backup.Open(path); err == nil || !strings.Contains(err.Error(), message) {
			t.Fatalf("a file of %d bytes: got %v, want %q", len(data), err, message)
		}
	}
	for i := 0; i < len(whole); i += 37 {
		altered := bytes.Clone(whole)
		altered[i] ^= 1
		wantRefusal(altered, "backup")
		wantRefusal(whole[:i], "backup")
	}
	wantRefusal(whole[:len(whole)-1], "cut short")
	wantRefusal(bytes.Replace(whole, []byte("backup 2"), []byte("backup 3"), 1), "newer")
	wantRefusal(bytes.Replace(whole, []byte("format 1"), []byte("format 99"), 1), "newer")
}

func TestARestoreIsWholeOrUnusable(t *testing.T) {
	t.Parallel()
	s := small(t, testkit.Database(t))
	path := save(t, s)
	wantError := func(err error, text string) {
		t.Helper()
		if err == nil || !strings.Contains(err.Error(), text) {
			t.Errorf("got %v, want %q", err, text)
		}
	}
	_, err := restoreInto(t, path, cli.Storage{Redis: s.Redis, Database: testkit.Database(t)})
	wantError(err, "Redis is not empty")
	_, err = restoreInto(t, path, cli.Storage{Redis: testkit.Redis(t), Database: s.Database})
	wantError(err, "database is not empty")

	interrupted := cli.Storage{Redis: testkit.Redis(t), Database: testkit.Database(t)}
	work, err := store.Unchecked(t.Context(), interrupted.Redis)
	Check(t, err)
	defer work.Close()
	database, err := db.Connect(t.Context(), interrupted.Database)
	Check(t, err)
	defer database.Close()
	Check(t, backup.Claim(t.Context(), work, database, db.SchemaVersion))
	_, err = interrupted.Open(t.Context())
	wantError(err, "has not finished")
	_, err = cli.Storage{Redis: testkit.Redis(t), Database: interrupted.Database}.Open(t.Context())
	wantError(err, "has not finished")
	restore(t, path, interrupted.Database)
}
