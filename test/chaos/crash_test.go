//go:build linux

package chaos

import (
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

func TestNothingIsLostOrCountedTwiceThroughCrashes(t *testing.T) {
	t.Parallel()
	evaluations, assayKills, redisKills := 2400, 6, 2
	if *long {
		evaluations, assayKills, redisKills = 100_000, 100, 20
	}
	redis := startRedis(t)
	proxy := startProxy(t, redis.address())
	fleet := []*assay{startAPI(t, proxy.url), startAPI(t, proxy.url), startWorker(t, proxy.url), startWorker(t, proxy.url)}
	deploy(fleet[0].caller(), parity)

	type victim interface {
		kill()
		start()
	}
	victims := slices.Repeat([]victim{redis}, redisKills)
	for i := range assayKills {
		victims = append(victims, fleet[len(fleet)-1-i%len(fleet)])
	}
	rand.New(rand.NewPCG(*seed, 1)).Shuffle(len(victims), func(i, j int) { victims[i], victims[j] = victims[j], victims[i] })

	proxy.oneIn.Store(100)
	load, feed := startLoad(t, 600, fleet[:2]...), new(feed)
	for _, victim := range victims {
		feed.read(load)
		load.awaitMore(evaluations/len(victims) + 1)
		victim.kill()
		victim.start()
	}
	load.awaitMore(100)
	proxy.oneIn.Store(0)
	load.verify(feed)
	if proxy.cuts.Load() == 0 {
		t.Error("no connection was cut")
	}
	t.Logf("%d kills of API and workers, %d of Redis, %d replies cut off", assayKills, redisKills, proxy.cuts.Load())
}

func TestAKilledWorkersWorkResumes(t *testing.T) {
	t.Parallel()
	rounds := 1
	if *long {
		rounds = 10
	}
	redis := startRedis(t)
	api, worker := startAPI(t, redis.url()).caller(), startWorker(t, redis.url())
	var hang atomic.Bool
	asked := make(chan struct{})
	deploy(api, func(w http.ResponseWriter, r *http.Request) {
		if strings.HasPrefix(r.URL.Path, "/2/") && hang.Swap(false) {
			asked <- struct{}{}
			<-r.Context().Done()
		}
		parity(w, r)
	})

	var slowest time.Duration
	for round := range rounds {
		hang.Store(true)
		id := api.Submit(companyOf(3 * round))[0].ID
		<-asked
		killed := time.Now()
		worker.kill()
		worker.start()
		evaluation := api.Await(id)
		if !evaluation.Complete || evaluation.TrustScore != scoreOf(3*round) {
			t.Fatalf("got %+v", evaluation)
		}
		slowest = max(slowest, evaluation.FinishedAt.Sub(killed))
	}
	t.Logf("in %d kills, the work was finished at most %v after", rounds, slowest.Round(time.Millisecond))
}
