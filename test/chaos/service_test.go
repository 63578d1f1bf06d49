//go:build linux

package chaos

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/assay-engine/assay/cli"
	"github.com/assay-engine/assay/internal/record"
	"github.com/assay-engine/assay/test/testkit"
)

// service is an API and a worker under load, whose database a test is about to harm.
type service struct {
	t           *testing.T
	redis       *node
	storage     cli.Storage
	api, worker *assay
	load        *load
	feed        feed

	gate    sync.RWMutex // holds back the source's answers
	waiting atomic.Int64 // at the gate
}

func startService(t *testing.T, database string) *service {
	s := &service{t: t, redis: startRedis(t)}
	s.storage = cli.Storage{Redis: s.redis.url(), Database: database}
	s.api, s.worker = startAPI(t, s.storage), startWorker(t, s.storage)
	deploy(s.api.caller(), func(w http.ResponseWriter, r *http.Request) {
		s.waiting.Add(1)
		s.gate.RLock()
		defer s.gate.RUnlock()
		s.waiting.Add(-1)
		parity(w, r)
	})
	s.load = startLoad(t, 100, s.api)
	s.goOn()
	return s
}

// goOn returns once clients are being served.
func (s *service) goOn() {
	s.t.Helper()
	s.load.awaitMore(130)
	s.feed.read(s.load)
}

// suffer brings on a fault of the database while work is under way. New work must be refused for that reason,
// and the accepted work must finish and stay in Redis.
func (s *service) suffer(reason string, fault func()) {
	s.t.Helper()
	func() {
		s.gate.Lock()
		defer s.gate.Unlock()
		testkit.Eventually(s.t, "a run waits for its source", func() bool { return s.waiting.Load() > 0 })
		fault()
	}()
	awaitReadiness(s.api.caller(), reason)
	wantRefusal(s.api.caller(), reason, "POST /score_evaluations", "POST /score_evaluations?wait=1m")
	testkit.Eventually(s.t, "accepted work finishes", func() bool { return s.redis.open() == 0 })
	if s.redis.unfiled() == 0 {
		s.t.Error("Redis has dropped what the database cannot have safe")
	}
}

func (s *service) wantDoctor(healthy bool, texts ...string) {
	s.t.Helper()
	wantDoctor(s.t, s.storage, healthy, texts...)
}

func (s *service) verify() {
	s.t.Helper()
	s.goOn()
	s.load.verify(&s.feed)
	s.redis.awaitEmpty()
}

func wantDoctor(t *testing.T, storage cli.Storage, healthy bool, texts ...string) {
	t.Helper()
	report, content := doctor(storage)
	for _, text := range texts {
		if content != healthy || !strings.Contains(report, text) {
			t.Errorf("want %q, and the doctor says:\n%s", text, report)
		}
	}
}

// These ask Redis itself, since the API answers nothing while the database is down.

func (n *node) open() int64    { return n.sum("ZCARD", "open_ids") }
func (n *node) unfiled() int64 { return n.sum("XLEN", "unfiled") }

func (n *node) awaitEmpty() {
	n.t.Helper()
	testkit.Eventually(n.t, "Redis hands over all", func() bool { return n.sum("HLEN", "records")+n.unfiled() == 0 })
}

func (n *node) sum(command, key string) (total int64) {
	n.t.Helper()
	for shard := range record.Shards {
		count, err := n.client.Do(n.t.Context(), command, fmt.Sprintf("assay:{%d}:%s", shard, key)).Int64()
		if err != nil {
			n.t.Fatal(err)
		}
		total += count
	}
	return total
}
