package queue_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"

	. "github.com/assay-engine/assay/test/servertest"
	"github.com/assay-engine/assay/test/testkit"
)

func TestAStallOfRedisIsNoFailureOfASource(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{Redis: testkit.Redis(t)})
	stall := sync.OnceFunc(func() { s.Queue.Tasks.Do(t.Context(), "CLIENT", "PAUSE", 2500, "WRITE") })
	service := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { stall() }))
	t.Cleanup(service.Close)
	source := `{"kind":"http","base_url":%q,"timeout":"1s","total_timeout":"1.5s","cache_ttl":"0s","rate_limit":{"per_second":100}}`
	s.Call("PUT /admin/sources/registry", fmt.Sprintf(source, service.URL)).Want(http.StatusOK)
	s.Deploy(`return { name = "twice", should_run_for = "true", sources = { "registry" },
	  generate_context = function(company, world) return { world.get("registry", "/1").status, world.get("registry", "/2").status } end,
	  evaluate_context = function() return "positive" end }`)

	if evaluation := s.Score(Company(1))[0]; !evaluation.Complete {
		t.Errorf("got %s", evaluation.Runs[0].Explanation())
	}
	if health := s.Queue.Sources.Health()[0]; health.Failures > 0 {
		t.Errorf("got %+v", health)
	}
}

func TestWorkersGoByTheLastSettingsOnlyWhileTheDatabaseIsDown(t *testing.T) {
	t.Parallel()
	url := testkit.StartPostgres(t, "fsync=off").URL()
	operator, err := pgx.Connect(t.Context(), url)
	Check(t, err)
	defer func() { _ = operator.Close(t.Context()) }()
	run := func(statement string) {
		if _, err := operator.Exec(t.Context(), statement); err != nil {
			t.Error(err)
		}
	}
	run("CREATE DATABASE assay")
	s := Start(t, Options{Database: strings.Replace(url, "/postgres?", "/assay?", 1)})

	service := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/first/stop" {
			run("ALTER DATABASE assay ALLOW_CONNECTIONS false")
			run("SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = 'assay'")
		}
		fmt.Fprint(w, r.URL.Path)
	}))
	t.Cleanup(service.Close)
	put := func(name, path string) {
		settings := fmt.Sprintf(`{"kind":"http","base_url":%q,"cache_ttl":"0s"}`, service.URL+path)
		s.Call("PUT /admin/sources/"+name, settings).Want(http.StatusOK)
	}
	wantAsked := func(step, want string) {
		t.Helper()
		if got := s.Score(Company(1, `"step":"`+step+`"`))[0].Runs[0]; got.Reason != want {
			t.Errorf("got %s, want %s", got.Explanation(), want)
		}
	}
	put("first", "/first")
	put("second", "/old")
	s.Deploy(`return { name = "both", should_run_for = "true", sources = { "first", "second" },
	  generate_context = function(company, world)
	    world.get("first", company.step)
	    return { asked = world.get("second", "/a").body }
	  end,
	  evaluate_context = function(context) return "positive", context.asked end }`)

	wantAsked("/go", "/old/a")
	put("second", "/new")
	wantAsked("/go", "/new/a")
	wantAsked("/stop", "/new/a")
	s.Call("GET /admin/sources", nil).Want(http.StatusServiceUnavailable)
	run("ALTER DATABASE assay ALLOW_CONNECTIONS true")
}
