package webhooks

import (
	"cmp"
	"time"
)

const (
	atOnce        = 16
	retriesAtOnce = atOnce / 2

	// readAhead is how many deliveries are read at once, and so about the most that a crash repeats.
	readAhead = 256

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

// result is an attempt, with what its delivery must remember.
type result struct {
	Attempt
	failingSince time.Time
	redeliveries int

	url  string // of the receiver
	hold Hold   // that it asked for
}

// conclude decides what becomes of a delivery after an attempt.
func conclude(d delivery, attempt Attempt) result {
	attempt.Evaluation, attempt.Number = d.Evaluation, d.Failures+1
	failingSince := cmp.Or(d.FailingSince, attempt.At)
	switch {
	case attempt.Status/100 == 2:
		attempt.Outcome = Delivered
	case attempt.At.Sub(failingSince) >= abandonAfter:
		attempt.Outcome = Abandoned
	default:
		took := time.Duration(attempt.DurationMS) * time.Millisecond
		delay := min(firstDelay<<min(d.Failures, 20), longestDelay)
		attempt.Outcome, attempt.RetryAt = Retrying, attempt.At.Add(took+delay)
	}
	return result{Attempt: attempt, failingSince: failingSince, redeliveries: d.Redeliveries}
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

func (p *pace) note(attempt Attempt, now time.Time) {
	if attempt.Outcome == Delivered {
		p.failures, p.restUntil, p.recovered = 0, time.Time{}, p.recovered || attempt.Number > 1
		return
	}
	p.failures++
	p.restUntil = now.Add(min(time.Duration(p.failures/atOnce)*restPerRound, longestRest))
	p.recovered = p.recovered && attempt.Number == 1
}

// failing reports whether a whole round has failed.
func (p *pace) failing() bool { return p.failures >= atOnce }

func (p *pace) resting(now time.Time) bool { return now.Before(p.restUntil) }

// wanted takes the newest events first from a receiver that fails everything, in case the fault is in the old ones.
func (p *pace) wanted(now time.Time) wanted {
	want := wanted{untried: readAhead, retries: retriesAtOnce, dueBy: now}
	if p.failing() {
		want.untried, want.newestFirst = atOnce, true
	}
	switch {
	case p.recovered && p.failures == 0:
		want.dueBy = now.Add(2 * longestDelay)
	case !now.Before(p.nextProbe):
		want.dueBy, want.retries, p.nextProbe = now.Add(2*longestDelay), 1, now.Add(probeEvery)
	}
	return want
}
