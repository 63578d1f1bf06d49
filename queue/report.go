package queue

import (
	"context"
	"crypto/rand"
	"os"
	"runtime"
	"runtime/metrics"
	"strings"
	"sync"
	"time"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/pause"
	"github.com/assay-engine/assay/internal/store"
)

const reportInterval = time.Second

// reporter sends this process's counts and heartbeat to Redis.
type reporter struct {
	mu      sync.Mutex
	process store.Process // as last sent
	count   int
	unsent  *store.Report // kept as it is until Redis confirms it, since it may have arrived
}

// Announce lists this process among the live ones, and keeps the shared statistics current until leave is called.
func (q *Queue) Announce(api, worker bool) (leave func()) {
	host, _ := os.Hostname()
	q.reporter.mu.Lock()
	defer q.reporter.mu.Unlock()
	q.reporter.process = store.Process{
		ID: strings.ToLower(rand.Text()[:12]), Host: host, PID: os.Getpid(), API: api, Worker: worker, StartedAt: score.Now(),
	}
	ctx, stop := context.WithCancel(context.Background())
	var reporting sync.WaitGroup
	reporting.Go(func() {
		for ; ctx.Err() == nil; _ = pause.For(ctx, reportInterval) {
			_ = q.Report(context.Background()) // the store's watch logs an outage, and the counts are kept
		}
		_ = q.report(context.Background(), true)
	})
	reporting.Go(func() { q.hearTraffic(ctx) })
	id := q.reporter.process.ID
	reporting.Go(func() { q.keepListsReady(ctx, id, worker) })
	return func() {
		stop()
		reporting.Wait()
	}
}

// Report sends at once what this process has counted, for a reader who must see it.
// An idle process sends only a heartbeat, when one is due.
func (q *Queue) Report(ctx context.Context) error { return q.report(ctx, false) }

func (q *Queue) report(ctx context.Context, last bool) error {
	r := &q.reporter
	r.mu.Lock()
	defer r.mu.Unlock()
	if err := q.sendReport(ctx); err != nil {
		return err
	}
	report := q.counts.take()
	if report.Totals.Finished == 0 && !last && time.Since(r.process.SeenAt) < store.Heartbeat {
		return nil
	}
	r.count++
	q.describe(&r.process)
	report.Process, report.Number, report.Last = r.process, r.count, last
	r.unsent = report
	return q.sendReport(ctx)
}

func (q *Queue) sendReport(ctx context.Context) (err error) {
	report := q.reporter.unsent
	if report == nil {
		return nil
	}
	if report.Backlog, err = q.Store.Backlog(ctx); err != nil {
		return err
	}
	if err = q.Store.Report(ctx, report); err == nil {
		q.reporter.unsent = nil
	}
	return err
}

func (q *Queue) describe(process *store.Process) {
	heap := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(heap)
	process.SeenAt, process.Goroutines, process.HeapBytes = score.Now(), runtime.NumGoroutine(), heap[0].Value.Uint64()
	process.Sources, process.Restrained = q.Sources.Health(), q.Catalog.Current().Restrained()
}
