package admin_test

import (
	"context"
	"net/http"
	"testing"

	"github.com/assay-engine/assay/engine"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/record"
	"github.com/assay-engine/assay/internal/store"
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
	return api, Decode[store.Backtest](api.Call("POST /admin/algorithms/size/versions/2/backtests", nil).Want(http.StatusAccepted)).ID
}

func workOneChunk(api *Server, id string) (save func(context.Context) error) {
	save, err := api.Admin.Backtests.WorkOneChunk(api.T.Context(), id)
	Check(api.T, err)
	return save
}

func TestABacktestSurvivesRestartsAndCountsNothingTwice(t *testing.T) {
	t.Parallel()
	api, id := startFlipping(t)
	workOneChunk(api, id) // a worker that dies before its checkpoint
	stalled := workOneChunk(api, id)
	Check(t, workOneChunk(api, id)(t.Context()))
	Check(t, stalled(t.Context())) // a worker that was thought dead, and saves what another has saved
	Check(t, workOneChunk(api, id)(t.Context()))
	backtest := Get[store.Backtest](api.Caller, "/admin/backtests/"+id)
	if backtest.Status != store.BacktestProcessing || backtest.Examined == 0 || backtest.Examined >= flipping || backtest.Total != flipping {
		t.Fatalf("not halfway: %+v", backtest)
	}

	api.Stop()
	restarted := Start(t, Options{Redis: api.Redis})
	testkit.Eventually(t, "the backtest finishes", func() bool {
		backtest = Get[store.Backtest](restarted.Caller, "/admin/backtests/"+id)
		return backtest.Status.Finished()
	})
	changes, err := restarted.Store.Changes(t.Context(), id, engine.KindFlipped, db.Paging{Limit: db.MaxPageSize})
	Check(t, err)
	distinct := map[record.ID]bool{}
	for _, changed := range changes.Items {
		distinct[changed.ID] = true
	}
	if backtest.Examined != flipping || backtest.Flipped != flipping || len(changes.Items) != flipping || len(distinct) != flipping {
		t.Errorf("listed %d, of which %d are distinct, and got %+v", len(changes.Items), len(distinct), backtest)
	}
}

func TestWorkInHandDoesNotReviveACancelledBacktest(t *testing.T) {
	t.Parallel()
	api, id := startFlipping(t)
	Check(t, workOneChunk(api, id)(t.Context()))
	inHand := workOneChunk(api, id)
	cancelled := api.Call("POST /admin/backtests/"+id+"/cancel", nil).Want(http.StatusOK, `"status":"cancelled"`)
	Check(t, inHand(t.Context()))
	api.Call("GET /admin/backtests/"+id, nil).Want(http.StatusOK, string(cancelled.Body))
}
