package queue

import (
	"context"
	"time"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/record"
	"github.com/assay-engine/assay/internal/store"
)

// A job writes the results that it has at least this often, so that slow scripts do not hold them back,
// and large answers, such as the links of a ring, do not pile up in memory.
const (
	writeEvery      = 250 * time.Millisecond
	answersPerWrite = 1 << 20 // bytes
)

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
			q.yieldUnlessLate(ctx, job, time.Since(started))
		}
	}
	return nil
}

// yieldUnlessLate keeps a backlog that was accepted in a quiet hour from timing out when live traffic begins.
// Late work still uses up the allowance, and so holds back new bulk submissions.
func (q *Queue) yieldUnlessLate(ctx context.Context, job *store.Job, worked time.Duration) {
	if time.Since(job.Evaluations[0].Time()) < q.Timeout/10 {
		q.Yield(ctx, worked)
	} else {
		q.charge(writing, worked)
	}
}

// beginSome gives back the evaluations that it had no time or room for.
func (q *Queue) beginSome(
	ctx context.Context, local *connector, ids []record.ID, bulk bool,
) (unreached []record.ID, err error) {
	var started time.Time
	answers := 0
	err = q.update(ctx, store.Update{
		IDs: ids, Read: local.read,
		Change: func(evaluation *score.Evaluation, company *score.Company) (bool, error) {
			switch {
			case evaluation.Status != score.Waiting && !local.hasWork(ctx, evaluation):
				return false, nil
			case started.IsZero():
				started = time.Now()
			case time.Since(started) > writeEvery || answers > answersPerWrite:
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
			answers += answerBytes(evaluation)
			return true, nil
		},
		Jobs: func(begun []*score.Evaluation) []store.Job { return jobsFor(begun, bulk) },
	})
	return unreached, err
}

func answerBytes(evaluation *score.Evaluation) (bytes int) {
	for i := range evaluation.Runs {
		for _, call := range evaluation.Runs[i].Calls {
			bytes += len(call.Answer)
		}
	}
	return bytes
}
