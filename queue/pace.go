package queue

import (
	"context"
	"time"

	"github.com/assay-engine/assay/internal/pause"
)

// Yield is called by bulk and background work after each stretch of it. While clients are waiting on this process,
// it rests long enough to leave them most of the processor.
func (q *Queue) Yield(ctx context.Context, worked time.Duration) {
	const (
		recent = time.Second
		rest   = 4 // times the work
	)
	if time.Since(time.UnixMilli(q.lastLive.Load())) < recent {
		_ = pause.For(ctx, min(rest*worked, recent))
	}
}
