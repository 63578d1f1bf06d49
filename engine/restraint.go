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

// restraint keeps one algorithm from taking the processors or the memory that the others need.
// It decides only when a run is made, and so never changes a result.
type restraint struct {
	script, selector debt

	turns lane // bounds its runs that compute at once, and with them their memory
	apart lane // the narrow one that all restrained algorithms share
}

func newRestraints(algorithms []*Algorithm) map[*Algorithm]*restraint {
	processors := runtime.GOMAXPROCS(0)
	apart := make(lane, max(1, processors/4))
	restraints := make(map[*Algorithm]*restraint, len(algorithms))
	for _, algorithm := range algorithms {
		restraints[algorithm] = &restraint{turns: make(lane, 2*processors), apart: apart}
	}
	return restraints
}

// Restrained gives the versions that keep hitting limits in this process. [Release.Begin] leaves their runs waiting,
// and [Release.Run] makes them a few at a time.
func (r *Release) Restrained() (versions []score.AlgorithmVersion) {
	for _, algorithm := range r.Algorithms {
		if r.restraints[algorithm].holds() {
			versions = append(versions, algorithm.ID())
		}
	}
	return versions
}

func (r *restraint) holds() bool { return r.script.tooHigh() || r.selector.tooHigh() }

// open is [Algorithm.open], and holds a selector to account for the limits that it hits.
func (r *restraint) open(algorithm *Algorithm, company *score.Company) (run score.Run, selected bool) {
	run, selected = algorithm.open(company)
	r.selector.charge(run.Error)
	return run, selected
}

// turn waits for one of the algorithm's own turns. It gives nil if the algorithm is restrained by then.
func (r *restraint) turn() lane {
	if r.holds() {
		return nil
	}
	r.turns <- struct{}{}
	if r.holds() {
		r.turns.leave()
		return nil
	}
	return r.turns
}

// anyTurn waits among the restrained if need be. It gives nil if ctx ends first.
func (r *restraint) anyTurn(ctx context.Context) lane {
	if own := r.turn(); own != nil {
		return own
	}
	select {
	case r.apart <- struct{}{}:
		return r.apart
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
