package queue

import (
	"maps"
	"slices"
	"time"
)

// smallBacklog is never a reason to refuse, however slowly it drains.
const smallBacklog = 1000

// anyWorker stands in place of an algorithm, for an evaluation that needs only to be begun.
const anyWorker = ""

// waiter is an open evaluation.
type waiter struct {
	since      time.Time
	algorithms []string // that it waits for
}

// jam is the evaluations that wait for one algorithm, when they are too many to finish within the deadline.
type jam struct {
	algorithm string
	size      float64
	seconds   float64 // that they would take; infinite if nothing finishes
}

// drain measures how fast the backlog finishes, across all workers.
type drain struct {
	timeout time.Duration
	history []cleared // oldest first
}

type cleared struct {
	at    time.Time
	total int64
}

// window is both how long a rate is measured over, and how old evaluations must be before they count as stuck.
// A source gets longer, since its first answers may take a while.
func (d *drain) window(algorithm string) time.Duration {
	if algorithm == anyWorker {
		return max(d.timeout/40, 2*time.Second)
	}
	return d.longestWindow()
}

func (d *drain) longestWindow() time.Duration { return max(d.timeout/10, 10*time.Second) }

func (d *drain) add(now time.Time, count int64) {
	if len(d.history) > 0 {
		count += d.latest().total
	}
	d.history = append(d.history, cleared{now, count})
	for len(d.history) > 1 && now.Sub(d.history[1].at) >= d.longestWindow() {
		d.history = d.history[1:]
	}
}

func (d *drain) latest() cleared { return d.history[len(d.history)-1] }

// seconds is how long so many evaluations would take. It is 0 until a whole window has been measured.
func (d *drain) seconds(size float64, window time.Duration) float64 {
	now := d.latest()
	for _, then := range slices.Backward(d.history) {
		if span := now.at.Sub(then.at); span >= window {
			return size * span.Seconds() / float64(now.total-then.total)
		}
	}
	return 0
}

// inDoubt reports whether the backlog as a whole is slow enough for a part of it to be jammed.
func (d *drain) inDoubt(open int64) bool {
	return open >= smallBacklog &&
		max(d.seconds(float64(open), d.window(anyWorker)), d.seconds(float64(open), d.longestWindow())) > d.timeout.Seconds()
}

// jams divides the backlog as a sample of it is divided. It credits each part with the rate of the whole,
// and so errs on the side of accepting.
func (d *drain) jams(open int64, sample []waiter) (jams []jam) {
	sizes, stuck := map[string]float64{}, map[string]float64{}
	for _, waiter := range sample {
		standsFor := float64(open) / float64(len(sample))
		for _, algorithm := range waiter.algorithms {
			sizes[algorithm] += standsFor
			if d.latest().at.Sub(waiter.since) >= d.window(algorithm) {
				stuck[algorithm] += standsFor
			}
		}
	}
	for _, algorithm := range slices.Sorted(maps.Keys(stuck)) {
		seconds := d.seconds(sizes[algorithm], d.window(algorithm))
		if stuck[algorithm] >= smallBacklog && seconds > d.timeout.Seconds() {
			jams = append(jams, jam{algorithm, sizes[algorithm], seconds})
		}
	}
	return jams
}
