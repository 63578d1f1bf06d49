package queue

import (
	"context"
	"time"

	"github.com/assay-engine/assay/internal/pause"
	"github.com/assay-engine/assay/internal/store"
)

// Finished is the next part of the feed.
type Finished struct {
	Records  []record.Record
	Next     store.FeedCursor
	CaughtUp bool
}

const (
	// A follower that has caught up lets some evaluations gather, because reading one costs as much as reading many.
	followPause = 20 * time.Millisecond

	// feedPoll is how soon a reader notices what other processes finish.
	feedPoll = 250 * time.Millisecond
)

// Follow gives handle every evaluation that finishes after a cursor, until handle fails or ctx ends.
// While the feed is idle it calls handle with no records, which is the chance to see whether to stop.
func (q *Queue) Follow(ctx context.Context, cursor store.FeedCursor, handle func(Finished) error) error {
	return q.KeepUp(ctx, func() (bool, error) {
		stretch, err := q.Store.NextStretch(ctx, cursor)
		if err != nil {
			return false, err
		}
		records, err := q.Store.Records(ctx, stretch.IDs)
		if err != nil {
			return false, err
		}
		cursor = stretch.Next
		return stretch.CaughtUp, handle(Finished{Records: records, Next: stretch.Next, CaughtUp: stretch.CaughtUp})
	})
}

// KeepUp is [Queue.Follow] for a follower that reads the feed itself. It calls step until that fails or ctx ends:
// at once while step is behind, and otherwise when there may be more to read.
func (q *Queue) KeepUp(ctx context.Context, step func() (caughtUp bool, err error)) error {
	for ctx.Err() == nil {
		woken := q.finished.next()
		caughtUp, err := step()
		if err != nil {
			return err
		}
		if caughtUp {
			q.awaitFeed(ctx, woken, feedPoll)
		}
	}
	return ctx.Err()
}

// ReadFeed gives up to limit evaluations that finished after a cursor, and waits a while for the first.
// The end of ctx only cuts the wait short.
func (q *Queue) ReadFeed(ctx context.Context, cursor store.FeedCursor, limit int, wait time.Duration) (Finished, error) {
	lasting := context.WithoutCancel(ctx)
	for patience := time.Now().Add(min(wait, MaxWait)); ; {
		woken := q.finished.next()
		ids, next, err := q.Store.Events(lasting, cursor, limit)
		if err != nil {
			return Finished{}, err
		}
		if len(ids) > 0 || time.Now().After(patience) || !q.awaitFeed(ctx, woken, time.Until(patience)) {
			records, err := q.Store.Records(lasting, ids)
			return Finished{Records: records, Next: next, CaughtUp: len(ids) < limit}, err
		}
	}
}

// awaitFeed waits until the feed is worth reading again. It gives false if ctx ended.
func (q *Queue) awaitFeed(ctx context.Context, woken <-chan struct{}, longest time.Duration) bool {
	select {
	case <-woken:
		return pause.For(ctx, followPause) == nil
	case <-time.After(min(longest, feedPoll)):
		return true
	case <-ctx.Done():
		return false
	}
}
