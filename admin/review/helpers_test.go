package review_test

import (
	"fmt"
	"net/http"

	"github.com/assay-engine/assay/admin/backtests"
	"github.com/assay-engine/assay/internal/catalog"
	. "github.com/assay-engine/assay/test/servertest"
	"github.com/assay-engine/assay/test/testkit"
)

func versionPath(name string, version int) string {
	return fmt.Sprintf("/admin/algorithms/%s/versions/%d", name, version)
}

func runBacktest(c Caller, version catalog.Version, scope any) backtests.Backtest {
	c.T.Helper()
	started := c.Call("POST "+versionPath(version.Name, version.Version)+"/backtests", scope).Want(http.StatusAccepted)
	backtest := Decode[backtests.Backtest](started)
	testkit.Eventually(c.T, "the backtest ends", func() bool {
		backtest = Get[backtests.Backtest](c, "/admin/backtests/"+backtest.ID)
		return backtest.Status.Finished()
	})
	return backtest
}
