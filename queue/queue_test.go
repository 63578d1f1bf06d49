package queue_test

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/assay-engine/assay/cli"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/record"
	"github.com/assay-engine/assay/internal/store"
	. "github.com/assay-engine/assay/test/servertest"
)

// asking sets up a source and an algorithm of one name, which asks that source about each company.
func asking(s *Server, name string, serve http.HandlerFunc) {
	service := httptest.NewUnstartedServer(serve)
	service.Config.BaseContext = func(net.Listener) context.Context { return s.T.Context() }
	service.Start()
	s.T.Cleanup(service.Close)
	s.Call("PUT /admin/sources/"+name, fmt.Sprintf(`{"kind":"http","base_url":%q,"timeout":"1m","attempts":1}`, service.URL)).Want(http.StatusOK)
	s.Deploy(fmt.Sprintf(`return { name = %[1]q, should_run_for = "company.asks == nil || company.asks == '%[1]s'", sources = { %[1]q },
	  generate_context = function(company, world) return { status = world.get(%[1]q, "/{id}", { id = company.national_id }).status } end,
	  evaluate_context = function(context) return "positive" end }`, name))
}

func hang(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }
func answer(http.ResponseWriter, *http.Request)   {}

func many(count int, fields ...string) (all []string) {
	for i := range count {
		all = append(all, Company(i, fields...))
	}
	return all
}

func TestALateEvaluationTimesOutAndKeepsItsFinishedRuns(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{Settings: cli.Settings{EvaluationTimeout: 3 * time.Second}})
	s.Deploy(Threshold("size", 1))
	asking(s, "quick", answer)
	asking(s, "stuck", hang)

	evaluation := s.Score(Company(1, `"employees":5`))[0]
	if evaluation.Status != score.TimedOut || evaluation.TrustScore != 2 || evaluation.Complete || evaluation.Run("stuck").Status != score.TimedOut {
		t.Errorf("got %+v", evaluation)
	}
	s.Call("GET /score_evaluations?status=timed_out", nil).Want(http.StatusOK, evaluation.ID)
	s.Call("POST /score_evaluations/"+evaluation.ID+"/replay", nil).Want(http.StatusOK, `{"matches":true`)
}

func TestAWorkerThatComesTooLateDecidesNothing(t *testing.T) {
	t.Parallel()
	api := Start(t, Options{NoWorkers: true, Settings: cli.Settings{EvaluationTimeout: time.Millisecond}})
	api.Deploy(Threshold("size", 1))
	id := api.Submit(Company(1, `"employees":5`))[0].ID
	api.Call("POST /score_evaluations/"+id+"/replay", nil).Want(http.StatusConflict)
	if evaluation := Start(t, Options{Redis: api.Redis}).Await(id); evaluation.Status != score.TimedOut || len(evaluation.Runs) != 0 {
		t.Errorf("got %+v", evaluation)
	}
}

func TestRunsGoSideBySideAndAHangingSourceHoldsUpNoOther(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{})
	const together = 200
	var arrived atomic.Int32
	everyone := make(chan struct{})
	asking(s, "stuck", hang)
	asking(s, "barrier", func(http.ResponseWriter, *http.Request) {
		if arrived.Add(1) == together {
			close(everyone)
		}
		<-everyone
	})

	s.Submit(many(1000, `"asks":"stuck"`)...)
	for _, evaluation := range s.Score(many(together, `"asks":"barrier"`)...) {
		if !evaluation.Complete {
			t.Fatalf("got %+v", evaluation)
		}
	}
}

func TestRetryRepeatsOnlyWhatDidNotConclude(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{})
	var up atomic.Bool
	asking(s, "steady", answer)
	asking(s, "flaky", func(w http.ResponseWriter, _ *http.Request) {
		if !up.Load() {
			w.WriteHeader(http.StatusBadGateway)
		}
	})
	first := s.Score(Company(1))[0]
	if first.Complete || first.Run("flaky").Status != score.Failed || first.TrustScore != 1 {
		t.Fatalf("got %+v", first)
	}

	up.Store(true)
	second := Decode[score.Evaluation](s.Call("POST /score_evaluations/"+first.ID+"/retry?wait=1m", nil).Want(http.StatusOK))
	if !second.Complete || second.RetryOf != first.ID || !second.FixedTime().Equal(first.CreatedAt) || !second.Run("steady").StartedAt.Equal(*first.Run("steady").StartedAt) {
		t.Errorf("got %+v", second)
	}
	s.Call("POST /score_evaluations/"+second.ID+"/retry", nil).Want(http.StatusConflict, "nothing to retry")
	s.Call("POST /admin/replays", nil).Want(http.StatusOK, `"matched":2`)
}

func TestShutdownHandsBackRunsInsteadOfFailingThem(t *testing.T) {
	t.Parallel()
	first := Start(t, Options{})
	second := Start(t, Options{Redis: first.Redis, NoWorkers: true})
	asked := make(chan struct{})
	var calls atomic.Int32
	asking(first, "slow", func(w http.ResponseWriter, r *http.Request) {
		if calls.Add(1) == 1 {
			close(asked)
			hang(w, r)
		}
	})
	id := second.Submit(Company(1))[0].ID
	<-asked
	first.Stop()
	if evaluation := Start(t, Options{Redis: first.Redis}).Await(id); !evaluation.Complete {
		t.Errorf("got %+v", evaluation)
	}
}

func TestLostTasksAreSentAgainAndEachEvaluationFinishesOnce(t *testing.T) {
	t.Parallel()
	api := Start(t, Options{NoWorkers: true})
	api.Deploy(Threshold("size", 1))
	accepted := api.Submit(many(300, `"employees":5`)...)
	api.Queue.Close()
	redis := api.Queue.Tasks
	Check(t, redis.Del(t.Context(), redis.Keys(t.Context(), "asynq:*").Val()...).Err())

	Start(t, Options{Redis: api.Redis})
	Start(t, Options{Redis: api.Redis})
	for _, evaluation := range accepted {
		api.Await(evaluation.ID)
	}
	feed, err := api.Queue.ReadFeed(t.Context(), store.FeedCursor{}, 1000, 0)
	var ids []record.ID
	for _, event := range feed.Records {
		ids = append(ids, event.ID)
	}
	slices.SortFunc(ids, record.ID.Compare)
	if err != nil || len(ids) != 300 || len(slices.Compact(ids)) != 300 {
		t.Errorf("the feed has %d events: %v", len(ids), err)
	}
}
