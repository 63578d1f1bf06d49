package queue

import (
	"context"
	"time"

	"github.com/assay-engine/assay/engine"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/fault"
	"github.com/assay-engine/assay/internal/record"
	"github.com/assay-engine/assay/internal/store"
)

// Retry submits an evaluation's company again, as of the same time and under the same policy, and keeps
// the runs that concluded.
func (q *Queue) Retry(
	ctx context.Context, id, by string, idempotency *store.Idempotency, wait time.Duration,
) (*Receipt, error) {
	stored, err := q.History.Record(ctx, id)
	if err != nil {
		return nil, err
	}
	old, err := stored.Evaluation()
	if err != nil {
		return nil, err
	}
	company, err := engine.CompanyOf(old)
	switch {
	case err != nil:
		return nil, err
	case !old.Status.Finished():
		return nil, fault.Conflict.Errorf("the evaluation has not finished yet")
	case old.Complete && old.Status == score.Processed && old.PolicyError == nil:
		return nil, fault.Conflict.Errorf(
			"every run concluded, so there is nothing to retry: submit the company to score it anew",
		)
	}
	if err := q.checkNotRechecked(ctx, stored, old, company); err != nil {
		return q.repeatOr(ctx, keyUnder(idempotency, old.Policy), err)
	}
	return q.Submit(ctx, Submission{
		Companies: []*score.Company{company}, Policy: old.Policy, By: by, Idempotency: idempotency, Wait: wait,
		retryOf: old, facts: stored.Facts(),
	})
}

// checkNotRechecked refuses a retry that would become current, and put old answers in place of a re-check's.
func (q *Queue) checkNotRechecked(
	ctx context.Context, stored record.Record, old *score.Evaluation, company *score.Company,
) error {
	if err := q.History.CatchUp(ctx); err != nil {
		return err
	}
	currents, err := q.History.Current(ctx, old.Policy, []record.CompanyRef{record.RefOf(company.Key())})
	for _, current := range currents {
		newer, damage := current.Evaluation()
		if damage == nil && current.Facts() == stored.Facts() && newer.FixedTime().After(old.FixedTime()) {
			return fault.Conflict.Errorf("the company has been re-checked since, and %s has newer answers", newer.ID)
		}
	}
	return err
}
