package monitoring_test

import (
	"context"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/assay-engine/assay/admin/lists"
	"github.com/assay-engine/assay/admin/monitoring"
	"github.com/assay-engine/assay/engine"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/history"
	"github.com/assay-engine/assay/internal/record"
	"github.com/assay-engine/assay/internal/store"
	"github.com/assay-engine/assay/scripts"
	. "github.com/assay-engine/assay/test/servertest"
	"github.com/assay-engine/assay/test/testkit"
)

// policy reviews a list's hit, and declines for any other negative result.
func policy(fields string) string {
	return `return { name = "default", ` + fields + ` decide = function(evaluation)
	  if evaluation.results.watch_list == "negative" then return "review", evaluation.runs.watch_list.reason end
	  return evaluation.negative_score == 0 and "approve" or "decline"
	end }`
}

func watchList(t testing.TB) string {
	source, err := fs.ReadFile(scripts.Files, "watch_list.lua")
	Check(t, err)
	return string(source)
}

// start runs a server with the starter's screening, a policy, and a list that names nobody of note.
func start(t *testing.T, options Options) *Server {
	t.Parallel()
	s := Start(t, options)
	putList(s)
	s.Deploy(watchList(t), policy(""))
	return s
}

// listOf has enough other entries that no change is held back.
func listOf(names ...string) string {
	var entries []string
	for i := range 40 {
		entries = append(entries, fmt.Sprintf(`{"id":"filler%d","name":"Zyxwabble %d"}`, i, i))
	}
	for _, name := range names {
		entries = append(entries, fmt.Sprintf(`{"id":%q,"name":%[1]q}`, name))
	}
	return List(entries...)
}

func putList(s *Server, names ...string) int {
	s.T.Helper()
	return Decode[lists.ListVersion](
		s.Call("PUT /admin/lists/sanctions", listOf(names...)).Want(http.StatusCreated),
	).Version
}

func awaitPass(s *Server, path string) (pass monitoring.Pass) {
	s.T.Helper()
	testkit.Eventually(s.T, path+" finishes", func() bool {
		pass = Get[monitoring.Pass](s.Caller, path)
		return pass.Status == score.Processed
	})
	return pass
}

func screening(s *Server, version int) monitoring.Pass {
	s.T.Helper()
	return awaitPass(s, screeningPath(version))
}

func screeningPath(version int) string {
	return fmt.Sprintf("/admin/lists/sanctions/versions/%d/screening", version)
}

func passPath(id int) string { return fmt.Sprint("/admin/monitoring/passes/", id) }

func runPass(s *Server, action string, body any) monitoring.Pass {
	s.T.Helper()
	started := Decode[monitoring.Pass](s.Call("POST /admin/monitoring/"+action, body).Want(http.StatusAccepted))
	return awaitPass(s, passPath(started.ID))
}

func findings(s *Server, pass monitoring.Pass, outcome monitoring.Outcome) []monitoring.Finding {
	s.T.Helper()
	path := fmt.Sprintf("%s/companies?limit=1000&outcome=%s", passPath(pass.ID), outcome)
	return Get[db.Page[monitoring.Finding]](s.Caller, path).Items
}

func owned(number int, owner string, fields ...string) string {
	return Company(number, append(fields, fmt.Sprintf(`"members":[{"name":%q,"document":"D%d"}]`, owner, number))...)
}

func key(number int) string { return fmt.Sprintf("GB:%08d", number) }

func current(s *Server, number int) score.Evaluation {
	s.T.Helper()
	return s.Await(Get[history.CompanyScore](s.Caller, "/companies/"+key(number)).Evaluation.String())
}

func evaluationsOf(s *Server, number int) []score.Evaluation {
	s.T.Helper()
	return Get[db.Page[score.Evaluation]](s.Caller, "/companies/"+key(number)+"/evaluations").Items
}

func want[T comparable](t testing.TB, what string, got, wanted T) {
	t.Helper()
	if got != wanted {
		t.Errorf("%s: got %+v, want %+v", what, got, wanted)
	}
}

func wantAllToReplay(s *Server) {
	s.T.Helper()
	s.Call("POST /admin/replays", nil).Want(http.StatusOK, `"mismatches":[]`)
}

// registry is a source that answers with a status, or with 503 while that is "down".
type registry struct {
	url    string
	status atomic.Value
	calls  atomic.Int64
	gate   sync.RWMutex // holds the answers back while it is locked
}

func addRegistry(s *Server) *registry {
	r := new(registry)
	r.status.Store("active")
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		r.calls.Add(1)
		r.gate.RLock()
		defer r.gate.RUnlock()
		w.Header().Set("Content-Type", "application/json")
		if r.status.Load() == "down" {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
		fmt.Fprintf(w, `{"status":%q}`, r.status.Load())
	}))
	s.T.Cleanup(server.Close)
	r.url = server.URL
	s.Call("PUT /admin/sources/registry", fmt.Sprintf(`{"kind":"http","base_url":%q,"attempts":1,"timeout":"1m",
		"total_timeout":"2m","breaker":{"failures":1000}}`, server.URL)).Want(http.StatusOK)
	return r
}

// asking is an algorithm that asks the registry, if a condition in Lua holds.
func asking(name, fields, condition string) string {
	return strings.NewReplacer("NAME", name, "FIELDS", fields, "CONDITION", condition).Replace(`return {
	  name = "NAME", should_run_for = "true", sources = { "registry" }, FIELDS
	  generate_context = function(company, world)
	    return { status = CONDITION and world.get("registry", "/" .. company.national_id).body.status or "active" }
	  end,
	  evaluate_context = function(context) return context.status == "active" and "positive" or "negative" end }`)
}

// storeAged evaluates companies as of some days ago, and stores them as if that had happened then.
func storeAged(s *Server, days int, snapshots ...string) {
	s.T.Helper()
	release := s.Queue.Catalog.Current()
	submission := &store.Submission{Release: release.Number}
	for _, snapshot := range snapshots {
		company, err := score.ParseSubmission([]byte(snapshot))
		Check(s.T, err)
		id, then := record.NewID(3), record.IDAt(time.Now().AddDate(0, 0, -days))
		copy(id[:6], then[:])
		var evaluation *score.Evaluation
		Check(s.T, s.Queue.WithOutside(s.T.Context(), score.Now(), func(ctx context.Context, outside engine.Outside) {
			evaluation = release.Evaluate(ctx, company, id.Time(), outside)
		}))
		evaluation.ID = id.String()
		submission.Entries = append(submission.Entries,
			store.NewEntry(id, record.Summary{Evaluation: evaluation, Subject: &company.Subject}))
	}
	acceptance := store.Acceptance{Shard: 3, Submissions: []*store.Submission{submission}, Timeout: time.Minute}
	outcomes, _, err := s.Store.Accept(s.T.Context(), acceptance)
	Check(s.T, err)
	Check(s.T, outcomes[0].Err)
}
