package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/assay-engine/assay/engine/score"
)

func (b *bench) with(s *server, use func(*server)) {
	defer s.stop()
	use(s)
}

func (b *bench) overHTTP() {
	var opa traffic
	b.with(b.startOPA(), func(s *server) {
		opa = b.wrk(s, 64, "/v1/data/trust/result", `{"input":`, "}")
		report("OPA with its decision log", "%s", opa)
	})
	b.with(b.startAssay(), func(s *server) {
		waiting := b.wrkWaiting(s, 64)
		report("?wait, 64 connections", "%s: %.1f× OPA's rate, %.2f× its p99", waiting, waiting.rate/opa.rate, ratio(waiting.p99, opa.p99))
	})
	b.with(b.startAssay(), func(s *server) {
		const count = 200_000
		empty := s.redisInfo("used_memory")
		rate := count / timed(func() { s.load(b.distinct(0, count)); s.drain() }).Seconds()
		report("queued in batches of 1,000", "%.0f/s: %.1f× OPA's rate", rate, rate/opa.rate)
		s.settle()
		report("Redis memory for an evaluation", "%.0f bytes", (s.redisInfo("used_memory")-empty)/count)
	})
	b.with(b.startAssay(), func(s *server) {
		requests := b.wrk(s, 64, "/score_evaluations", "[", "]").requests
		rate := float64(requests) / (loadTime + timed(s.drain)).Seconds()
		report("queued one company a request", "%.0f/s: %.1f× OPA's rate", rate, rate/opa.rate)
	})
}

func (b *bench) idle() {
	b.with(b.startAssay(), func(s *server) {
		latency := median(200, func(i int) time.Duration {
			time.Sleep(30 * time.Millisecond)
			return timed(func() {
				var accepted []score.Evaluation
				s.call("POST /score_evaluations", listOf(b.companies[i]), &accepted)
				until(time.Millisecond, func() bool {
					s.call("GET /score_evaluations/"+accepted[0].ID, nil, &accepted[0])
					return accepted[0].Status.Finished()
				})
			})
		})
		report("one queued company, from submit to finished", "median %s", milliseconds(latency))

		assay, redis := s.process.Process.Pid, int(s.redisInfo("process_id"))
		before := cpuTime(assay) + cpuTime(redis)
		time.Sleep(loadTime)
		report("idle CPU of Assay and Redis", "%.1f%% of one core", 100*ratio(cpuTime(assay)+cpuTime(redis)-before, loadTime))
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
	zen, assay := rate(b.zenCommand(file)), rate(b.scoreCommand(file))
	report("GoRules ZEN", "%.0f/s", zen)
	report("assay score", "%.0f/s: %.1f× ZEN's rate", assay, assay/zen)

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
