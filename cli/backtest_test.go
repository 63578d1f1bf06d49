package cli_test

import (
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/assay-engine/assay/admin/backtests"
	"github.com/assay-engine/assay/internal/db"
	. "github.com/assay-engine/assay/test/servertest"
)

func TestAFailedBacktestFailsItsCommand(t *testing.T) {
	t.Parallel()
	api := Start(t, Options{NoWorkers: true})
	api.Upload(Threshold("size", 1))
	reply := api.Call("POST /admin/algorithms/size/versions/1/backtests", nil).Want(http.StatusAccepted)
	Check(t, api.Queue.DB.Write(t.Context(), func(tx *db.Tx) error {
		return tx.Exec("UPDATE backtests SET where_source = $1", []byte("("))
	}))
	Start(t, Options{Redis: api.Redis})
	for _, flag := range []string{"--limit=1", "--json"} {
		command := exec.CommandContext(t.Context(), "assay", "backtest", Decode[backtests.Backtest](reply).ID, flag)
		command.Env = append(os.Environ(), "ASSAY_SERVER="+api.URL, "ASSAY_KEY="+api.Key)
		output, err := command.CombinedOutput()
		if command.ProcessState.ExitCode() != 1 || !strings.Contains(string(output), "failed, because its filter") {
			t.Errorf("with %s got %v: %s", flag, err, output)
		}
	}
}
