package queue_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"

	. "github.com/assay-engine/assay/test/servertest"
	"github.com/assay-engine/assay/test/testkit"
)

func TestAStallOfRedisIsNoFailureOfASource(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{Redis: testkit.RealRedis(t)})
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
