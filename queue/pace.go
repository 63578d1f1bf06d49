package queue

import (
	"context"
	"time"

	"github.com/assay-engine/assay/internal/pause"
)

// recent is how long bulk and background work holds back after a small submission.
const recent = time.Second

func (q *Queue) clientsAreWaiting() bool {
	return time.Since(time.UnixMilli(q.lastLive.Load())) < recent
}

// Yield is called by bulk and background work after each stretch of it. While clients are waiting on this process,
// it rests long enough to leave them most of the processor.
func (q *Queue) Yield(ctx context.Context, worked time.Duration) {
	const rest = 4 // times the work
	if q.clientsAreWaiting() {
		_ = pause.For(ctx, min(rest*worked, recent))
	}
}

// paced is for bulk work that keeps Redis busy too, which serves nobody else meanwhile. While clients are waiting,
// all of it together goes one short stretch at a time, and rests as long. It tells work how many of the items to take.
func (q *Queue) paced(ctx context.Context, items int, work func(items int) error) error {
	const short = 16
	if !q.clientsAreWaiting() {
		return work(items)
	}
	q.bulkTurn.Lock()
	defer q.bulkTurn.Unlock()
	started := time.Now()
	err := work(min(items, short))
	_ = pause.For(ctx, min(time.Since(started), recent))
	return err
}
