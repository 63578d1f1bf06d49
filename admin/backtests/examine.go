package backtests

import (
	"context"

	"github.com/assay-engine/assay/engine"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/filter"
	"github.com/assay-engine/assay/internal/record"
	"github.com/assay-engine/assay/queue"
)

// examiner puts a backtest's change through stored evaluations. It is safe for concurrent use.
type examiner struct {
	*proposal
	where *filter.Filter
}

func newExaminer(ctx context.Context, q *queue.Queue, backtest *Backtest) (e *examiner, err error) {
	e = new(examiner)
	if e.proposal, err = newProposal(ctx, q.Catalog, backtest); err != nil {
		return nil, err
	}
	if e.counts, err = q.NewRecounter(ctx, e.scripts...); err != nil {
		return nil, err
	}
	if e.where, err = filter.Compile(backtest.Where, ""); err != nil {
		return nil, &failure{"its filter no longer compiles", err}
	}
	return e, nil
}

// findings is what came of one batch of evaluations.
type findings struct {
	report  engine.Report
	skipped Skipped
	changes []Entry

	releases changedReleases
}

func (e *examiner) examine(ctx context.Context, rec record.Record, found *findings) error {
	evaluation, company := e.admit(rec, &found.skipped)
	if evaluation == nil {
		return nil
	}
	comparison, err := e.compare(ctx, &found.releases, evaluation, company)
	if err != nil {
		return err
	}
	found.report.Add(&comparison)
	if comparison.Kinds != 0 {
		found.changes = append(found.changes, entryFor(rec.ID, &comparison))
	}
	return nil
}

// admit decodes a record that is to be examined. It counts any other as skipped, and gives nil.
func (e *examiner) admit(rec record.Record, skipped *Skipped) (*score.Evaluation, *score.Company) {
	evaluation, company, err := open(rec)
	switch {
	case err != nil:
		skipped.Damaged++
	case evaluation.Erased():
		skipped.Erased++
	case !wasDecided(evaluation):
		skipped.Unfinished++
	default:
		switch verdict := e.where.ApplyOpen(evaluation, company); {
		case verdict.Fault != nil:
			skipped.FilterFailed++
		case !verdict.Matches:
			skipped.FilteredOut++
		default:
			return evaluation, company
		}
	}
	return nil, nil
}

// open gives the company as a script would meet it live: an old snapshot may spell its country otherwise.
func open(rec record.Record) (*score.Evaluation, *score.Company, error) {
	evaluation, company, err := rec.Open()
	return evaluation, company.Normalized(), err
}

// wasDecided is false also for an evaluation that timed out in the queue, where no selector ever saw it, and for
// a re-check that was set aside.
func wasDecided(evaluation *score.Evaluation) bool {
	return evaluation.Status.Finished() && evaluation.StartedAt != nil && !evaluation.SetAside
}
