//go:build linux

package chaos

import (
	"bytes"
	"crypto/rand"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/assay-engine/assay/cli"
	. "github.com/assay-engine/assay/test/servertest"
	"github.com/assay-engine/assay/test/testkit"
)

// point is a moment in a round of filing: the last of some requests, which are known by a text in each.
type point struct {
	name     string
	requests []string
	cut      testkit.Cut
}

const (
	readFeed = "+\r\n$5\r\ncount\r\n$4\r\n1024"
	dropFeed = ":unfiled\r\n$17\r\nassay:{" // only that script has a shard's records as the key after its feed
)

var (
	redisPoints = []point{
		{"with the lock", []string{readFeed}, testkit.CutRequest},
		{"with its batch read", []string{readFeed, "hmget", "xrange"}, testkit.CutReply},
		{"between the commit and the drop", []string{dropFeed}, testkit.CutRequest},
		{"in the drop", []string{dropFeed}, testkit.CutReply},
	}
	postgresPoints = []point{
		{"with the rows written", []string{"INSERT INTO evaluation_terms"}, testkit.CutRequest},
		{"before the commit", []string{"UPDATE deployment", "commit"}, testkit.CutRequest},
		{"before the commit's reply", []string{"UPDATE deployment", "commit"}, testkit.CutReply},
	}
)

// killAt kills a process when it next comes to a point, and starts it again.
func (a *assay) killAt(proxy *testkit.Proxy, at point) {
	var mu sync.Mutex
	victim, exited, awaited := a.cmd.Process, a.exited, at.requests
	proxy.Judge(func(request []byte) testkit.Cut {
		mu.Lock()
		defer mu.Unlock()
		if len(awaited) == 0 || !bytes.Contains(request, []byte(awaited[0])) {
			return testkit.NoCut
		}
		if awaited = awaited[1:]; len(awaited) > 0 {
			return testkit.NoCut
		}
		_ = victim.Kill()
		<-exited
		return at.cut
	})
	testkit.Eventually(a.t, "the filer is killed "+at.name, a.hasExited)
	mu.Lock()
	if len(awaited) > 0 {
		a.t.Errorf("it ended by itself:\n%s", a.log())
	}
	mu.Unlock()
	a.start()
}

// internal/history cuts a filer off at every single request. Here it is a real process, among others that file too.
func TestTheFilerIsKilledAtEveryPoint(t *testing.T) {
	testkit.OnBoth(t, func(t *testing.T, database string) {
		s := startService(t, database)
		redis, postgres := testkit.StartProxy(t, s.storage.Redis), (*testkit.Proxy)(nil)
		if strings.HasPrefix(database, "postgres") {
			postgres = testkit.StartProxy(t, database)
			database = postgres.URL
		}
		victim := startAPI(t, cli.Storage{Redis: redis.URL, Database: database})
		s.load.stop()
		s.load.apis = append(s.load.apis, victim) // a process files when it has finished something
		s.load.start(100)
		for _, at := range redisPoints {
			victim.killAt(redis, at)
			s.feed.read(s.load)
		}
		for _, at := range postgresPoints {
			if postgres != nil {
				victim.killAt(postgres, at)
			}
		}
		s.verify()
	})
}

func TestALostRedisIsReplaced(t *testing.T) {
	testkit.OnBoth(t, func(t *testing.T, database string) {
		s := startService(t, database)
		s.load.stop()
		s.redis.awaitEmpty()
		s.api.kill()
		s.worker.kill()
		lost := s.storage
		s.redis = startRedis(t)
		s.storage.Redis = s.redis.url()

		wantFailure(t, "worker", s.storage, "run assay pair")
		s.wantDoctor(false, "run assay pair")
		wantFailure(t, "pair", lost, "only an empty one")
		if output, ok := run("pair", s.storage); !ok {
			t.Fatal(output)
		}
		wantFailure(t, "worker", lost, "different deployments")

		s.api, s.worker = startAPI(t, s.storage), startWorker(t, s.storage)
		s.load.apis = []*assay{s.api}
		s.load.submit(0, s.load.sizes[0], "") // a repeat, which must make nothing new
		s.load.start(100)
		s.verify()
	})
}

func wantFailure(t *testing.T, command string, storage cli.Storage, reason string) {
	t.Helper()
	if output, ok := run(command, storage); ok || !strings.Contains(output, reason) {
		t.Errorf("want %q, and %s says:\n%s", reason, command, output)
	}
}

func TestRedissMemoryFallsBackAfterALoad(t *testing.T) {
	t.Parallel()
	const limit = 25_000_000
	redis := startRedis(t)
	storage := storageOf(t, redis.url())
	api := startAPI(t, storage, farDeadline).caller()
	api.Deploy(Threshold("size", 3))
	used := func() int {
		match := regexp.MustCompile(`used_memory:(\d+)`).FindStringSubmatch(redis.client.Info(t.Context(), "memory").Val())
		bytes, err := strconv.Atoi(match[1])
		Check(t, err)
		return bytes
	}

	submitted := 0
	for used() < 1.2*limit {
		batch := make([]string, 1000)
		for i := range batch {
			var notes strings.Builder
			for range 60 {
				notes.WriteString(rand.Text())
			}
			batch[i] = Company(submitted+i, `"employees":5,"notes":"`+notes.String()+`"`)
		}
		submitted += len(api.Submit(batch...))
	}
	peak := used()
	startWorker(t, storage)
	redis.awaitEmpty()
	testkit.Eventually(t, "Redis gives the memory back", func() bool { return used() < limit/5 })
	t.Logf("%d evaluations took %d bytes, and %d are left", submitted, peak, used())
}
