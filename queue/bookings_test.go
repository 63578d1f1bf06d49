package queue_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/assay-engine/assay/cli"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/source"
	"github.com/assay-engine/assay/queue"
	"github.com/assay-engine/assay/server/problem"
	. "github.com/assay-engine/assay/test/servertest"
	"github.com/assay-engine/assay/test/testkit"
)

// limit changes the rate limit of a source that [asking] has set up.
func limit(s *Server, name string, perSecond float64) {
	config := Get[source.Config](s.Caller, "/admin/sources/"+name)
	config.RateLimit = source.RateLimit{PerSecond: perSecond, Burst: 1}
	config.Timeout, config.TotalTimeout, config.Attempts = "20s", "21s", 3
	s.Call("PUT /admin/sources/"+name, config).Want(http.StatusOK)
}

func between(from, to int, fields ...string) []string { return many(to, fields...)[from:] }

func refused(s *Server, companies []string, texts ...string) (fits int) {
	s.T.Helper()
	reply := s.Call("POST /score_evaluations", List(companies...)).Want(http.StatusTooManyRequests, texts...)
	if reply.Header.Get("Retry-After") == "" {
		s.T.Error("the refusal has no Retry-After")
	}
	return *Decode[problem.Problem](reply).Fits
}

func TestARequestThatCannotFinishInTimeIsRefusedAtOnce(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{NoWorkers: true})
	asking(s, "registry", answer)
	limit(s, "registry", 2)

	// Four fifths of ten minutes at two a second, and the burst.
	if fits := refused(s, many(2000), `\"registry\" allows 2 calls a second`, "send at most 961 at a time"); fits != 961 {
		t.Errorf("%d fit", fits)
	}
	if fits := refused(s, append(many(500, `"asks":"nobody"`), many(2000)...)); fits != 1461 {
		t.Errorf("%d fit, of which 500 ask nothing", fits)
	}

	// Of requests that each fit alone, one is taken, whichever process they reach. A repeat of it takes no room.
	other := Start(t, Options{Redis: s.Redis, NoWorkers: true})
	var accepted atomic.Value
	var senders sync.WaitGroup
	for i, api := range []*Server{s, other, s, other} {
		senders.Go(func() {
			reply := api.Call("POST /score_evaluations", List(many(600)...), "Idempotency-Key", fmt.Sprint(i))
			if reply.Status == http.StatusAccepted && accepted.Swap(fmt.Sprint(i)) != nil {
				t.Error("two were accepted")
			}
		})
	}
	senders.Wait()
	s.Call("POST /score_evaluations", List(many(600)...), "Idempotency-Key", accepted.Load().(string)).Want(http.StatusAccepted)
	for range 2 {
		s.Call("POST /score_evaluations", List(many(161)...), "Idempotency-Key", "small").Want(http.StatusAccepted)
	}
	if fits := refused(s, many(300)); fits != 200 {
		t.Errorf("%d fit", fits)
	}

	// Live requests still get in, until they would make the accepted bulk late.
	s.Submit(many(200)...)
	s.Submit(many(60)...)
	s.Submit(many(20)...)
	refused(s, many(100))
	s.Submit(many(5000, `"asks":"nobody"`)...)
}

func TestRunsWaitTheirTurnWithLiveOnesFirst(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{})
	Start(t, Options{Redis: s.Redis})
	var calls atomic.Int64
	asking(s, "registry", func(http.ResponseWriter, *http.Request) { calls.Add(1) })
	limit(s, "registry", 2)
	bulk := s.Submit(many(900)...)
	testkit.Eventually(t, "the bulk is under way", func() bool { return calls.Load() > 1 })

	// Behind the bulk, this would take minutes.
	if live := s.Score(Company(1000))[0]; !live.Complete {
		t.Fatalf("got %+v", live)
	}
	if fits := refused(s, between(1000, 1500)); fits > 200 {
		t.Errorf("%d more fit", fits)
	}

	limit(s, "registry", 1000) // which those already in line must notice
	for _, evaluation := range bulk {
		if got := s.Await(evaluation.ID); !got.Complete {
			t.Fatalf("got %s", got.Runs[0].Explanation())
		}
	}
	limit(s, "registry", 2)
	if fits := refused(s, many(2000)); fits < 958 || calls.Load() != 901 {
		t.Errorf("after %d calls, %d fit", calls.Load(), fits)
	}
}

func TestTheCostOfARunIsGuessedAndThenMeasured(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{})
	service := httptest.NewServer(http.HandlerFunc(answer))
	defer service.Close()
	s.Call("PUT /admin/sources/registry", fmt.Sprintf(`{"kind":"http","base_url":%q}`, service.URL)).Want(http.StatusOK)
	s.Deploy(`return { name = "thorough", should_run_for = "true", sources = { "registry" },
	  generate_context = function(company, world)
	    world.get("registry", "/the_same_for_all")
	    for page = 1, 4 do world.get("registry", "/{id}", { id = company.national_id, page = page }) end
	    return {}
	  end,
	  evaluate_context = function() return "positive" end }`)
	limit(s, "registry", 2)
	if fits := refused(s, many(2000)); fits != 480 {
		t.Errorf("%d fit, by the two calls that are written", fits)
	}
	limit(s, "registry", 1000)
	for range 2 { // the second time from the cache
		s.Score(many(120)...)
	}
	limit(s, "registry", 2)
	if fits := refused(s, many(2000)); fits < 230 || fits > 250 {
		t.Errorf("%d fit, by the four calls that each company costs", fits)
	}
}

func TestAThrottledSourceIsWaitedForOnEveryWorker(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{})
	other := Start(t, Options{Redis: s.Redis})
	var calls atomic.Int64
	asking(s, "registry", func(w http.ResponseWriter, _ *http.Request) {
		if calls.Add(1) == 1 {
			w.Header().Set("Retry-After", "1800")
			w.WriteHeader(http.StatusTooManyRequests)
		}
	})
	if got := s.Score(Company(1))[0]; got.Complete {
		t.Fatalf("got %+v", got)
	}
	for _, got := range other.Score(many(50)...) {
		if !strings.Contains(got.Runs[0].Explanation(), "has asked for a pause") || calls.Load() != 1 {
			t.Fatalf("after %d calls: %s", calls.Load(), got.Runs[0].Explanation())
		}
	}
	limit(s, "registry", 100) // other settings lift the pause
	if got := s.Score(Company(1))[0]; !got.Complete {
		t.Errorf("got %s", got.Runs[0].Explanation())
	}
}

func TestAFileTooLargeForItsDeadlineIsFedAtTheSourcesPace(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{Settings: cli.Settings{EvaluationTimeout: 20 * time.Second}})
	asking(s, "registry", answer)
	limit(s, "registry", 20)
	var companies []*score.Company
	for _, text := range many(340) {
		company, err := score.ParseCompany([]byte(text))
		Check(t, err)
		companies = append(companies, company)
	}
	refused(s, many(len(companies)))

	var fed []*score.Evaluation
	for len(companies) > 0 {
		count, err := s.Queue.Portion(t.Context(), queue.Submission{Companies: companies})
		Check(t, err)
		receipt, err := s.Queue.Feed(t.Context(), queue.Submission{Companies: companies[:count]})
		Check(t, err)
		fed, companies = append(fed, receipt.Evaluations...), companies[count:]
		if open, err := s.Store.Backlog(t.Context()); err != nil || open > 100 {
			t.Fatalf("%d are open: %v", open, err)
		}
	}
	for _, evaluation := range fed {
		if got := s.Await(evaluation.ID); !got.Complete {
			t.Fatalf("got %+v", got)
		}
	}
}
