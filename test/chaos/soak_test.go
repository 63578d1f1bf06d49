//go:build linux

package chaos

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	. "github.com/assay-engine/assay/test/servertest"
)

func TestMemoryAndGoroutinesStayFlat(t *testing.T) {
	if *soak == 0 {
		t.Skip("give -soak a duration")
	}
	t.Parallel()
	redis := startRedis(t)
	server := startServer(t, storageOf(t, redis.url()))
	deploy(server.caller(), parity)
	load := startLoad(t, 100, server)

	const quarter = 30 // samples
	samples := map[string][]float64{"go_goroutines": nil, "assay_process_heap_bytes": nil, "process_resident_memory_bytes": nil, "process_open_fds": nil}
	ticks := time.Tick(*soak / (4 * quarter))
	for i := range 4 * quarter {
		if <-ticks; i%quarter == quarter-1 {
			t.Logf("open files: %v", server.openFiles(redis))
		}
		metrics := server.caller().Call("GET /metrics", nil).Want(http.StatusOK).Body
		for name := range samples {
			value, err := strconv.ParseFloat(string(regexp.MustCompile(`(?m)^` + name + `\S* (.+)`).FindSubmatch(metrics)[1]), 64)
			Check(t, err)
			samples[name] = append(samples[name], value)
		}
	}
	for name, values := range samples {
		var medians []float64
		for part := range slices.Chunk(values, quarter) {
			medians = append(medians, slices.Sorted(slices.Values(part))[quarter/2])
		}
		t.Logf("%s, the median of each quarter: %.0f", name, medians)
		if medians[3] > 1.2*medians[1] { // the first quarter fills pools and caches
			t.Errorf("%s grows", name)
		}
	}
	load.verify(new(feed))
}

// openFiles counts them by kind, so that a rise can be put down to one pool.
func (a *assay) openFiles(redis *node) map[string]int {
	paths, err := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", a.cmd.Process.Pid))
	Check(a.t, err)
	const own = 1 // the test's connection
	toRedis := strings.Count(redis.client.ClientList(a.t.Context()).Val(), "\n") - own
	kinds := map[string]int{"socket to Redis": toRedis, "socket": -toRedis}
	for _, path := range paths {
		target, _ := os.Readlink(path) // it may have been closed since
		kind, _, _ := strings.Cut(filepath.Base(target), ":")
		kinds[kind]++
	}
	return kinds
}
