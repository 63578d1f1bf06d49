package admin

import "context"

// WorkOneChunk does what a worker does up to its next checkpoint, and gives the step that saves it.
func (b Backtests) WorkOneChunk(ctx context.Context, id string) (save func(context.Context) error, err error) {
	s, err := newBacktester(b.services).nextStretch(ctx, id)
	if err != nil {
		return nil, err
	}
	return s.save, s.work(ctx, 0)
}
