package main

import (
	"flag"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/assay-engine/assay/internal/redisd"
)

var (
	fairBulk  = flag.Int("fair-bulk", 50_000, "companies in each timed bulk load of the measure fair")
	fairBatch = flag.Int("fair-batch", 1000, "companies in each request of those loads")
	fairTime  = flag.Duration("fair-time", 8*time.Second, "how long each of its latencies is sampled")
)

// fair is how bulk work and live traffic share a site, in one process and with a worker apart.
func (b *bench) fair() {
	b.with(b.startAssay(), func(s *server) { b.share("one process", s) })

	redis := must(redisd.Start(ctx, must(os.MkdirTemp(b.dir, "")), slog.New(slog.DiscardHandler)))
	defer func() { check(redis.Stop()) }()
	stores := []string{"--redis", redis.URL(), "--database", "sqlite:" + filepath.Join(b.dir, "fair.db")}
	api := b.start("/readyz", func(address, _ string) *exec.Cmd {
		return exec.Command(b.assay, append([]string{"serve", "--no-workers", "--listen", address}, stores...)...)
	})
	b.with(api, func(s *server) {
		worker := exec.Command(b.assay, append([]string{"worker"}, stores...)...)
		check(worker.Start())
		defer func() {
			check(worker.Process.Signal(syscall.SIGTERM))
			_ = worker.Wait()
		}()
		s.setUpWorkload()
		b.share("a separate worker", s)
	})
}

func (b *bench) share(layout string, s *server) {
	var batches [][]byte
	for some := range slices.Chunk(slices.Collect(b.distinct(0, *fairBulk)), *fairBatch) {
		batches = append(batches, listOf(some...))
	}
	bulkRate := func() float64 {
		return float64(*fairBulk) / timed(func() { s.load(slices.Values(batches)); s.drain() }).Seconds()
	}
	// Alone before and after, since filing slows as the database grows.
	before, beside := bulkRate(), 0.0
	b.liveDuring(s, 1, func() { beside = bulkRate() })
	time.Sleep(min(*fairTime, 5*time.Second)) // until the traffic is forgotten
	alone := (before + bulkRate()) / 2
	report(layout+": bulk alone", "%.0f/s", alone)
	report("  beside one live submission a second", "%.0f/s: %.0f%% less (goal: under 20%%)",
		beside, 100*(1-beside/alone))

	for _, perSecond := range []int{5, 50, 1000} {
		quiet := b.liveDuring(s, perSecond, func() { time.Sleep(*fairTime) })
		loaded := 0
		var took time.Duration
		busy := b.liveDuring(s, perSecond, func() {
			for some := batches[:min(len(batches), max(1, 5000 / *fairBatch))]; took < *fairTime; {
				took += timed(func() { s.load(slices.Values(some)); s.drain() })
				loaded += len(some) * min(*fairBatch, *fairBulk)
			}
		})
		report(fmt.Sprintf("  p99 of %d live a second", perSecond),
			"%s, and %s beside %.0f/s of bulk: %.1f× (goal: 3×; %d samples)",
			milliseconds(p99(quiet)), milliseconds(p99(busy)), float64(loaded)/took.Seconds(),
			ratio(p99(busy), p99(quiet)), len(busy))
	}
}

// liveDuring sends single companies with ?wait at random moments, whether or not the earlier ones have been answered.
func (b *bench) liveDuring(s *server, perSecond int, work func()) (latencies []time.Duration) {
	var ended atomic.Bool
	var mu sync.Mutex
	var sending sync.WaitGroup
	sending.Go(func() {
		for i, next := 0, time.Now(); !ended.Load(); i++ {
			sending.Go(func() {
				took := timed(func() { s.call("POST /score_evaluations?wait=5s", listOf(b.companies[i%workloadCount]), nil) })
				mu.Lock()
				defer mu.Unlock()
				latencies = append(latencies, took)
			})
			next = next.Add(time.Duration((0.5 + rand.Float64()) * float64(time.Second) / float64(perSecond)))
			time.Sleep(time.Until(next))
		}
	})
	work()
	ended.Store(true)
	sending.Wait()
	return latencies
}

func p99(latencies []time.Duration) time.Duration {
	return slices.Sorted(slices.Values(latencies))[len(latencies)*99/100]
}
