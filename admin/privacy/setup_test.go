package privacy_test

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/assay-engine/assay/admin/privacy"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/record"
	"github.com/assay-engine/assay/internal/store"
	. "github.com/assay-engine/assay/test/servertest"
	"github.com/assay-engine/assay/test/testkit"
)

const (
	neighbour = `"employees":9,"members":[{"name":"Shared","document":"S1"}]`
	quillon   = `{"name":"Quillon Vexmoor Ltd","national_id":"77-441-902","country":"GB",` + neighbour + `}`
	ysolde    = `"members":[{"name":"Ysolde Prawnberg","document":"905.118.273-64"}]`
	herself   = `{"document":"90511827364"}`
)

func gathering(name, access, selector, context string) string {
	return fmt.Sprintf(`return { name = %q, %s, should_run_for = %q,
	  generate_context = function(company, world) return { seen = %s } end,
	  evaluate_context = function(context) return "positive", json.encode(context) end }`, name, access, selector, context)
}

func start(t *testing.T) *Server {
	t.Parallel()
	s := Start(t, Options{Redis: testkit.Redis(t)})
	s.Deploy(Threshold("size", 5))
	return s
}

// startWithPress runs a server whose source names Ysolde, once answer lets it.
func startWithPress(t *testing.T, answer func()) *Server {
	s := start(t)
	press := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		answer()
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, `{"headline":"PRAWNBERG, Ysolde resigns"}`)
	}))
	t.Cleanup(press.Close)
	source := fmt.Sprintf(`{"kind":"http","base_url":%q,"cache_ttl":"1h","timeout":"1m"}`, press.URL)
	s.Call("PUT /admin/sources/press", source).Want(http.StatusOK)
	s.Deploy(gathering("linked", "links = true", "len(company.members) > 0", "world.links()"),
		gathering("press", `sources = {"press"}`, "company.news != nil", `world.get("press", "/news").body`))
	s.Call("POST /admin/leaderboards", `{"name":"top","size":10}`).Want(http.StatusCreated)
	return s
}

func startErasure(s *Server, body string) string {
	return Decode[privacy.Erasure](s.Call("POST /admin/erasures", body).Want(http.StatusAccepted)).ID
}

func awaitErasure(s *Server, id string, reached func(privacy.Erasure) bool) (erasure privacy.Erasure) {
	s.T.Helper()
	testkit.Eventually(s.T, "the erasure gets there", func() bool {
		erasure = Get[privacy.Erasure](s.Caller, "/admin/erasures/"+id)
		return reached(erasure)
	})
	return erasure
}

func finished(erasure privacy.Erasure) bool { return erasure.Status.Finished() }

func erase(s *Server, body string) privacy.Erasure {
	s.T.Helper()
	erasure := awaitErasure(s, startErasure(s, body), finished)
	if erasure.Status != score.Processed {
		s.T.Fatalf("got %+v", erasure)
	}
	return erasure
}

func awaitRetention(s *Server) (status privacy.RetentionStatus) {
	testkit.Eventually(s.T, "retention catches up", func() bool {
		status = Get[privacy.RetentionStatus](s.Caller, "/admin/retention")
		return status.ErasedThrough != nil
	})
	return status
}

func execute(t *testing.T, s *Server, statement string, args ...any) {
	t.Helper()
	Check(t, s.Queue.DB.Write(t.Context(), func(tx *db.Tx) error { return tx.Exec(statement, args...) }))
}

// stored is, in lower case, every key of Redis, every row, every record once decompressed, and the bytes of every
// file of Redis and SQLite.
func stored(t *testing.T, s *Server) (all []byte) {
	ctx, client := t.Context(), s.Queue.Tasks
	Check(t, s.Queue.History.CatchUp(ctx))
	for _, key := range client.Keys(ctx, "*").Val() {
		all = append(append(all, key...), client.Dump(ctx, key).Val()...) // this Redis does not compress
	}
	all = fmt.Append(all, client.SlowLogGet(ctx, -1).Val())
	Check(t, s.Queue.DB.Snapshot(ctx, func(tx *db.Tx) error {
		tables, err := tx.Tables()
		for _, table := range tables {
			Check(t, tx.EachText(table, func(row db.TextRow) {
				text, _ := record.Record{Data: []byte(row.Texts["record"])}.JSON()
				all = append(fmt.Append(all, row.Texts), text...)
			}))
		}
		return err
	}))
	dirs := []string{client.ConfigGet(ctx, "dir").Val()["dir"]}
	if path := s.Queue.DB.Path(); path != "" {
		dirs = append(dirs, filepath.Dir(path))
	}
	// Another program reads them: closing SQLite's file here would drop this process's locks on it.
	files, err := exec.Command("find", append(dirs, "-type", "f", "-exec", "cat", "{}", "+")...).Output()
	Check(t, err)
	all = append(all, files...)
	for i, b := range all {
		if 'A' <= b && b <= 'Z' {
			all[i] += 'a' - 'A'
		}
	}
	return all
}

// traces gives those of the texts that are stored.
func traces(t *testing.T, s *Server, texts ...string) []string {
	all := stored(t, s)
	return slices.DeleteFunc(slices.Clone(texts), func(text string) bool { return !bytes.Contains(all, []byte(text)) })
}

func wantNoTrace(t *testing.T, s *Server, texts ...string) {
	t.Helper()
	if left := traces(t, s, texts...); len(left) > 0 {
		t.Errorf("still stored: %q", left)
	}
}

func wantIntact(t *testing.T, s *Server, evaluations ...score.Evaluation) {
	t.Helper()
	for _, evaluation := range evaluations {
		s.Call("POST /score_evaluations/"+evaluation.ID+"/replay", nil).Want(http.StatusOK, `{"matches":true`)
	}
	s.Call("GET /admin/audit/verify", nil).Want(http.StatusOK, `"intact":true`)
}

// storeAged stores a finished evaluation as of some days ago, with its snapshot as it is typed,
// under the one release that start makes.
func storeAged(t *testing.T, s *Server, days int, snapshot string) string {
	company, err := score.ParseCompany([]byte(snapshot))
	Check(t, err)
	id, then := record.NewID(3), record.IDAt(time.Now().AddDate(0, 0, -days))
	copy(id[:6], then[:])
	evaluation := score.NewEvaluation(company, id.Time())
	evaluation.ID = id.String()
	release := s.Queue.Catalog.Current()
	if len(release.Policies) > 0 {
		release.Begin(evaluation, company)
	}
	evaluation.Settle(id.Time())
	whole := record.Summary{Evaluation: evaluation, Subject: &company.Subject}
	submission := &store.Submission{Release: release.Number, Entries: []store.Entry{store.NewEntry(id, whole)}}
	acceptance := store.Acceptance{Shard: id.Shard(), Submissions: []*store.Submission{submission}, Timeout: time.Minute}
	outcomes, _, err := s.Store.Accept(t.Context(), acceptance)
	Check(t, err)
	Check(t, outcomes[0].Err)
	return evaluation.ID
}

func isErased(s *Server, id string) bool { return !s.Await(id).ErasedAt.IsZero() }
