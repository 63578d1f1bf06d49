package console_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/assay-engine/assay/admin/backtests"
	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/db"
	. "github.com/assay-engine/assay/test/servertest"
	"github.com/assay-engine/assay/test/testkit"
)

func TestOnlyAWholeBacktestReadsAsClean(t *testing.T) {
	t.Parallel()
	server := Start(t, Options{NoWorkers: true})
	addUser(server, "root", auth.Admin)
	server.Deploy(Threshold("size", 1))
	server.Score(Company(1, `"employees":5`), Company(2, `"employees":5`, `"sales":3`))
	server.Upload(Threshold("size", 2))
	start := func(scope backtests.NewBacktest) string {
		reply := server.Call("POST /admin/algorithms/size/versions/2/backtests", scope).Want(http.StatusAccepted)
		return Decode[backtests.Backtest](reply).ID
	}
	cancelled, failed := start(backtests.NewBacktest{}), start(backtests.NewBacktest{})
	server.Call("POST /admin/backtests/"+cancelled+"/cancel", nil).Want(http.StatusOK)
	Check(t, server.Queue.DB.Write(t.Context(), func(tx *db.Tx) error {
		return tx.Exec("UPDATE backtests SET where_source = $1 WHERE id = $2", []byte("("), failed)
	}))

	Start(t, Options{Redis: server.Redis})
	root := signedIn(t, server, "root")
	const clean = "Every decision comes out as it did"
	for want, id := range map[string]string{
		clean:              start(backtests.NewBacktest{}),
		"it was cancelled": cancelled,
		"it failed, because its filter no longer compiles": failed,
		"it took only what its filter matches":             start(backtests.NewBacktest{Where: "trust_score > 0"}),
		"its filter failed on 1 of the evaluations":        start(backtests.NewBacktest{Where: "company.sales > 1"}),
		"it took only evaluations from 2020-01-01":         start(backtests.NewBacktest{From: "2020-01-01"}),
	} {
		testkit.Eventually(t, "the backtest ends", func() bool {
			return Get[backtests.Backtest](server.Caller, "/admin/backtests/"+id).Status.Finished()
		})
		page := root.get("/console/backtests/" + id)
		if page.want(http.StatusOK, want); want != clean && strings.Contains(page.body, clean) {
			t.Errorf("a backtest reads as clean, though %s", want)
		}
	}
}
