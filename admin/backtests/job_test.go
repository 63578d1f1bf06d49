package backtests_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/assay-engine/assay/admin/backtests"
	"github.com/assay-engine/assay/engine"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/record"
	"github.com/assay-engine/assay/queue"
	. "github.com/assay-engine/assay/test/servertest"
	"github.com/assay-engine/assay/test/testkit"
)

const flipping = 900

// startFlipping starts a backtest that flips every evaluation, on a server that does no work of its own.
func startFlipping(t *testing.T) (api *Server, id string) {
	api = Start(t, Options{NoWorkers: true})
	api.Deploy(Threshold("size", 0))
	var companies []string
	for i := range 90 {
		companies = append(companies, Company(i, `"employees":5`))
	}
	for range flipping / len(companies) {
		api.Score(companies...)
	}
	api.Upload(Threshold("size", 10))
	return api, Decode[backtests.Backtest](api.Call("POST /admin/algorithms/size/versions/2/backtests", nil).Want(http.StatusAccepted)).ID
}

// takeOver works as the server's worker would, but hands the backtest's job to the test at each step.
func takeOver(api *Server) (examineSome func() (save func() error)) {
	jobs := make(chan *queue.Job[backtests.Checkpoint])
	step := func(ctx context.Context, job *queue.Job[backtests.Checkpoint]) error {
		select {
		case jobs <- job:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	queue.Register(api.Queue, queue.Kind[backtests.Checkpoint]{Name: backtests.JobKind, Step: step})
	ctx, cancel := context.WithCancel(api.T.Context())
	ended := make(chan error)
	go func() { ended <- api.Queue.Work(ctx) }()
	stop := api.Stop
	api.Stop = sync.OnceFunc(func() {
		cancel()
		Check(api.T, <-ended)
		stop()
	})
	api.T.Cleanup(api.Stop)
	return func() func() error {
		<-jobs // it was read before the last save
		save, err := api.Admin.Backtests.ExamineSome(api.T.Context(), *<-jobs, 100)
		Check(api.T, err)
		return save
	}
}

func wantSuperseded(t *testing.T, err error) {
	t.Helper()
	if !errors.Is(err, queue.ErrSuperseded) {
		t.Errorf("the save gave %v", err)
	}
}

func TestABacktestSurvivesRestartsAndCountsNothingTwice(t *testing.T) {
	t.Parallel()
	api, id := startFlipping(t)
	examineSome := takeOver(api)
	examineSome() // a worker that dies before its checkpoint
	stalled := examineSome()
	Check(t, examineSome()())
	wantSuperseded(t, stalled()) // a worker that was thought dead, and saves what another has saved
	Check(t, examineSome()())
	backtest := Get[backtests.Backtest](api.Caller, "/admin/backtests/"+id)
	if backtest.Status != backtests.Processing || backtest.Examined == 0 || backtest.Examined >= flipping || backtest.Total != flipping {
		t.Fatalf("not halfway: %+v", backtest)
	}

	api.Stop()
	restarted := Start(t, Options{Redis: api.Redis})
	testkit.Eventually(t, "the backtest finishes", func() bool {
		backtest = Get[backtests.Backtest](restarted.Caller, "/admin/backtests/"+id)
		return backtest.Status.Finished()
	})
	changes, distinct := changesOf(restarted.Caller, id, engine.KindFlipped), map[string]bool{}
	for _, change := range changes {
		distinct[change.EvaluationID] = true
	}
	if backtest.Examined != flipping || backtest.Flipped != flipping || len(changes) != flipping || len(distinct) != flipping {
		t.Errorf("listed %d, of which %d are distinct, and got %+v", len(changes), len(distinct), backtest)
	}
}

func TestWorkInHandDoesNotReviveACancelledBacktest(t *testing.T) {
	t.Parallel()
	api, id := startFlipping(t)
	examineSome := takeOver(api)
	Check(t, examineSome()())
	inHand := examineSome()
	cancelled := api.Call("POST /admin/backtests/"+id+"/cancel", nil).Want(http.StatusOK, `"status":"cancelled"`)
	wantSuperseded(t, inHand())
	api.Call("GET /admin/backtests/"+id, nil).Want(http.StatusOK, string(cancelled.Body))
}

func execute(s *Server, statement string, args ...any) {
	s.T.Helper()
	Check(s.T, s.Queue.DB.Write(s.T.Context(), func(tx *db.Tx) error { return tx.Exec(statement, args...) }))
}

func TestAPermanentErrorEndsABacktestAsFailed(t *testing.T) {
	t.Parallel()
	api := Start(t, Options{NoWorkers: true})
	api.Deploy(Threshold("size", 0))
	api.Score(sized(3)...)
	id := startBacktest(api.Caller, api.Upload(Threshold("size", 10)), `{"where":"true"}`).ID
	execute(api, "UPDATE backtests SET where_source = $1", []byte(`company.name == "Acme`))

	Start(t, Options{Redis: api.Redis})
	got := awaitBacktest(api.Caller, id, hasFinished)
	if got.Status != backtests.Failed || got.Error != "its filter no longer compiles" || got.FinishedAt == nil {
		t.Errorf("got %+v", got)
	}
	if shortfall := got.Shortfall(); !strings.Contains(shortfall, "failed") || strings.Contains(shortfall, "Acme") {
		t.Errorf("the shortfall is %q", shortfall)
	}
	api.Call("POST /admin/backtests/"+id+"/cancel", nil).Want(http.StatusOK, `"status":"failed"`)
	api.Call("GET /admin/backtests/"+id+"/changes", nil).Want(http.StatusOK, `"items":[]`)
}

func TestOpenAndDamagedEvaluationsAreSkipped(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{})
	hanging := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { <-t.Context().Done() }))
	t.Cleanup(hanging.Close)
	s.Call("PUT /admin/sources/slow", fmt.Sprintf(`{"kind":"http","base_url":%q}`, hanging.URL)).Want(http.StatusOK)
	s.Deploy(Threshold("size", 0), `return { name = "slow", should_run_for = "company.employees == 99", sources = { "slow" },
	  generate_context = function(company, world) return world.get("slow", "/") end,
	  evaluate_context = function() return "positive" end }`)
	scored := s.Score(sized(3)...)
	s.Submit(Company(9, `"employees":99`))
	version := s.Upload(Threshold("size", 0) + "\n")
	got := runBacktest(s.Caller, version, nil)
	if got.Total != 4 || got.Skipped != (backtests.Skipped{Unfinished: 1}) || got.Shortfall() != "" {
		t.Errorf("got %+v", got)
	}

	execute(s, "UPDATE evaluation_records SET record = $1 WHERE id = $2", []byte("junk"), record.IDOf(&scored[0]))
	got = runBacktest(s.Caller, version, nil)
	if got.Examined != 2 || got.Changed != 0 || got.Shortfall() != "1 of the evaluations could not be read" {
		t.Errorf("got %+v", got)
	}
}
