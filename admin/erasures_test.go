package admin_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/assay-engine/assay/admin"
	"github.com/assay-engine/assay/admin/backtests"
	"github.com/assay-engine/assay/engine"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/record"
	"github.com/assay-engine/assay/internal/store"
	. "github.com/assay-engine/assay/test/servertest"
	"github.com/assay-engine/assay/test/testkit"
)

func TestErasingAFailedRunKeepsTheRestOfItsEvaluation(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{Redis: testkit.RealRedis(t)})
	s.Deploy(Threshold("size", 5), `return { name = "press", should_run_for = "true",
	  generate_context = function() return { about = "905.118.273-64" } end,
	  evaluate_context = function(context) error("cannot judge " .. context.about) end }`)
	before := s.Score(Company(1, `"employees":9`))[0]
	path := "/score_evaluations/" + before.ID

	erasure := Decode[store.Erasure](s.Call("POST /admin/erasures", `{"document":"90511827364"}`).Want(http.StatusAccepted))
	testkit.Eventually(t, "the erasure finishes", func() bool {
		erasure = Get[store.Erasure](s.Caller, "/admin/erasures/"+erasure.ID)
		return erasure.Status.Finished()
	})
	if erasure.Erased != 0 || erasure.RunsErased != 1 {
		t.Errorf("got %+v", erasure)
	}
	reply := s.Call("GET "+path, nil).Want(http.StatusOK, "Company 1", "large enough")
	if after := Decode[score.Evaluation](reply); after.Scores != before.Scores || after.Run("press").Status != score.ErasedRun || strings.Contains(string(reply.Body), "905.118") {
		t.Errorf("got %s", reply.Body)
	}
	s.Call("POST "+path+"/replay", nil).Want(http.StatusOK, `{"matches":true`)

	s.Upload(Threshold("press", 5))
	backtest := "/admin/backtests/" + Decode[backtests.Backtest](s.Call("POST /admin/algorithms/press/versions/2/backtests", `{}`).Want(http.StatusAccepted)).ID
	testkit.Eventually(t, "the backtest finishes", func() bool { return Get[backtests.Backtest](s.Caller, backtest).Status.Finished() })
	changes := Get[db.Page[backtests.Change]](s.Caller, backtest+"/changes?kind=flipped").Items
	if len(changes) != 1 || changes[0].Transition != (engine.Transition{Before: "failed", After: "positive"}) {
		t.Errorf("got %+v", changes)
	}
}

func TestAnErasureRefusesWhatItWouldPassOver(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{})
	stored, unknown := s.Score(Company(1))[0].ID, record.NewID(0).String()
	for _, ids := range [][2]string{{stored, unknown}, {unknown, stored}} {
		s.Call("POST /admin/erasures", fmt.Sprintf(`{"document":"1","evaluation_ids":[%q,%q]}`, ids[0], ids[1])).
			Want(http.StatusUnprocessableEntity, "evaluation_ids", unknown)
	}
	s.Call("POST /admin/erasures", admin.NewErasure{Party: admin.Party{Document: "1"}, Names: make([]string, 51)}).Want(http.StatusUnprocessableEntity, "names")
}
