package store

import (
	"math"
	"slices"
	"strconv"
)

// LatencyBounds are the upper ends of the buckets of a [Latency], in milliseconds. They are part of the stored format.
var LatencyBounds = [...]float64{
	0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 25, 50, 100, 250, 500,
	1000, 2500, 5000, 10_000, 30_000, 60_000, 300_000,
}

// Latency is a histogram of durations. Its summary is filled in when it is read from Redis.
type Latency struct {
	MeanMS float64 `json:"mean_ms"`
	P50MS  float64 `json:"p50_ms"`
	P99MS  float64 `json:"p99_ms"`

	Buckets      [len(LatencyBounds) + 1]int64 `json:"-"` // the last is for all beyond the bounds
	Microseconds int64                         `json:"-"` // the sum
}

// Add counts one duration.
func (l *Latency) Add(milliseconds float64) {
	bucket, _ := slices.BinarySearch(LatencyBounds[:], milliseconds)
	l.Buckets[bucket]++
	l.Microseconds += int64(math.Round(max(milliseconds, 0) * 1000))
}

// Count is the number of durations.
func (l *Latency) Count() (count int64) {
	for _, some := range l.Buckets {
		count += some
	}
	return count
}

func (l *Latency) summarize() {
	if count := float64(l.Count()); count > 0 {
		l.MeanMS, l.P50MS, l.P99MS = float64(l.Microseconds)/1000/count, l.ranked(0.5*count), l.ranked(0.99*count)
	}
}

// ranked estimates the duration of a rank, taking those of one bucket to be evenly spread.
func (l *Latency) ranked(rank float64) float64 {
	lower := 0.0
	for i, upper := range LatencyBounds {
		inside := float64(l.Buckets[i])
		if rank <= inside {
			return lower + (upper-lower)*rank/inside
		}
		rank, lower = rank-inside, upper
	}
	return lower
}

// with adds the histogram's counters to those of its owner.
func (l *Latency) with(all counters) counters {
	all["microseconds"] = &l.Microseconds
	for i := range l.Buckets {
		all["bucket"+strconv.Itoa(i)] = &l.Buckets[i]
	}
	return all
}
