//go:build linux

// Package chaos tests the promise that nothing accepted is lost or counted twice, on real processes.
//
//   - process_test.go, redis_test.go and postgres_test.go start and kill the assay binary and its servers.
//   - load_test.go plays the clients, and verify_test.go holds the service to what they were told.
//     service_test.go puts them together for the faults of the database.
//   - manual_test.go runs the examples of docs/data.md and docs/operations.md, which need real processes too.
//   - The other files are the tests. docs/operations.md has the commands for the long ones.
package chaos

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"testing"

	"github.com/redis/go-redis/v9/logging"
)

var (
	long        = flag.Bool("long", false, "run the crash tests at full size")
	soak        = flag.Duration("soak", 0, "run the soak for this long")
	seed        = flag.Uint64("seed", 1, "chooses the submissions and the faults")
	mount       = flag.Bool("mount", true, "fill a small tmpfs where it can be mounted, and not a limit on the size of files")
	redisServer = flag.String("redis", "redis-server", "the server to test with, such as valkey-server")
)

var binary string

func TestMain(m *testing.M) {
	// These tests often wait for leases and elections. With more at once, a starved server is taken for a dead one.
	_ = flag.Set("test.parallel", strconv.Itoa(2*runtime.GOMAXPROCS(0)))
	logging.Disable() // or each try at a server that is starting is logged
	dir, err := os.MkdirTemp("", "chaos")
	if err != nil {
		panic(err)
	}
	defer func() { _ = os.RemoveAll(dir) }()
	binary = filepath.Join(dir, "assay")
	if output, err := exec.Command("go", "build", "-o", binary, "../..").CombinedOutput(); err != nil {
		panic(fmt.Sprintf("%v\n%s", err, output))
	}
	m.Run()
}
