package webhook

import (
	"cmp"
	"time"

	"github.com/assay-engine/assay/internal/store"
)

const (
	atOnce        = 16
	retriesAtOnce = atOnce / 2

	// A delivery waits twice as long after each failure, until it has been failing for too long.
	firstDelay   = time.Second
	longestDelay = time.Hour
	abandonAfter = 72 * time.Hour

	// A receiver that fails everything gets a rest between rounds, however much is pending.
	restPerRound = 250 * time.Millisecond
	longestRest  = 5 * time.Second

	// probeEvery is how often one retry goes ahead of its time, to learn whether an outage is over.
	probeEvery = 15 * time.Second
)

// conclude decides what becomes of a delivery after an attempt.
func conclude(delivery store.Delivery, attempt store.Attempt) store.Attempt {
	attempt.Evaluation, attempt.Number, attempt.Since = delivery.Evaluation, delivery.Failures+1, cmp.Or(delivery.Since, attempt.At)
	switch {
	case attempt.Status/100 == 2:
		attempt.Outcome = store.Delivered
	case attempt.At.Sub(attempt.Since) >= abandonAfter:
		attempt.Outcome = store.Abandoned
	default:
		took := time.Duration(attempt.DurationMS) * time.Millisecond
		delay := min(firstDelay<<min(delivery.Failures, 20), longestDelay)
		attempt.Outcome, attempt.RetryAt = store.Retrying, attempt.At.Add(took+delay)
	}
	return attempt
}

// pace is what the latest attempts say of the receiver.
type pace struct {
	failures  int // in a row
	restUntil time.Time
	nextProbe time.Time

	// recovered means that the last retry succeeded, which a rejected event never does. So the fault was
	// the receiver's and is over, and other retries need not wait for their time.
	recovered bool
}

func (p *pace) note(attempt store.Attempt, now time.Time) {
	if attempt.Outcome == store.Delivered {
		p.failures, p.restUntil, p.recovered = 0, time.Time{}, p.recovered || attempt.Number > 1
		return
	}
	p.failures++
	p.restUntil = now.Add(min(time.Duration(p.failures/atOnce)*restPerRound, longestRest))
	p.recovered = p.recovered && attempt.Number == 1
}

func (p *pace) resting(now time.Time) bool { return now.Before(p.restUntil) }

// wanted takes the newest events first from a receiver that fails everything, in case the fault is in the old ones.
func (p *pace) wanted(now time.Time) store.Wanted {
	wanted := store.Wanted{Untried: atOnce, NewestFirst: p.failures >= atOnce, Retries: retriesAtOnce, DueBy: now}
	switch {
	case p.recovered && p.failures == 0:
		wanted.DueBy = now.Add(2 * longestDelay)
	case !now.Before(p.nextProbe):
		wanted.DueBy, wanted.Retries, p.nextProbe = now.Add(2*longestDelay), 1, now.Add(probeEvery)
	}
	return wanted
}
