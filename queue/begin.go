package queue

import (
	"context"
	"time"

	"github.com/assay-engine/assay/engine"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/store"
)

// writeEvery keeps slow scripts from holding back the results that a job already has.
const writeEvery = 250 * time.Millisecond

// begin selects algorithms for waiting evaluations, runs those that do not call out, and fans out the rest.
func (q *Queue) begin(ctx context.Context, job *store.Job) error {
	for left := job.Evaluations; len(left) > 0; {
		ids, started := left, time.Time{}
		left = nil
		err := q.update(ctx, store.Update{
			IDs: ids,
			Change: func(evaluation *score.Evaluation) (bool, error) {
				switch {
				case evaluation.Status != score.Waiting:
					return false, nil
				case started.IsZero():
					started = time.Now()
				case time.Since(started) > writeEvery:
					left = append(left, store.IDOf(evaluation))
					return false, nil
				}
				release, company, err := q.load(ctx, evaluation)
				if err == nil {
					release.Begin(evaluation, company)
				}
				return true, err
			},
			Jobs: func(begun []*score.Evaluation) []store.Job { return jobsFor(begun, job.Queue) },
		})
		if err != nil {
			return err
		}
		if job.Queue == bulkQueue && !started.IsZero() {
			q.Yield(ctx, time.Since(started))
		}
	}
	return nil
}

// load gives an evaluation's company and the release that it was accepted under.
func (q *Queue) load(ctx context.Context, evaluation *score.Evaluation) (*engine.Release, *score.Company, error) {
	release, err := q.Catalog.Release(ctx, evaluation.Release)
	if err != nil {
		return nil, nil, err
	}
	company, err := engine.CompanyOf(evaluation)
	return release, company, err
}
