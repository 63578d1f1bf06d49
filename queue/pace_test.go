package queue

import (
	"context"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/assay-engine/assay/internal/record"
	"github.com/assay-engine/assay/internal/store"
	"github.com/assay-engine/assay/test/testkit"
)

func TestBulkWorkGivesWayInStepWithLiveTraffic(t *testing.T) {
	// The part of two processors that two loops of pure work get, on a clock that moves only by sleeping.
	for _, c := range []struct {
		perSecond   int64
		kind        workKind
		least, most float64
	}{
		{0, writing, 1, 1}, {1, writing, 0.9, 1}, {5, writing, 0.2, 0.35}, {5000, writing, 0.09, 0.11},
		{0, computing, 1, 1}, {100, computing, 0.79, 0.81}, {50_000, computing, 0.19, 0.22},
	} {
		synctest.Test(t, func(t *testing.T) {
			const length, piece = time.Minute, 2 * time.Millisecond
			p := &pace{processors: 2}
			ctx, cancel := context.WithTimeout(t.Context(), length)
			defer cancel()
			var pieces atomic.Int64
			var loops sync.WaitGroup
			for range 2 {
				loops.Go(func() {
					for time.Sleep(piece); ctx.Err() == nil; time.Sleep(piece) {
						pieces.Add(1)
						p.yield(ctx, c.kind, piece)
					}
				})
			}
			for ; ctx.Err() == nil; time.Sleep(time.Second) {
				p.count(c.perSecond)
			}
			loops.Wait()
			if share := float64(pieces.Load()) / float64(2*length/piece); share < c.least-0.001 || share > c.most {
				t.Errorf("%+v: got %.3f", c, share)
			}
			if time.Sleep(15 * time.Second); p.piece(128) != 128 || p.charge(writing, time.Second) != 0 {
				t.Errorf("%+v: work is still paced when the traffic has ended", c)
			}
		})
	}
}

func TestScansLeaveAProcessorToLiveTrafficAndTakeTurns(t *testing.T) {
	for _, c := range []struct{ processors, perSecond, want int }{{4, 0, 5}, {4, 100, 3}, {2, 100, 1}, {1, 100, 1}} {
		synctest.Test(t, func(t *testing.T) {
			q := &Queue{pace: newPace(nil)}
			q.processors = float64(c.processors)
			q.count(int64(c.perSecond))
			var scans sync.WaitGroup
			var most int
			var batches [2]int
			for i := range batches {
				next := func() ([]record.Record, bool, error) { return make([]record.Record, 1), true, nil }
				scans.Go(func() {
					found, _ := ScanFrom(t.Context(), q, next, func(context.Context, record.Record, *int) error {
						time.Sleep(time.Millisecond)
						q.mu.Lock()
						defer q.mu.Unlock()
						most = max(most, q.taken)
						return nil
					})
					batches[i] = len(found)
				})
			}
			scans.Wait()
			if most != c.want || q.taken != 0 || min(batches[0], batches[1]) < max(batches[0], batches[1])/2 {
				t.Errorf("%+v: %d were taken at once, %d still are, and the scans had %v batches", c, most, q.taken, batches)
			}
		})
	}
}

func TestWorkThatIsLateDoesNotRest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q := &Queue{pace: &pace{processors: 2}}
		q.Timeout = 10 * time.Minute
		job := &store.Job{Evaluations: []record.ID{record.NewID(0)}}
		rest := func() time.Duration {
			began := time.Now()
			q.count(1000)
			q.yieldUnlessLate(t.Context(), job, 10*time.Millisecond)
			return time.Since(began)
		}
		if rest() == 0 {
			t.Error("new work does not give way")
		}
		if time.Sleep(2 * time.Minute); rest() != 0 {
			t.Error("work that has waited two minutes still gives way")
		}
	})
}

func TestAWorkerHearsOfTheLiveTrafficOfAnotherProcess(t *testing.T) {
	t.Parallel()
	options, err := redis.ParseURL(testkit.Redis(t))
	if err != nil {
		t.Fatal(err)
	}
	client := redis.NewClient(options)
	defer client.Close()
	api, worker := newPace(client), newPace(client)
	go worker.hearTraffic(t.Context())
	testkit.Eventually(t, "the worker listens", func() bool {
		return client.PubSubNumSub(t.Context(), store.TrafficChannel).Val()[store.TrafficChannel] == 1
	})
	if worker.piece(128) != 128 {
		t.Error("it is paced with no traffic")
	}
	testkit.Eventually(t, "the worker is paced", func() bool {
		api.beginLive()
		api.endLive()
		return worker.piece(128) < 128
	})
}
