package backup_test

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/assay-engine/assay/cli"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/backup"
	"github.com/assay-engine/assay/internal/store"
	"github.com/assay-engine/assay/queue"
	. "github.com/assay-engine/assay/test/servertest"
	"github.com/assay-engine/assay/test/testkit"
)

var update = flag.Bool("update", false, "make the fixture anew; once it has been released, add another instead")

const fixture = "testdata/format-1.backup"

func restoration(t *testing.T, path string) store.Restoration {
	file, err := backup.Open(path)
	Check(t, err)
	t.Cleanup(func() { Check(t, file.Close()) })
	return store.Restoration{Format: file.StoreFormat, Chunks: file.Chunks, Jobs: queue.JobsToResume}
}

func restore(t *testing.T, path string) (url string, contents store.Contents) {
	url = testkit.RealRedis(t)
	contents, err := store.Restore(t.Context(), url, restoration(t, path))
	Check(t, err)
	return url, contents
}

// wantWhole waits for open evaluations, and then wants each to replay and to be in the feed once.
func wantWhole(t *testing.T, s *Server, contents store.Contents) map[store.ID]bool {
	testkit.Eventually(t, "open evaluations finish", func() bool {
		open, err := s.Store.Backlog(t.Context())
		return err == nil && open == 0
	})
	for cursor := new(""); cursor != nil; {
		replays, err := s.Queue.Catalog.ReplayPage(t.Context(), *cursor)
		if Check(t, err); len(replays.Mismatches) > 0 {
			t.Fatalf("replays differ: %+v", replays.Mismatches)
		}
		cursor = replays.Next
	}
	events, _, err := s.Store.Events(t.Context(), store.FeedCursor{}, 1_000_000)
	Check(t, err)
	ids := map[store.ID]bool{}
	for _, id := range events {
		ids[id] = true
	}
	if records, err := s.Store.Records(t.Context(), events); err != nil || len(records) != len(ids) || len(ids) != contents.Evaluations {
		t.Errorf("%d events of %d evaluations, want %d: %v", len(events), len(ids), contents.Evaluations, err)
	}
	s.Call("GET /admin/audit/verify", nil).Want(http.StatusOK, `"intact":true`)
	return ids
}

func TestTheFixtureRestoresAndReplays(t *testing.T) {
	if *update {
		writeFixture(t)
	}
	url, contents := restore(t, fixture)
	if contents.Evaluations != 6 || contents.Open != 1 {
		t.Errorf("got %+v", contents)
	}
	s := Start(t, Options{Redis: url})
	wantWhole(t, s, contents)
	for path, text := range map[string]string{
		"/leaderboards/top": "Company 6", "/admin/holds": "case 12", "/admin/erasures": `"runs_erased":1`, "/admin/retention": "36500",
		"/admin/algorithms/size/versions/2/comments": "Too strict?", "/admin/algorithms/size/versions/2/backtests": `"flipped":`, "/admin/webhooks": "silent",
		"/score_evaluations?national_id=00000002": `"status":"erased"`, "/score_evaluations?status=timed_out": "Company 5", "/admin/lists": "watch",
	} {
		s.Call("GET "+path, nil).Want(http.StatusOK, text)
	}
	s.Call("POST /score_evaluations?wait=1m", List(Company(4, `"employees":"many"`)), "Idempotency-Key", "once").Want(http.StatusOK, `"failed"`)
	if count, err := s.Store.Count(t.Context()); err != nil || count != 6 {
		t.Errorf("a repeated request left %d evaluations: %v", count, err)
	}
}

func writeFixture(t *testing.T) {
	registry := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, `{"status":"ACTIVE"}`) }))
	defer registry.Close()
	s := Start(t, Options{Redis: testkit.RealRedis(t)})
	s.Call("PUT /admin/sources/registry", fmt.Sprintf(`{"kind":"http","base_url":%q}`, registry.URL)).Want(http.StatusOK)
	s.Call("PUT /admin/lists/watch", `[{"name":"Company 3"}]`).Want(http.StatusCreated)
	s.Deploy(Threshold("size", 5), `return { name = "world", should_run_for = "len(company.members) > 0", sources = { "registry" }, lists = { "watch" }, links = true,
	  generate_context = function(company, world) return { world.get("registry", "/").body, world.search("watch", company.name), world.links() } end,
	  evaluate_context = function(context) return "positive" end }`)
	s.Call("POST /admin/leaderboards", `{"name":"top","size":10}`).Want(http.StatusCreated)
	// It matches nothing, so a restored server calls nobody.
	s.Call("POST /admin/webhooks", fmt.Sprintf(`{"name":"silent","url":%q,"where":"trust_score > 100"}`, registry.URL)).Want(http.StatusCreated)
	for number, document := range []string{"A", "A", "B"} {
		s.Score(Company(number+1, `"employees":9`, `"members":[{"name":"Member","document":"`+document+`"}]`))
	}
	s.Call("POST /score_evaluations?wait=1m", List(Company(4, `"employees":"many"`)), "Idempotency-Key", "once").Want(http.StatusOK)
	s.Upload(Threshold("size", 10))
	s.Call("POST /admin/algorithms/size/versions/2/comments", `{"body":"Too strict?"}`).Want(http.StatusCreated)
	s.Call("POST /admin/algorithms/size/versions/2/backtests", nil).Want(http.StatusAccepted)
	s.Call("POST /admin/holds", `{"document":"B","reason":"case 12"}`).Want(http.StatusCreated)
	s.Call("PUT /admin/retention", `{"days":36500}`).Want(http.StatusOK)
	erasure := Decode[store.Erasure](s.Call("POST /admin/erasures", `{"country":"GB","national_id":"00000001"}`).Want(http.StatusAccepted))
	testkit.Eventually(t, "the erasure finishes", func() bool { return Get[store.Erasure](s.Caller, "/admin/erasures/"+erasure.ID).Status.Finished() })
	s.Stop()

	s = Start(t, Options{Redis: s.Redis, NoWorkers: true, Settings: cli.Settings{EvaluationTimeout: time.Hour}})
	open := s.Submit(Company(5), Company(6, `"employees":9`))
	_, err := s.Store.Update(t.Context(), store.Update{IDs: []store.ID{store.IDOf(&open[0])}, Change: func(evaluation *score.Evaluation, _ *score.Company) (bool, error) {
		evaluation.TimeOut(score.Now())
		return true, nil
	}})
	Check(t, err)
	_, err = backup.Write(t.Context(), s.Store, fixture)
	Check(t, err)
}

func TestABadFileIsRefused(t *testing.T) {
	whole, err := os.ReadFile(fixture)
	Check(t, err)
	path := filepath.Join(t.TempDir(), "backup")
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
	wantRefusal(bytes.Replace(whole, []byte("backup 1"), []byte("backup 2"), 1), "newer")
	wantRefusal(bytes.Replace(whole, []byte("format 1"), []byte("format 99"), 1), "newer")
}

func TestARestoreIsWholeOrUnusable(t *testing.T) {
	url, _ := restore(t, fixture)
	if _, err := store.Restore(t.Context(), url, restoration(t, fixture)); err == nil || !strings.Contains(err.Error(), "not empty") {
		t.Errorf("restoring twice: %v", err)
	}
	url, broken := testkit.RealRedis(t), restoration(t, fixture)
	chunks := broken.Chunks
	broken.Chunks = func(yield func(store.Chunk, error) bool) {
		chunks(yield)
		yield(store.Chunk{}, errors.New("interrupted"))
	}
	if _, err := store.Restore(t.Context(), url, broken); err == nil {
		t.Fatal("the restore should have failed")
	}
	if _, err := store.Open(t.Context(), url); err == nil || !strings.Contains(err.Error(), "has not finished") {
		t.Errorf("opening after an interrupted restore: %v", err)
	}
}
