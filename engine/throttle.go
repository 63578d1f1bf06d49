package engine

import (
	"context"
	"runtime"
	"sync/atomic"
	"time"

	"github.com/assay-engine/assay/engine/score"
)

// Each run that hits a limit adds to its version's debt, which time pays off. Three in quick succession restrain it.
const (
	debtPerHit    = 10 * time.Second
	debtTolerated = 25 * time.Second
	greatestDebt  = time.Minute
)

type debt struct{ paidAt atomic.Int64 } // in Unix nanoseconds

func (d *debt) tooHigh() bool {
	paidAt := d.paidAt.Load()
	return paidAt != 0 && time.Until(time.Unix(0, paidAt)) > debtTolerated
}

func (d *debt) charge(fault *score.Diagnostic) {
	for done := fault == nil || fault.Limit == ""; !done; {
		now, paidAt := time.Now().UnixNano(), d.paidAt.Load()
		done = d.paidAt.CompareAndSwap(paidAt, min(max(paidAt, now)+int64(debtPerHit), now+int64(greatestDebt)))
	}
}

// throttle keeps one algorithm from taking the processors or the memory that the others need.
// It decides only when a run is made, and so never changes a result.
type throttle struct {
	script, selector debt

	turns lane // bounds its runs that compute at once, and with them their memory
	apart lane // the narrow one that all restrained algorithms share
}

func newThrottles(algorithms []*Algorithm) map[*Algorithm]*throttle {
	processors := runtime.GOMAXPROCS(0)
	apart := make(lane, max(1, processors/4))
	throttles := make(map[*Algorithm]*throttle, len(algorithms))
	for _, algorithm := range algorithms {
		throttles[algorithm] = &throttle{turns: make(lane, 2*processors), apart: apart}
	}
	return throttles
}

// Restrained gives the versions that keep hitting limits in this process. [Release.Begin] leaves their runs waiting,
// and [Release.Run] makes them a few at a time.
func (r *Release) Restrained() (versions []score.AlgorithmVersion) {
	for _, algorithm := range r.Algorithms {
		if r.throttles[algorithm].holds() {
			versions = append(versions, algorithm.ID())
		}
	}
	return versions
}

func (t *throttle) holds() bool { return t.script.tooHigh() || t.selector.tooHigh() }

// open is [Algorithm.open], and holds a selector to account for the limits that it hits.
func (t *throttle) open(algorithm *Algorithm, company *score.Company) (run score.Run, selected bool) {
	run, selected = algorithm.open(company)
	t.selector.charge(run.Error)
	return run, selected
}

// turn waits for one of the algorithm's own turns. It gives nil if the algorithm is restrained by then.
func (t *throttle) turn() lane {
	if t.holds() {
		return nil
	}
	t.turns <- struct{}{}
	if t.holds() {
		t.turns.leave()
		return nil
	}
	return t.turns
}

// anyTurn waits among the restrained if need be. It gives nil if ctx ends first.
func (t *throttle) anyTurn(ctx context.Context) lane {
	if own := t.turn(); own != nil {
		return own
	}
	select {
	case t.apart <- struct{}{}:
		return t.apart
	case <-ctx.Done():
		return nil
	}
}

// lane has a place for each run that may compute at once.
type lane chan struct{}

func (l lane) leave() {
	if l != nil {
		<-l
	}
}
