package queue

import (
	"context"
	"time"

	"github.com/assay-engine/assay/internal/history"
	"github.com/assay-engine/assay/internal/pause"
	"github.com/assay-engine/assay/internal/store"
)

const (
	// feedPoll is how soon a reader notices what other processes file.
	feedPoll = 250 * time.Millisecond
	// followPatience is how long a consumer waits for the feed before it looks whether it should stop.
	followPatience = time.Second
	followPageSize = 1024
)

// Follow is the one consumer of the feed, for all that is derived from it. It gives the next page after a cursor,
// which is empty if nothing comes for a while.
func (q *Queue) Follow(ctx context.Context, cursor store.FeedCursor) (history.FeedPage, error) {
	page, err := q.awaitFeed(ctx, cursor, followPageSize, followPatience)
	if err != nil {
		return page, err
	}
	return page, ctx.Err()
}

// ReadFeed gives a client up to limit evaluations that finished after a cursor, and waits a while for the first.
// The end of ctx only cuts the wait short.
func (q *Queue) ReadFeed(
	ctx context.Context, cursor store.FeedCursor, limit int, wait time.Duration,
) (history.FeedPage, error) {
	if err := q.History.CatchUp(context.WithoutCancel(ctx)); err != nil {
		return history.FeedPage{}, err
	}
	return q.awaitFeed(ctx, cursor, limit, min(wait, MaxWait))
}

func (q *Queue) awaitFeed(
	ctx context.Context, cursor store.FeedCursor, limit int, wait time.Duration,
) (history.FeedPage, error) {
	lasting := context.WithoutCancel(ctx)
	for patience := time.Now().Add(wait); ; {
		page, err := q.History.Feed(lasting, cursor, limit)
		if err != nil || len(page.Records) > 0 {
			return page, err
		}
		for cursor = page.Next; ; {
			if ctx.Err() != nil || !time.Now().Before(patience) {
				return page, nil //nolint:nilerr // a shutdown only cuts the wait short
			}
			filed := q.History.Filed()
			if q.feedEnd.isPast(lasting, q.History, cursor) {
				break
			}
			pause.Until(ctx, filed, min(feedPoll, time.Until(patience)))
		}
	}
}
