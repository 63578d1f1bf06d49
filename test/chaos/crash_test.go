//go:build linux

package chaos

import (
	"bytes"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/assay-engine/assay/cli"
	"github.com/assay-engine/assay/test/testkit"
)

func TestNothingIsLostOrCountedTwiceThroughCrashes(t *testing.T) { testkit.OnBoth(t, crash) }

func crash(t *testing.T, database string) {
	evaluations, assayKills, redisKills := 2400, 6, 2
	if *long {
		evaluations, assayKills, redisKills = 100_000, 100, 20
	}
	redis := startRedis(t)
	proxies := []*testkit.Proxy{testkit.StartProxy(t, redis.url())}
	storage := cli.Storage{Redis: proxies[0].URL, Database: database}
	if strings.HasPrefix(database, "postgres") {
		proxies = append(proxies, testkit.StartProxy(t, database))
		storage.Database = proxies[1].URL
	}
	fleet := []*assay{startAPI(t, storage), startAPI(t, storage), startWorker(t, storage), startWorker(t, storage)}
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

	for i, proxy := range proxies {
		proxy.Judge([]func([]byte) testkit.Cut{cutReplies("\r\neval", 100), cutReplies("commit\x00", 10)}[i])
	}
	load, feed := startLoad(t, 600, fleet[:2]...), new(feed)
	for _, victim := range victims {
		feed.read(load)
		load.awaitMore(evaluations/len(victims) + 1)
		victim.kill()
		victim.start()
	}
	load.awaitMore(100)
	var cuts []int64
	for _, proxy := range proxies {
		testkit.Eventually(t, "a connection is cut", func() bool { return proxy.Cuts.Load() > 0 })
		proxy.Judge(nil)
		cuts = append(cuts, proxy.Cuts.Load())
	}
	load.verify(feed)
	redis.awaitEmpty()
	t.Logf("%d kills of API and workers, %d of Redis, %d replies cut off", assayKills, redisKills, cuts)
}

// cutReplies loses the replies to some of the requests that hold a text.
func cutReplies(text string, oneIn int) func([]byte) testkit.Cut {
	var mu sync.Mutex
	random := rand.New(rand.NewPCG(*seed, 0))
	return func(request []byte) testkit.Cut {
		mu.Lock()
		defer mu.Unlock()
		if bytes.Contains(request, []byte(text)) && random.IntN(oneIn) == 0 {
			return testkit.CutReply
		}
		return testkit.NoCut
	}
}

func TestAKilledWorkersWorkResumes(t *testing.T) {
	t.Parallel()
	rounds := 1
	if *long {
		rounds = 10
	}
	storage := storageOf(t, startRedis(t).url())
	api, worker := startAPI(t, storage).caller(), startWorker(t, storage)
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
