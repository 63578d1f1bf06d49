package queue

import (
	"context"
	"time"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/record"
	"github.com/assay-engine/assay/internal/store"
)

// writeEvery keeps slow scripts from holding back the results that a job already has.
const writeEvery = 250 * time.Millisecond

// begin selects algorithms for waiting evaluations, runs those that do not call out, and fans out the rest.
func (q *Queue) begin(ctx context.Context, job *store.Job) error {
	local := &connector{queue: q}
	for left := job.Evaluations; len(left) > 0; {
		count, started := len(left), time.Now()
		if job.Bulk {
			count = q.piece(count)
		}
		unreached, err := q.beginSome(ctx, local, left[:count], job.Bulk)
		if err != nil {
			return err
		}
		if left = append(unreached, left[count:]...); job.Bulk {
			q.Yield(ctx, time.Since(started))
		}
	}
	return nil
}

// beginSome gives back the evaluations that it had no time for.
func (q *Queue) beginSome(
	ctx context.Context, local *connector, ids []record.ID, bulk bool,
) (unreached []record.ID, err error) {
	var started time.Time
	err = q.update(ctx, store.Update{
		IDs: ids, Read: local.read,
		Change: func(evaluation *score.Evaluation, company *score.Company) (bool, error) {
			switch {
			case evaluation.Status != score.Waiting && !local.hasWork(ctx, evaluation):
				return false, nil
			case started.IsZero():
				started = time.Now()
			case time.Since(started) > writeEvery:
				unreached = append(unreached, record.IDOf(evaluation))
				return false, nil
			}
			release, err := q.Catalog.Release(ctx, evaluation.Release)
			if err != nil {
				return false, err
			}
			if evaluation.Status == score.Waiting {
				release.Begin(evaluation, company)
			}
			local.run(ctx, release, evaluation, company)
			return true, nil
		},
		Jobs: func(begun []*score.Evaluation) []store.Job { return jobsFor(begun, bulk) },
	})
	return unreached, err
}
