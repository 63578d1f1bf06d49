package queue

import (
	"context"
	"sync"
	"time"

	"github.com/assay-engine/assay/internal/history"
	"github.com/assay-engine/assay/internal/store"
)

// feedEnd is how far the database has the feed, read once for all who are waiting for more. So a long poll costs
// nothing while it waits, which matters because nothing tells us when its client has gone.
type feedEnd struct {
	mu     sync.Mutex
	cursor store.FeedCursor
	err    error
	readAt time.Time
	filed  <-chan struct{} // closed once this process has moved the end
}

// isPast reports whether there is anything after a cursor, or may be.
func (f *feedEnd) isPast(ctx context.Context, h *history.History, cursor store.FeedCursor) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	select {
	case <-f.filed:
		f.readAt = time.Time{}
	default:
	}
	if time.Since(f.readAt) > feedPoll/2 {
		f.filed = h.Filed()
		f.cursor, f.err = h.FiledEnd(ctx)
		f.readAt = time.Now()
	}
	return f.err != nil || !cursor.Reached(f.cursor)
}
