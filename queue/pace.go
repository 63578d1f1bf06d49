package queue

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/assay-engine/assay/internal/pause"
)

// pace makes bulk and background work give way to small submissions.
type pace struct {
	lastLive atomic.Int64 // when this process last had one, in Unix milliseconds
	turn     sync.Mutex
	gap      *semaphore.Weighted
}

// recent is how long after the last one clients are taken to be waiting.
const recent = time.Second

func (p *pace) noteLive() { p.lastLive.Store(time.Now().UnixMilli()) }

func (p *pace) clientsAreWaiting() bool {
	return time.Since(time.UnixMilli(p.lastLive.Load())) < recent
}

// Yield is called by background work after each batch of it. While clients are waiting on this process,
// it rests long enough to leave them most of the processor.
func (p *pace) Yield(ctx context.Context, worked time.Duration) {
	const rest = 4 // times the work
	if p.clientsAreWaiting() {
		_ = pause.For(ctx, min(rest*worked, recent))
	}
}

// paced is for bulk work that keeps Redis busy too, which serves nobody else meanwhile. While clients are waiting,
// all of it together goes one short batch at a time, and rests as long. It tells work how many of the items to take.
func (p *pace) paced(ctx context.Context, items int, work func(items int) error) error {
	const short = 16
	if !p.clientsAreWaiting() {
		return work(items)
	}
	p.turn.Lock()
	defer p.turn.Unlock()
	started := time.Now()
	err := work(min(items, short))
	_ = pause.For(ctx, min(time.Since(started), recent))
	return err
}

// awaitGap keeps bulk submissions far apart while clients are waiting, because each is one long write that cannot be cut.
// Call accepted once it is stored.
func (p *pace) awaitGap(ctx context.Context) (accepted func()) {
	const rest, longestWait = 20, 5 * time.Second
	waiting, cancel := context.WithTimeout(ctx, longestWait)
	defer cancel()
	if !p.clientsAreWaiting() || p.gap.Acquire(waiting, 1) != nil {
		return func() {}
	}
	started := time.Now()
	return func() { time.AfterFunc(min(rest*time.Since(started), recent), func() { p.gap.Release(1) }) }
}
