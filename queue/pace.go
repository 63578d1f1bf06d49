package queue

import (
	"context"
	"crypto/rand"
	"fmt"
	"math"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/assay-engine/assay/internal/pause"
	"github.com/assay-engine/assay/internal/store"
)

// This file is the one way in which bulk and background work gives way to live traffic, which is small submissions.
// All such work in a process shares an allowance of busy time, which shrinks as live traffic grows. Traffic on every
// process counts, because they all share Redis and the database.

const (
	// trafficMemory is how long a live submission takes to count for a third.
	trafficMemory = time.Second
	// quietRate, in submissions a second, is what one comes to after about five seconds. Below it nothing is paced.
	quietRate = 0.01
	// tellEvery is how often a process with live traffic tells the others of it.
	tellEvery = 100 * time.Millisecond

	// A timer wakes late, and work may make up for so much of that.
	oversleep = 5 * time.Millisecond
	// longestDebt keeps one long piece of work from stopping all the rest for longer.
	longestDebt = 2 * time.Second
)

// workKind says how much of the processors a kind of work may keep busy, on average, at a rate of live submissions.
// That never falls to nothing, because the work must end.
type workKind func(rate float64) (share float64)

// writing takes Redis and the disk from live traffic. At one submission a second it still fills the processors,
// since it partly waits for those.
func writing(rate float64) float64 { return max(1.3/rate, 0.1) }

// computing takes only processors. Even the only one is left idle for a part of each turn,
// because while none falls idle, Go looks for new requests only every 10 ms.
func computing(rate float64) float64 { return min(max(20/math.Sqrt(rate), 0.2), 0.8) }

type pace struct {
	id         string // tells this process's messages from those of others
	processors float64
	client     redis.UniversalClient

	// A live submission touches only these.
	serving, untold atomic.Int64
	telling         atomic.Bool

	mu     sync.Mutex
	rate   float64 // of live submissions a second, as of rateAt
	rateAt time.Time
	paidAt time.Time // when the work done so far is within the allowance again

	taken int       // processors, by scans
	freed sync.Cond // on mu
}

func newPace(client redis.UniversalClient) *pace {
	p := &pace{id: rand.Text(), processors: float64(runtime.GOMAXPROCS(0)), client: client}
	p.freed.L = &p.mu
	return p
}

// Yield is called by bulk and background work after each short piece of it, with the time that the piece took.
// It rests for as long as keeps all such work within the allowance.
func (p *pace) Yield(ctx context.Context, worked time.Duration) { p.yield(ctx, writing, worked) }

func (p *pace) yield(ctx context.Context, kind workKind, worked time.Duration) {
	rest := p.charge(kind, worked)
	if p.serving.Load() > 0 {
		rest = max(rest, min(worked, oversleep)) // a client is waiting at this very moment
	}
	if rest > 0 {
		_ = pause.For(ctx, rest)
	} else {
		runtime.Gosched() // a request that has just come in may be waiting for this processor
	}
}

// charge is [pace.Yield] for work that must not rest, and leaves that to the next. It gives the rest that is due.
func (p *pace) charge(kind workKind, worked time.Duration) time.Duration {
	p.mu.Lock()
	defer p.mu.Unlock()
	now := time.Now()
	rate := p.rateAsOf(now)
	if rate < quietRate {
		return 0
	}
	owed := max(p.paidAt.Sub(now), -worked-oversleep) + time.Duration(float64(worked)/(p.processors*kind(rate)))
	p.paidAt = now.Add(min(owed, longestDebt))
	return min(owed, longestDebt)
}

// takeProcessor waits until a scan may read and examine one more batch. All scans share the processors, so ten take no
// more from live traffic than one.
func (p *pace) takeProcessor() (free func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for p.taken >= p.processorsForScans() {
		p.freed.Wait()
	}
	p.taken++
	return func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.taken--
		p.freed.Signal() // to whoever has waited longest, so scans take turns
	}
}

// processorsForScans leaves one wholly to live traffic. To rest all of them by turns would cost a scan as much,
// and still keep a request waiting at each of its steps.
func (p *pace) processorsForScans() int {
	if p.rateAsOf(time.Now()) < quietRate {
		return int(p.processors) + 1 // one batch is read ahead
	}
	return max(int(p.processors)-1, 1)
}

// piece is how many of some evaluations to take for one write, while which Redis serves nobody else.
func (p *pace) piece(evaluations int) int {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch rate := p.rateAsOf(time.Now()); {
	case rate < quietRate:
		return evaluations
	case rate < 5:
		return min(evaluations, 32)
	}
	return min(evaluations, 16)
}

func (p *pace) rateAsOf(now time.Time) float64 {
	return p.rate * math.Exp(-now.Sub(p.rateAt).Seconds()/trafficMemory.Seconds())
}

func (p *pace) count(submissions int64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	now := time.Now()
	p.rate, p.rateAt = p.rateAsOf(now)+float64(submissions)/trafficMemory.Seconds(), now
}

// beginLive is told of each live submission, and endLive once it is stored.
func (p *pace) beginLive() {
	p.serving.Add(1)
	p.untold.Add(1)
	if !p.telling.Load() && p.telling.CompareAndSwap(false, true) {
		go p.tell()
	}
}

func (p *pace) endLive() { p.serving.Add(-1) }

// tell ends when the traffic does. A message that is lost costs only some fairness.
func (p *pace) tell() {
	defer p.telling.Store(false)
	for submissions := p.untold.Swap(0); submissions > 0; submissions = p.untold.Swap(0) {
		p.count(submissions)
		p.client.Publish(context.Background(), store.TrafficChannel, fmt.Sprint(p.id, " ", submissions))
		time.Sleep(tellEvery)
	}
}

// hearTraffic counts the live submissions of other processes until ctx ends.
func (p *pace) hearTraffic(ctx context.Context) {
	subscription := p.client.Subscribe(ctx, store.TrafficChannel)
	defer context.AfterFunc(ctx, func() { _ = subscription.Close() })()
	for message := range subscription.Channel() {
		var from string
		var submissions int64
		if _, err := fmt.Sscan(message.Payload, &from, &submissions); err == nil && from != p.id {
			p.count(submissions)
		}
	}
}
