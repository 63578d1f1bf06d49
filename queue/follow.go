package queue

import (
	"context"
	"sync"
	"time"

	"github.com/assay-engine/assay/internal/store"
)

// Finished is the next part of the feed.
type Finished struct {
	Records  []store.Record
	Next     store.FeedCursor
	CaughtUp bool
}

const (
	followBatch = 512

	// A follower that has caught up lets some evaluations gather, because reading one costs as much as reading many.
	followPause = 20 * time.Millisecond

	// feedPoll is how soon a reader notices what other processes finish.
	feedPoll = 250 * time.Millisecond
)

// Follow gives handle every evaluation that finishes after a cursor, until handle fails or ctx ends.
// While the feed is idle it calls handle with no records, which is the chance to see whether to stop.
func (q *Queue) Follow(ctx context.Context, cursor store.FeedCursor, handle func(Finished) error) error {
	for {
		woken := q.finished.next()
		finished, err := q.ReadFeed(ctx, cursor, followBatch, 0)
		if err != nil {
			return err
		}
		if err := handle(finished); err != nil {
			return err
		}
		if cursor = finished.Next; finished.CaughtUp {
			q.awaitFeed(ctx, woken, feedPoll)
		}
	}
}

// ReadFeed gives up to limit evaluations that finished after a cursor, and waits a while for the first.
func (q *Queue) ReadFeed(ctx context.Context, cursor store.FeedCursor, limit int, wait time.Duration) (Finished, error) {
	for patience := time.Now().Add(min(wait, MaxWait)); ; {
		woken := q.finished.next()
		ids, next, err := q.Store.Events(ctx, cursor, limit)
		if err != nil {
			return Finished{}, err
		}
		if len(ids) > 0 || time.Now().After(patience) || !q.awaitFeed(ctx, woken, time.Until(patience)) {
			records, err := q.Store.Records(ctx, ids)
			return Finished{Records: records, Next: next, CaughtUp: len(ids) < limit}, err
		}
	}
}

// awaitFeed waits until the feed is worth reading again. It gives false if ctx ended.
func (q *Queue) awaitFeed(ctx context.Context, woken <-chan struct{}, longest time.Duration) bool {
	select {
	case <-woken:
		return Sleep(ctx, followPause) == nil
	case <-time.After(min(longest, feedPoll)):
		return true
	case <-ctx.Done():
		return false
	}
}

// signal tells whoever is listening that this process has written evaluations.
type signal struct {
	mu      sync.Mutex
	channel chan struct{}
}

// next is closed by the next raise.
func (s *signal) next() <-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.channel == nil {
		s.channel = make(chan struct{})
	}
	return s.channel
}

func (s *signal) raise() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.channel != nil {
		close(s.channel)
		s.channel = nil
	}
}
