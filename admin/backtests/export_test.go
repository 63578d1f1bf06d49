package backtests

import (
	"context"

	"github.com/assay-engine/assay/queue"
)

// ExamineSome is a step that takes so many evaluations, and leaves the saving to its caller.
func (b *Backtests) ExamineSome(ctx context.Context, job job, count int) (saveIt func() error, err error) {
	backtest, err := b.Get(ctx, job.Subject)
	if err != nil {
		return nil, err
	}
	examiner, err := newExaminer(ctx, b.queue, backtest)
	if err != nil {
		return nil, err
	}
	records, err := b.queue.History.Scan(ctx, job.State.Span.After, job.State.Span.Before, count)
	if err != nil {
		return nil, err
	}
	job.State.Span.After = records[len(records)-1].ID
	batches, err := queue.Examine(ctx, b.queue, records, examiner.examine)
	return func() error { return save(ctx, &job, backtest, batches, false) }, err
}
