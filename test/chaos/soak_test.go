//go:build linux

package chaos

import (
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"testing"
	"time"

	. "github.com/assay-engine/assay/test/servertest"
)

func TestMemoryAndGoroutinesStayFlat(t *testing.T) {
	if *soak == 0 {
		t.Skip("give -soak a duration")
	}
	t.Parallel()
	server := startServer(t, storageOf(t, startRedis(t).url()))
	deploy(server.caller(), parity)
	load := startLoad(t, 100, server)

	const quarter = 30 // samples
	samples := map[string][]float64{"go_goroutines": nil, "assay_process_heap_bytes": nil, "process_resident_memory_bytes": nil, "process_open_fds": nil}
	ticks := time.Tick(*soak / (4 * quarter))
	for range 4 * quarter {
		<-ticks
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
