//go:build linux

package chaos

import (
	"net/http"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/redis/go-redis/v9"

	"github.com/assay-engine/assay/test/testkit"
)

func TestABackupMovesThroughClusterAndSentinelToADataDirectory(t *testing.T) {
	t.Parallel()
	var nodes []*node
	var firstBus string
	for i := range 3 {
		bus := freePort(t)
		node := startRedis(t, "cluster-enabled yes", "cluster-port "+bus)
		node.do("CLUSTER", "SET-CONFIG-EPOCH", i+1)
		node.do("CLUSTER", "ADDSLOTSRANGE", 16384*i/3, 16384*(i+1)/3-1)
		if nodes = append(nodes, node); i == 0 {
			firstBus = bus
		} else {
			node.do("CLUSTER", "MEET", "127.0.0.1", nodes[0].port, firstBus)
		}
	}
	for _, node := range nodes {
		node.await("cluster_state:ok", "CLUSTER", "INFO")
	}
	run := func(want string, args ...string) {
		t.Helper()
		if output, err := exec.Command(binary, args...).CombinedOutput(); err != nil || !strings.Contains(string(output), want) {
			t.Fatalf("%v: %v\n%s", args, err, output)
		}
	}
	first, second := testkit.Postgres(t), testkit.SQLite(t)
	file, dataDir := filepath.Join(t.TempDir(), "backup"), t.TempDir()
	run("Restored 6 evaluations", "restore", "../../admin/upgrade/testdata/format-1.backup", "--redis", nodes[0].url(), "--database", first)
	api := startAssay(t, "serve", "--listen", "127.0.0.1:0", "--redis", nodes[0].url(), "--database", first).caller()
	run("Erased 1 evaluations", "erase", "--company", "GB:00000002", "--yes", "--server", api.URL, "--key", api.Key)
	run("Saved 6 evaluations", "backup", file, "--redis", nodes[1].url(), "--database", first)

	port := freePort(t)
	sentinel := startNode(t, port, &redis.Options{}, []string{"port " + port, "sentinel monitor main 127.0.0.1 " + startRedis(t).port + " 1"}, "--sentinel")
	run("Restored 6 evaluations", "restore", file, "--redis", sentinel.url()+"?master_name=main", "--database", second)
	run("Saved 6 evaluations", "backup", file, "--redis", sentinel.url()+"?master_name=main", "--database", second)
	run("Restored 6 evaluations", "restore", file, "--data-dir", dataDir)

	api = startAssay(t, "serve", "--listen", "127.0.0.1:0", "--data-dir", dataDir).caller()
	api.Call("GET /admin/audit/verify", nil).Want(http.StatusOK, `"intact":true`)
	testkit.Eventually(t, "the board fills", func() bool { return strings.Contains(string(api.Call("GET /leaderboards/top", nil).Body), "Company 3") })
	run("Saved 6 evaluations", "backup", file, "--data-dir", dataDir)
}
