package admin

import (
	"cmp"
	"context"
	"errors"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/assay-engine/assay/engine"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/engine/selector"
	"github.com/assay-engine/assay/internal/record"
	"github.com/assay-engine/assay/internal/store"
)

// stretch is a backtest's work from one checkpoint to the next. One goroutine reads, and all processors examine.
type stretch struct {
	backtester
	backtest  *store.Backtest
	algorithm *engine.Algorithm
	filter    *selector.Expression // nil for none

	start, reached store.Checkpoint
	finished       bool

	examining errgroup.Group
	chunks    []*findings
}

// findings is what came of some evaluations.
type findings struct {
	report  engine.Report
	skipped store.Skipped
	changes map[engine.ChangeKind][]store.Changed
}

func newFindings() *findings { return &findings{changes: map[engine.ChangeKind][]store.Changed{}} }

// nextStretch starts at the stored checkpoint. It gives nil once the backtest has finished.
func (b backtester) nextStretch(ctx context.Context, id string) (*stretch, error) {
	start, err := b.store.Checkpoints().Find(ctx, id)
	if err != nil || start == nil {
		return nil, err
	}
	backtest, err := b.store.Backtests().Get(ctx, id)
	if err != nil {
		return nil, err
	}
	algorithm, algorithmErr := b.catalog.Algorithm(ctx, backtest.Name, backtest.Version)
	filter, filterErr := compileWhere(backtest.Where)
	s := &stretch{backtester: b, backtest: backtest, algorithm: algorithm, filter: filter, start: *start, reached: *start}
	return s, cmp.Or(algorithmErr, filterErr)
}

// examine waits for a processor and hands it the records, so the reader is never more than one chunk ahead.
func (s *stretch) examine(ctx context.Context, records []record.Record) {
	found := newFindings()
	s.chunks = append(s.chunks, found)
	s.processors <- struct{}{}
	s.examining.Go(func() error {
		defer func() { <-s.processors }()
		began := time.Now()
		for i, rec := range records {
			if err := cmp.Or(ctx.Err(), s.examineOne(ctx, rec, found)); err != nil {
				return err
			}
			if worked := time.Since(began); worked > turnLength || i == len(records)-1 {
				s.queue.Yield(ctx, worked)
				began = time.Now()
			}
		}
		return nil
	})
}

func (s *stretch) examineOne(ctx context.Context, rec record.Record, found *findings) error {
	evaluation, company := s.admit(rec, &found.skipped)
	if evaluation == nil {
		return nil
	}
	comparison, err := s.compare(ctx, s.algorithm, evaluation, company)
	if err != nil {
		return err
	}
	found.report.Add(&comparison)
	for _, kind := range engine.ChangeKinds {
		if comparison.Is(kind) {
			found.changes[kind] = append(found.changes[kind], store.Changed{ID: rec.ID, Transition: comparison.Transition})
		}
	}
	return nil
}

// admit decodes a record that is to be examined. It counts any other as skipped, and gives nil.
func (s *stretch) admit(rec record.Record, skipped *store.Skipped) (*score.Evaluation, *score.Company) {
	evaluation, company, err := decode(rec)
	wanted := true
	var filterErr error
	if err == nil && s.filter != nil {
		wanted, filterErr = s.filter.Bool(selector.Env{Company: company, Evaluation: evaluation})
	}
	switch {
	case errors.Is(err, engine.ErrErased):
		skipped.Erased++
	case err != nil:
		skipped.Damaged++
	case !wasDecided(evaluation):
		skipped.Unfinished++
	case filterErr != nil:
		skipped.FilterFailed++
	case !wanted:
		skipped.FilteredOut++
	default:
		return evaluation, company
	}
	return nil, nil
}

func decode(rec record.Record) (*score.Evaluation, *score.Company, error) {
	evaluation, err := rec.Evaluation()
	if err != nil {
		return nil, nil, err
	}
	company, err := engine.CompanyOf(evaluation)
	return evaluation, company, err
}

// wasDecided is false also for an evaluation that timed out in the queue, where no selector ever saw it.
func wasDecided(evaluation *score.Evaluation) bool {
	return evaluation.Status.Finished() && evaluation.StartedAt != nil
}

// compare gives a version the lists as they were when the evaluation was decided.
func (s services) compare(ctx context.Context, algorithm *engine.Algorithm, evaluation *score.Evaluation, company *score.Company) (engine.Comparison, error) {
	var lists map[string]engine.List
	if len(algorithm.Lists) > 0 {
		release, err := s.catalog.Release(ctx, evaluation.Release)
		if err != nil {
			return engine.Comparison{}, err
		}
		lists = release.Lists
	}
	return algorithm.Compare(evaluation, company, lists), nil
}

// sum joins the chunks in the order in which they were read.
func (s *stretch) sum() *findings {
	sum := newFindings()
	for _, chunk := range s.chunks {
		sum.report.Merge(&chunk.report)
		sum.skipped.Merge(chunk.skipped)
		for kind, changes := range chunk.changes {
			sum.changes[kind] = append(sum.changes[kind], changes...)
		}
	}
	return sum
}
