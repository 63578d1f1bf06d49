package main

import (
	"cmp"
	"flag"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"syscall"
	"time"

	"github.com/assay-engine/assay/admin/privacy"
	"github.com/assay-engine/assay/engine"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/history"
	"github.com/assay-engine/assay/internal/record"
	"github.com/assay-engine/assay/internal/store"
)

var (
	storedCount = flag.Int("stored", 10_000_000, "how many evaluations the large database of the measure stored has")
	storedDir   = flag.String("stored-dir", "", "a folder in which to keep that database for the next run")
)

// fill adds distinct companies to a stopped server's database, through the filer's own code. Through the API
// it would take three times as long. It reports the CPU time that the filer took for the last tenth.
func (b *bench) fill(dataDir string, count int) {
	const batchSize = 2000
	debug.SetGCPercent(400) // as the server's heap floor has it
	database := must(db.Open(ctx, "sqlite:"+filepath.Join(dataDir, "database", "assay.db")))
	defer database.Close()
	release := engine.NewRelease(must(engine.CompileDir(os.DirFS(workload+"/algorithms"))), nil)
	release.Number = len(release.Algorithms) // each activation made one
	batches := make(chan *store.Batch, 2)
	go func() {
		defer close(batches)
		_, cursor, err := history.Position(ctx, database)
		check(err)
		for from := must(history.CountFiled(ctx, database)); from < count; from += batchSize {
			batch, shard := new(store.Batch), record.Shard(from/batchSize%record.Shards)
			for text := range b.distinct(from, min(from+batchSize, count)) {
				id, company := record.NewID(shard), must(score.ParseSubmission(text))
				whole := record.Summary{Evaluation: release.Evaluate(ctx, company, id.Time(), nil), Subject: &company.Subject}
				cursor[shard] = store.StreamID{Time: uint64(id.Time().UnixMilli()), Sequence: uint64(len(batch.Events))}
				batch.Events = append(batch.Events, store.Event{Record: record.New(id, whole), At: cursor[shard]})
			}
			batch.Next = cursor
			batches <- batch
		}
	}()

	runtime.LockOSThread() // whose CPU time is then the filer's
	defer runtime.UnlockOSThread()
	var took time.Duration
	filed, timed := 0, 0
	for batch := range batches {
		before := threadTime()
		check(database.Write(ctx, func(tx *db.Tx) error { return history.File(ctx, tx, batch) }))
		if filed += len(batch.Events); filed > count*9/10 {
			took, timed = took+threadTime()-before, timed+len(batch.Events)
		}
	}
	// None has a decision. A server would have passed them as they came, and must not do so while it is timed.
	check(database.Write(ctx, func(tx *db.Tx) error {
		return tx.Exec("UPDATE case_feed SET cursor = (SELECT cursor FROM deployment)")
	}))
	if timed > 0 {
		report(fmt.Sprintf("the filer's CPU for an evaluation, at %d", count), "%.0f µs", took.Seconds()*1e6/float64(timed))
	}
	size := must(db.One[int](ctx, database, "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"))
	report(fmt.Sprintf("disk for an evaluation, at %d", count), "%d bytes", size/must(history.CountFiled(ctx, database)))
}

func threadTime() time.Duration {
	const thisThread = 1
	var usage syscall.Rusage
	check(syscall.Getrusage(thisThread, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// startFilled is a server with the workload's algorithms, and so many distinct companies stored.
func (b *bench) startFilled(dataDir string, count int) *server {
	if _, err := os.Stat(dataDir); err != nil {
		b.with(b.startOn(b.assay, dataDir), (*server).deployWorkload)
	}
	b.fill(dataDir, count)
	return b.startOn(b.assay, dataDir)
}

// stored keeps two servers, and asks them in turn, so that both meet the same disk and the same noise.
// Each request is for another company, chosen evenly from all that are stored.
func (b *bench) stored() {
	const few, requests = 10_000, 500
	largeDir := cmp.Or(*storedDir, filepath.Join(b.dir, "large"))
	small, large := b.startFilled(filepath.Join(b.dir, "small"), few), b.startFilled(largeDir, *storedCount)
	defer small.stop()
	defer large.stop()

	kinds := []string{
		"a company", "an evaluation", "a company's evaluations", "a list of 50", "a search by name",
		"the worst ten of a country", "?wait",
	}
	took := map[*server][][]time.Duration{
		small: make([][]time.Duration, len(kinds)), large: make([][]time.Duration, len(kinds)),
	}
	for i := range requests {
		for s, count := range map[*server]int{small: few, large: *storedCount} {
			place := (i*count/requests + i) % count
			for kind, duration := range s.timeReads(slices.Collect(b.distinct(place, place+1))[0]) {
				took[s][kind] = append(took[s][kind], duration)
			}
		}
	}
	for kind, name := range kinds {
		ours, theirs := medianOf(took[large][kind]), medianOf(took[small][kind])
		report(name, "%s with %d stored: %.2f× that with 10,000", milliseconds(ours), *storedCount, ratio(ours, theirs))
	}
	traffic := b.wrkWaiting(large, 64, loadTime)
	report("?wait, 64 connections", "%s, and the filer %.2f s behind", traffic, timed(large.awaitFiler).Seconds())
	report("peak memory of the server", "%d MB", peakMegabytes(large.process.Process.Pid))
}

func (s *server) timeReads(text []byte) (took []time.Duration) {
	company := must(score.ParseSubmission(text))
	var current history.CompanyScore
	var found db.Page[history.CompanyScore]
	call := func(line string, body []byte, out any) {
		took = append(took, timed(func() { s.call(line, body, out) }))
	}
	call("GET /companies/"+string(company.Key()), nil, &current)
	call("GET /score_evaluations/"+current.Evaluation.String(), nil, nil)
	call("GET /companies/"+string(company.Key())+"/evaluations", nil, nil)
	call("GET /score_evaluations?cursor="+current.Evaluation.String(), nil, nil)
	call("GET /companies?name="+url.QueryEscape(company.Name), nil, &found)
	call("GET /companies?order=trust_score&limit=10&country="+company.Country, nil, nil)
	call("POST /score_evaluations?wait=5s", listOf(text), nil)
	if len(found.Items) == 0 || found.Items[0].Key != company.Key() {
		panic("a search did not find " + company.Name)
	}
	s.awaitFiler() // or the next read would do its work
	return took
}

// awaitFiler returns once the database has all that has finished, as any list waits for that.
func (s *server) awaitFiler() { s.call("GET /score_evaluations?limit=1", nil, nil) }

// million is what a load through the API leaves, and the work that goes through all of it.
func (b *bench) million() {
	const count = 1_000_000
	b.with(b.startEmpty(), func(s *server) {
		s.deployWorkload()
		took := timed(func() { s.load(b.batches(count)); s.drain() })
		report("a million distinct companies, queued and filed", "%.0f/s", count/took.Seconds())
		time.Sleep(2 * time.Second) // for Redis to drop the last batch, and for the backtest not to yield to the load
		report("Redis memory afterwards", "%.1f MB", s.redisInfo("used_memory")/(1<<20))

		var result backtest
		took = timed(func() { result = s.backtest() })
		report("backtest", "%d examined, %d flipped, %.0f/s", result.Examined, result.Flipped,
			float64(result.Examined)/took.Seconds())
		report("assay replay --all", "%.0f/s", count/b.timeReplay(s).Seconds())
		s.timeErasure(must(score.ParseSubmission(slices.Collect(b.distinct(count/2, count/2+1))[0])).Documents()[0])
		report("peak memory of the server", "%d MB", peakMegabytes(s.process.Process.Pid))
	})
}

func (b *bench) timeReplay(s *server) time.Duration {
	replay := withEnv(exec.Command(b.assay, "replay", "--all"), "ASSAY_SERVER="+s.URL, "ASSAY_KEY="+s.Key)
	return timed(func() { output(replay) })
}

func (s *server) timeErasure(document string) {
	var erasure privacy.Erasure
	s.call("POST /admin/erasures", fmt.Appendf(nil, `{"document":%q}`, document), &erasure)
	until(100*time.Millisecond, func() bool {
		s.call("GET /admin/erasures/"+erasure.ID, nil, &erasure)
		return erasure.Status.Finished()
	})
	if erasure.Erased == 0 {
		panic("the erasure found nobody")
	}
	report("erasing a person", "%s by the index; %.1f s with the free text and the files",
		milliseconds(erasure.IndexedAt.Sub(erasure.CreatedAt)), erasure.FinishedAt.Sub(erasure.CreatedAt).Seconds())
}
