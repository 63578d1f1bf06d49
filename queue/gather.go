package queue

import (
	"sync"

	"github.com/assay-engine/assay/internal/record"
)

// Under load, a group that is worth a write of its own does not wait for the one before,
// so Redis and this process work at the same time.
const (
	maxFlushers = 4
	worthAWrite = 16
)

// gatherer collects the work that arrives while a write is under way, so that the next write, with its round trips
// and its fsync, carries it all. Nothing waits for a timer.
type gatherer[T any] struct {
	mu       sync.Mutex
	waiting  []T
	flushers int
}

// add has flush called, in another goroutine, with a group that holds the item.
func (g *gatherer[T]) add(item T, flush func([]T)) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.waiting = append(g.waiting, item)
	if g.flushers > 0 && (g.flushers == maxFlushers || len(g.waiting)%worthAWrite != 0) {
		return
	}
	g.flushers++
	go func() {
		for group := g.take(); group != nil; group = g.take() {
			flush(group)
		}
	}()
}

func (g *gatherer[T]) take() (group []T) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if group, g.waiting = g.waiting, nil; group == nil {
		g.flushers--
	}
	return group
}

// eachShard calls write for the submissions of each shard, side by side, and returns when all are done.
func eachShard(writes []*pendingWrite, write func([]*pendingWrite)) {
	var groups [record.Shards][]*pendingWrite
	for _, pending := range writes {
		groups[pending.shard()] = append(groups[pending.shard()], pending)
	}
	var writing sync.WaitGroup
	for _, group := range groups {
		if group != nil {
			writing.Go(func() { write(group) })
		}
	}
	writing.Wait()
}
