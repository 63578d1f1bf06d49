package server_test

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

func startBacktest(c Caller, version catalog.Version, body any) backtests.Backtest {
	return Decode[backtests.Backtest](c.Call("POST "+versionPath(version.Name, version.Version)+"/backtests", body).Want(http.StatusAccepted))
}

func awaitBacktest(c Caller, id string, until func(*backtests.Backtest) bool) (backtest backtests.Backtest) {
	testkit.Eventually(c.T, "backtest "+id, func() bool {
		backtest = Get[backtests.Backtest](c, "/admin/backtests/"+id)
		return until(&backtest)
	})
	return backtest
}

func hasFinished(backtest *backtests.Backtest) bool { return backtest.Status.Finished() }

func runBacktest(c Caller, version catalog.Version, body any) backtests.Backtest {
	return awaitBacktest(c, startBacktest(c, version, body).ID, hasFinished)
}

// sized gives companies with 0, 1, 2… employees.
func sized(count int) (companies []string) {
	for i := range count {
		companies = append(companies, Company(i, fmt.Sprintf(`"employees":%d`, i)))
	}
	return companies
}
