package engine

import (
	"context"
	"errors"
	"math/bits"
	"runtime"
	"sync"
	"time"

	"github.com/assay-engine/assay/engine/score"
)

// Fuel bounds what a script computes, but not what its lists do for it: screening 5,000 members takes seconds.
// A price would make such companies fail, so a run that turns out long is made out of the way of the others.
// Like a [throttle], this decides only when a run is made.

// A run is long once it has asked its lists many questions for a while, or a few for much longer.
// The clock alone would not do, since any run can be held up by its process.
const (
	manyQuestions, manyTake = 64, 25 * time.Millisecond
	fewQuestions, fewTake   = 8, time.Second
)

// errPutOff ends a run that is left waiting after all.
var errPutOff = errors.New("the run is too long to be made in place")

type inPlaceKey struct{}

// InPlace marks the context of a caller of [Release.Run] who has others waiting behind it.
// A run that turns out long is then left waiting, to be made apart.
func InPlace(ctx context.Context) context.Context { return context.WithValue(ctx, inPlaceKey{}, true) }

var inPlace = InPlace(context.Background())

// longLanes has a lane for each size of company, in steps of four, so that a run waits only behind its like.
// A run keeps its place to the end, so those that wait have not yet taken much memory.
var longLanes sync.Map

func longLane(company *score.Company) lane {
	size := bits.Len(uint(len(company.Snapshot))) / 2
	found, _ := longLanes.LoadOrStore(size, make(lane, max(1, runtime.GOMAXPROCS(0)/2)))
	return found.(lane)
}

// stint is the turn that a run holds, and how long it has been at its lists.
type stint struct {
	turn lane

	since     time.Time
	questions int
	moved     bool  // the turn is in a long lane
	stopped   error // why the run must stay waiting
}

// beforeListQuestion moves a long run to its lane. An error means that the run is to be abandoned.
func (s *stint) beforeListQuestion(ctx context.Context, company *score.Company) error {
	if s.stopped == nil {
		s.stopped = ctx.Err()
	}
	if s.stopped != nil || s.moved || !s.isLong() {
		return s.stopped
	}
	if ctx.Value(inPlaceKey{}) != nil {
		s.stopped = errPutOff
		return s.stopped
	}
	s.turn.leave()
	s.turn, s.moved = longLane(company), true
	select {
	case s.turn <- struct{}{}:
	case <-ctx.Done():
		s.turn, s.stopped = nil, ctx.Err()
	}
	return s.stopped
}

// resume goes on with a new turn after a wait for the world, which is not the run's time.
func (s *stint) resume(turn lane, waitingSince time.Time) {
	s.turn, s.moved, s.since = turn, false, s.since.Add(time.Since(waitingSince))
}

func (s *stint) isLong() bool {
	if s.questions++; s.questions == 1 {
		s.since = time.Now()
	}
	if s.questions < fewQuestions {
		return false
	}
	taken := time.Since(s.since)
	return taken > fewTake || s.questions >= manyQuestions && taken > manyTake
}
