package backtests

import (
	"context"
	"fmt"

	"github.com/assay-engine/assay/engine"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/catalog"
	"github.com/assay-engine/assay/internal/filter"
	"github.com/assay-engine/assay/internal/record"
)

// examiner puts a backtest's version through stored evaluations. It is safe for concurrent use.
type examiner struct {
	catalog   *catalog.Catalog
	algorithm *engine.Algorithm
	where     *filter.Filter
}

func newExaminer(ctx context.Context, versions *catalog.Catalog, backtest *Backtest) (e *examiner, err error) {
	e = &examiner{catalog: versions}
	if e.algorithm, err = versions.Algorithm(ctx, backtest.Name, backtest.Version); err != nil {
		return nil, &failure{fmt.Sprintf("version %d of %s cannot be loaded", backtest.Version, backtest.Name), err}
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
}

func (e *examiner) examine(ctx context.Context, rec record.Record, found *findings) error {
	evaluation, company := e.admit(rec, &found.skipped)
	if evaluation == nil {
		return nil
	}
	comparison, err := e.compare(ctx, evaluation, company)
	if err != nil {
		return err
	}
	found.report.Add(&comparison)
	if kinds := kindsOf(&comparison); kinds != 0 {
		found.changes = append(found.changes, Entry{ID: rec.ID, Transition: comparison.Transition, Kinds: kinds})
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

// open gives the company as the version would meet it live: an old snapshot may spell its country otherwise.
func open(rec record.Record) (*score.Evaluation, *score.Company, error) {
	evaluation, company, err := rec.Open()
	return evaluation, company.Normalized(), err
}

// wasDecided is false also for an evaluation that timed out in the queue, where no selector ever saw it.
func wasDecided(evaluation *score.Evaluation) bool {
	return evaluation.Status.Finished() && evaluation.StartedAt != nil
}

// compare gives the version the lists as they were when the evaluation was decided.
func (e *examiner) compare(
	ctx context.Context, evaluation *score.Evaluation, company *score.Company,
) (engine.Comparison, error) {
	lists, err := e.catalog.ListsFor(ctx, e.algorithm, evaluation.Release)
	if err != nil {
		reason := fmt.Sprintf("the lists of release %d cannot be loaded", evaluation.Release)
		return engine.Comparison{}, &failure{reason, err}
	}
	return e.algorithm.Compare(evaluation, company, lists), nil
}
