package algorithms_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay-engine/assay/admin/algorithms"
	"github.com/assay-engine/assay/cli"
	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/source"
	. "github.com/assay-engine/assay/test/servertest"
)

func TestExplainTracesRunsAndSelectors(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{NoWorkers: true})
	s.Deploy(strings.ReplaceAll(Threshold("size", 10), "\n", "\r\n"), strings.Replace(Threshold("local", 1), "company.employees != nil", `company.country == 'BR'`, 1))
	route := "GET /score_evaluations/" + s.Score(Company(1, `"employees":5`))[0].ID
	s.Deploy(Threshold("size", 1)) // which must not change what is said of the past

	items := Decode[db.Page[algorithms.Explanation]](s.Call(route+"/explanation", nil).Want(http.StatusOK)).Items
	if local := items[0]; local.Selected || local.Run != nil || local.Clauses[0].Value != false || local.Clauses[0].Fields[0].Value != "GB" {
		t.Errorf("got %+v", local)
	}
	s.Call(route+"/explanation?algorithm=size", nil).Want(http.StatusOK, `"algorithm_version":1`,
		`{"number":8,"text":"    if context.employees >= 10 then"},{"number":11,`, `"reads":[{"path":"context.employees","value":5}]`)

	client := s.As("app", auth.Client)
	client.Call(route+"/explanation?algorithm=size", nil).Want(http.StatusOK, `"lines":[{"number":1},{"number":5},{"number":8},{"number":11}]`)
	client.Call(route+"/test?algorithm=size", nil).Want(http.StatusForbidden)
	s.Call(route+"/explanation?algorithm=sise", nil).Want(http.StatusNotFound, `did you mean \"size\"`)
	s.Call(route+"/test", nil).Want(http.StatusUnprocessableEntity, "algorithm")
	s.Call("GET /score_evaluations/"+s.Submit(Company(2))[0].ID+"/explanation", nil).Want(http.StatusConflict, "not finished")
}

// draftAsking gives the JSON of a Lua expression as its reason.
func draftAsking(value string) string {
	return `return {
  name = "asker", should_run_for = "true", sources = { "registry" }, lists = { "watch" }, links = true,
  generate_context = function(company, world) return { value = ` + value + ` } end,
  evaluate_context = function(context) return "positive", json.encode(context.value) end,
}`
}

func TestADraftHasNoSideEffects(t *testing.T) {
	t.Parallel()
	var calls atomic.Int32
	registry := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		calls.Add(1)
		_, _ = w.Write([]byte("42"))
	}))
	defer registry.Close()
	s := Start(t, Options{})
	s.Call("PUT /admin/sources/registry", source.Config{Name: "registry", Kind: source.HTTP, BaseURL: registry.URL, SafePosts: []string{"/search"}, CacheTTL: "0s"}).Want(http.StatusOK)
	s.Call("PUT /admin/lists/watch", `[{"name":"Company 2"}]`).Want(http.StatusCreated)
	const get, member = `world.get("registry", "/a").body`, `"members":[{"name":"M","document":"9"}]`
	s.Deploy(draftAsking(get))
	id, author := s.Score(Company(1, member))[0].ID, s.As("ann", auth.Author)
	stored := func() string {
		return string(s.Call("GET /admin/audit", nil).Want(http.StatusOK).Body) + string(s.Call("GET /score_evaluations", nil).Want(http.StatusOK).Body)
	}
	before, company := stored(), jsontext.Value(Company(2, member))

	for _, c := range []struct {
		who   Caller
		value string
		trial algorithms.Trial
		calls int32
		want  string
	}{
		{author, `{ #world.search("watch", company.name), #world.links().companies }`, algorithms.Trial{Company: company}, 0, `"reason":"[1,1]"`},
		{author, "world.now", algorithms.Trial{Company: company, Now: "2020-02-03"}, 0, `"path":"context.value","value":"2020-02-03`},
		{author, get, algorithms.Trial{Company: company}, 0, "a draft calls no source"},
		{author, `pcall(world.get, "registry", "/a")`, algorithms.Trial{Company: company}, 0, `"warning":"world.get(\"registry\", \"/a\"`},
		{author, get + " + 1", algorithms.Trial{EvaluationID: id}, 0, `"reason":"43"`},
		{author, `#world.search("watch", "Company 2")`, algorithms.Trial{EvaluationID: id}, 0, `"reason":"1"`},
		{author, `world.get("registry", "/b")`, algorithms.Trial{EvaluationID: id}, 0, "got no answer here"},
		{s.Caller, get, algorithms.Trial{Company: company, Live: true}, 1, `"reason":"42"`},
		{s.Caller, `world.post("registry", "search").body`, algorithms.Trial{Company: company, Live: true}, 1, `"reason":"42"`},
		{s.Caller, `world.post("registry", "/orders")`, algorithms.Trial{Company: company, Live: true}, 0, "a draft sends no POST"},
	} {
		calls.Store(0)
		c.trial.Source = draftAsking(c.value)
		c.who.Call("POST /admin/drafts/try", c.trial).Want(http.StatusOK, c.want)
		if got := calls.Load(); got != c.calls {
			t.Errorf("%s made %d calls, want %d", c.value, got, c.calls)
		}
	}
	if after := stored(); after != before {
		t.Errorf("a draft stored something:\n%s\n%s", before, after)
	}

	draft := draftAsking(get)
	author.Call("POST /admin/drafts/try", algorithms.Trial{Source: draft, Company: company, Live: true}).Want(http.StatusForbidden, "only an admin")
	author.Call("POST /admin/drafts/try", algorithms.Trial{Source: draft}).Want(http.StatusUnprocessableEntity, "give a company")
	author.Call("POST /admin/drafts/try", algorithms.Trial{Source: draft, Company: []byte(`{"name":"A"}`)}).Want(http.StatusUnprocessableEntity, "company.national_id")
	author.Call("POST /admin/drafts/try", algorithms.Trial{Source: draft, EvaluationID: id, Now: "2020-02-03"}).Want(http.StatusUnprocessableEntity, "its own time")
}

func TestARunThatTimedOutIsNeitherTracedNorSaved(t *testing.T) {
	t.Parallel()
	silent := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }))
	t.Cleanup(silent.Close)
	s := Start(t, Options{Settings: cli.Settings{EvaluationTimeout: 2 * time.Second}})
	s.Call("PUT /admin/sources/registry", source.Config{Name: "registry", Kind: source.HTTP, BaseURL: silent.URL}).Want(http.StatusOK)
	s.Deploy(draftAsking(`world.get("registry", "/a")`))
	route := "GET /score_evaluations/" + s.Await(s.Submit(Company(1))[0].ID).ID
	s.Call(route+"/explanation", nil).Want(http.StatusOK, `"lines":[]`, `"warning":"the run did not finish"`)
	s.Call(route+"/test?algorithm=asker", nil).Want(http.StatusConflict, "cut short")
}
