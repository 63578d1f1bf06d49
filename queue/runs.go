package queue

import (
	"context"
	"errors"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/assay-engine/assay/engine"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/history/links"
	"github.com/assay-engine/assay/internal/record"
	"github.com/assay-engine/assay/internal/source"
	"github.com/assay-engine/assay/internal/store"
)

// Each algorithm has its own allowance in each process, so one that is slow, or whose source hangs, holds up no other.
// It has a second one for bulk work, so that a live run is not kept from the source's line by those waiting in it.
const (
	runsAtOnce = 256
	jobsAtOnce = 2 * runsAtOnce // those that wait for their runs included, since each has one of the pool's workers

	// bytesPerRun is the size of company for which a run counts twice, which bounds the memory of an allowance.
	bytesPerRun = 64 << 10
)

// errCrowded hands a job back for later.
var errCrowded = errors.New("the algorithm has used up its allowance")

type allowance struct{ runs, jobs *semaphore.Weighted }

type slots struct{ byAlgorithm sync.Map }

func (s *slots) of(job *store.Job) allowance {
	type lane struct {
		algorithm string
		bulk      bool
	}
	found, _ := s.byAlgorithm.LoadOrStore(lane{job.Subject, job.Bulk},
		allowance{semaphore.NewWeighted(runsAtOnce), semaphore.NewWeighted(jobsAtOnce)})
	return found.(allowance)
}

type finishedRun struct {
	id  record.ID
	run *score.Run // nil if there was nothing to do, or if err is set
	err error

	due       time.Time
	algorithm *engine.Algorithm
	company   score.CompanyKey
}

// run does one algorithm's runs for some evaluations, side by side, and stores each as it ends.
func (q *Queue) run(ctx context.Context, job *store.Job) error {
	allowance := q.slots.of(job)
	if !allowance.jobs.TryAcquire(1) {
		return errCrowded
	}
	defer allowance.jobs.Release(1)
	forSize := int64(min(job.Bytes/bytesPerRun, runsAtOnce/2))
	if err := allowance.runs.Acquire(ctx, int64(len(job.Evaluations))+forSize); err != nil {
		return err
	}
	defer allowance.runs.Release(forSize)
	started := time.Now()
	records, deadlines, err := q.readOpen(ctx, job.Evaluations)
	if allowance.runs.Release(int64(len(job.Evaluations) - len(records))); job.Bulk {
		// Runs mostly wait, so only their reads and writes are paced, and no result is held back for it.
		q.yieldUnlessLate(ctx, job, time.Since(started))
	}

	ended := make(chan finishedRun, len(records))
	for _, rec := range records {
		go func() {
			defer allowance.runs.Release(1)
			finished := finishedRun{id: rec.ID, due: deadlines[rec.ID]}
			finished.err = q.runOne(ctx, rec, job, &finished)
			ended <- finished
		}()
	}
	for left := len(records); left > 0; {
		runs := []finishedRun{<-ended}
		for len(ended) > 0 {
			runs = append(runs, <-ended)
		}
		left, started = left-len(runs), time.Now()
		q.unbook(context.WithoutCancel(ctx), job, runs)
		if err = errors.Join(err, q.storeRuns(context.WithoutCancel(ctx), runs)); job.Bulk {
			q.charge(writing, time.Since(started))
		}
	}
	return err
}

func (q *Queue) readOpen(ctx context.Context, ids []record.ID) ([]record.Record, map[record.ID]time.Time, error) {
	deadlines, err := q.Store.Deadlines(ctx, ids)
	if err != nil {
		return nil, nil, err
	}
	records, err := q.Store.Records(ctx, ids)
	return records, deadlines, err
}

// errOverdue ends a run whose result could no longer be stored.
var errOverdue = errors.New("the evaluation is past its deadline")

// runOne fills in finished, if there is a run to make.
func (q *Queue) runOne(ctx context.Context, rec record.Record, job *store.Job, finished *finishedRun) error {
	evaluation, company, err := rec.Open()
	if err != nil || evaluation.Status.Finished() {
		return err
	}
	run := evaluation.Run(job.Subject)
	if run == nil || run.Status != score.Waiting {
		return nil
	}
	release, err := q.Catalog.Release(ctx, evaluation.Release)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithDeadlineCause(ctx, finished.due, errOverdue)
	defer cancel()
	ctx = source.WithPlace(ctx, source.Place{
		Until: finished.due, Bulk: job.Bulk, Fresh: evaluation.Cause == score.CauseRecheck, Outdated: q.isOutdated,
	})
	asker := links.AskerOf(rec, evaluation, company)
	err = q.withOutside(ctx, release, *asker, func(ctx context.Context, outside engine.Outside) {
		release.Run(ctx, run, company, evaluation.FixedTime(), outside)
	})
	if errors.Is(err, errOverdue) {
		return nil // the sweep closes it
	}
	if err == nil && run.Status == score.Waiting {
		return db.ErrUnreachable // it has a hit, and waits for the clearings
	}
	finished.run, finished.algorithm, finished.company = run, release.Algorithm(job.Subject), company.Key()
	return err
}

func (q *Queue) storeRuns(ctx context.Context, runs []finishedRun) error {
	var ids []record.ID
	var failure error
	results := map[record.ID]*score.Run{}
	for _, finished := range runs {
		if failure = errors.Join(failure, finished.err); finished.err == nil && finished.run != nil {
			ids, results[finished.id] = append(ids, finished.id), finished.run
		}
	}
	change := func(evaluation *score.Evaluation, company *score.Company) (bool, error) {
		result := results[record.IDOf(evaluation)]
		stored := evaluation.Run(result.Name)
		if stored == nil || stored.Status != score.Waiting {
			return false, nil // timed out, or another worker was first
		}
		release, err := q.Catalog.BareRelease(ctx, evaluation.Release)
		if err != nil {
			return false, err
		}
		*stored = *result
		release.Settle(evaluation, company)
		return true, nil
	}
	return errors.Join(failure, q.update(ctx, store.Update{IDs: ids, Change: change}))
}
