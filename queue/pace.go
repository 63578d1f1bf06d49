package queue

import (
	"context"
	"time"
)

// Yield is called by bulk and background work after each stretch of it. While clients are waiting on this process,
// it rests long enough to leave them most of the processor.
func (q *Queue) Yield(ctx context.Context, worked time.Duration) {
	const (
		recent = time.Second
		rest   = 4 // times the work
	)
	if time.Since(time.UnixMilli(q.lastLive.Load())) < recent {
		_ = Sleep(ctx, min(rest*worked, recent))
	}
}

// Sleep pauses, and gives ctx's error if that ends first.
func Sleep(ctx context.Context, pause time.Duration) error {
	select {
	case <-time.After(pause):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
