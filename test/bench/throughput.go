package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"github.com/assay-engine/assay/engine/score"
)

func (b *bench) with(s *server, use func(*server)) {
	defer s.stop()
	use(s)
}

// rounds is how often a peer and Assay take turns, because a shared machine's speed drifts from one measure to the next.
const rounds = 5

// against gives the median rate, and the median and the range of its ratios to the peer's in the same round.
func against(peer string, theirs, ours []float64) string {
	var ratios []float64
	for i := range ours {
		ratios = append(ratios, ours[i]/theirs[i])
	}
	return fmt.Sprintf("%.0f/s: %.2f× %s's rate (%.2f to %.2f)", medianOf(ours), medianOf(ratios), peer,
		slices.Min(ratios), slices.Max(ratios))
}

func (b *bench) wrkOPA(s *server) traffic {
	return b.wrk(s, 64, loadTime, "/v1/data/trust/result", `{"input":`, "}")
}

func (b *bench) overHTTP() {
	const loaded = 100_000
	batches := slices.Collect(b.batches(loaded))
	var opa, waiting, batched, single [rounds]float64
	var opaP99, waitingP99 [rounds]time.Duration
	for i := range rounds {
		b.with(b.startOPA(), func(s *server) {
			traffic := b.wrkOPA(s)
			opa[i], opaP99[i] = traffic.rate, traffic.p99
		})
		b.with(b.startAssay(), func(s *server) {
			traffic := b.wrkWaiting(s, 64, loadTime)
			waiting[i], waitingP99[i] = traffic.rate, traffic.p99
		})
		b.with(b.startAssay(), func(s *server) {
			batched[i] = loaded / timed(func() { s.load(slices.Values(batches)); s.drain() }).Seconds()
		})
		b.with(b.startAssay(), func(s *server) {
			requests := b.wrk(s, 64, loadTime, "/score_evaluations", "[", "]").requests
			single[i] = float64(requests) / (loadTime + timed(s.drain)).Seconds()
		})
	}
	theirs, ours := medianOf(opaP99[:]), medianOf(waitingP99[:])
	report("OPA with its decision log", "%.0f/s, p99 %s", medianOf(opa[:]), milliseconds(theirs))
	report("?wait, 64 connections", "%s, p99 %s: %.2f× its p99", against("OPA", opa[:], waiting[:]), milliseconds(ours),
		ratio(ours, theirs))
	report("queued in batches of 1,000", "%s", against("OPA", opa[:], batched[:]))
	report("queued one company a request", "%s", against("OPA", opa[:], single[:]))
}

func (b *bench) idle() {
	b.with(b.startAssay(), func(s *server) {
		// Workers poll for a second after each task and then wait idle, so these are two ways of finding one.
		for gap, times := range map[time.Duration]int{30 * time.Millisecond: 200, 1200 * time.Millisecond: 25} {
			latency := median(times, func(i int) time.Duration {
				time.Sleep(gap)
				return timed(func() { s.scoreQueued(b.companies[i]) })
			})
			report(fmt.Sprintf("one queued company each %s, until finished", gap), "median %s", milliseconds(latency))
		}

		time.Sleep(2 * time.Second)
		assay, redis := s.process.Process.Pid, int(s.redisInfo("process_id"))
		before := cpuTime(assay) + cpuTime(redis)
		time.Sleep(loadTime)
		report("idle CPU of Assay and Redis", "%.1f%% of one core", 100*ratio(cpuTime(assay)+cpuTime(redis)-before, loadTime))
	})
}

func (s *server) scoreQueued(company []byte) {
	var accepted []score.Evaluation
	s.call("POST /score_evaluations", listOf(company), &accepted)
	until(time.Millisecond, func() bool {
		s.call("GET /score_evaluations/"+accepted[0].ID, nil, &accepted[0])
		return accepted[0].Status.Finished()
	})
}

func (b *bench) onAFile() {
	const count = 100_000
	file := b.writeFile(count)
	rate := func(command *exec.Cmd) float64 {
		results := must(os.Create(filepath.Join(b.dir, "results.jsonl")))
		defer results.Close()
		command.Stdout = results
		return count / timed(func() { check(command.Run()) }).Seconds()
	}
	var zen, assay [rounds]float64
	for i := range rounds {
		zen[i], assay[i] = rate(b.zenCommand(file)), rate(b.scoreCommand(file))
	}
	report("GoRules ZEN", "%.0f/s", medianOf(zen[:]))
	report("assay score", "%s", against("ZEN", zen[:], assay[:]))

	million := b.scoreCommand(b.writeFile(1_000_000))
	check(million.Start())
	peak, ended := 0, make(chan error)
	go func() { ended <- million.Wait() }()
	for {
		select {
		case err := <-ended:
			check(err)
			report("assay score on a million companies", "at most %d MB", peak)
			return
		case <-time.After(100 * time.Millisecond):
			peak = max(peak, peakMegabytes(million.Process.Pid))
		}
	}
}
