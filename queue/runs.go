package queue

import (
	"context"
	"errors"
	"sync"

	"golang.org/x/sync/semaphore"

	"github.com/assay-engine/assay/engine"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/record"
	"github.com/assay-engine/assay/internal/store"
)

// Each algorithm has its own allowance in each process, so one that is slow, or whose source hangs, holds up no other.
const (
	runsAtOnce = 256
	jobsAtOnce = 2 * runsAtOnce // those that wait for their runs included, since each has one of the pool's workers
)

// errCrowded hands a job back for later.
var errCrowded = errors.New("the algorithm has used up its allowance")

type allowance struct{ runs, jobs *semaphore.Weighted }

type slots struct{ byAlgorithm sync.Map }

func (s *slots) of(algorithm string) allowance {
	found, _ := s.byAlgorithm.LoadOrStore(algorithm,
		allowance{semaphore.NewWeighted(runsAtOnce), semaphore.NewWeighted(jobsAtOnce)})
	return found.(allowance)
}

type finishedRun struct {
	id  record.ID
	run *score.Run // nil if there was nothing to do, or if err is set
	err error
}

// run does one algorithm's runs for some evaluations, side by side, and stores each as it ends.
func (q *Queue) run(ctx context.Context, job *store.Job) error {
	allowance := q.slots.of(job.Subject)
	if !allowance.jobs.TryAcquire(1) {
		return errCrowded
	}
	defer allowance.jobs.Release(1)
	if err := allowance.runs.Acquire(ctx, int64(len(job.Evaluations))); err != nil {
		return err
	}
	records, err := q.Store.Records(ctx, job.Evaluations)
	allowance.runs.Release(int64(len(job.Evaluations) - len(records)))

	ended := make(chan finishedRun, len(records))
	for _, rec := range records {
		go func() {
			defer allowance.runs.Release(1)
			run, err := q.runOne(ctx, rec, job.Subject)
			ended <- finishedRun{rec.ID, run, err}
		}()
	}
	for left := len(records); left > 0; {
		runs := []finishedRun{<-ended}
		for len(ended) > 0 {
			runs = append(runs, <-ended)
		}
		left -= len(runs)
		err = errors.Join(err, q.storeRuns(context.WithoutCancel(ctx), runs))
	}
	return err
}

func (q *Queue) runOne(ctx context.Context, rec record.Record, algorithm string) (*score.Run, error) {
	evaluation, company, err := rec.Open()
	if err != nil || evaluation.Status.Finished() {
		return nil, err
	}
	run := evaluation.Run(algorithm)
	if run == nil || run.Status != score.Waiting {
		return nil, nil
	}
	release, err := q.Catalog.Release(ctx, evaluation.Release)
	if err != nil {
		return nil, err
	}
	return run, q.WithOutside(ctx, func(ctx context.Context, outside engine.Outside) {
		release.Run(ctx, run, company, evaluation.FixedTime(), outside)
	})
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
	return errors.Join(
		failure,
		q.update(ctx, store.Update{IDs: ids, Change: func(evaluation *score.Evaluation, company *score.Company) (bool, error) {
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
		}}))
}
