package queue

import (
	"slices"
	"testing"
	"time"
)

func TestWhatCountsAsAJam(t *testing.T) {
	const minute = time.Minute
	type part struct {
		algorithm string
		thousands int
		age       time.Duration
	}
	for name, c := range map[string]struct {
		timeout, watched time.Duration
		perSecond        int64
		parts            []part
		want             []string
	}{
		"too slow for the deadline":              {10 * minute, minute, 100, []part{{anyWorker, 61, minute}}, []string{anyWorker}},
		"just fast enough":                       {10 * minute, minute, 100, []part{{anyWorker, 59, minute}}, nil},
		"no workers":                             {10 * minute, minute, 0, []part{{anyWorker, 2, minute}}, []string{anyWorker}},
		"a burst after a quiet time":             {10 * minute, minute, 0, []part{{anyWorker, 500, time.Second}}, nil},
		"a process that has only just started":   {10 * minute, time.Second, 0, []part{{anyWorker, 500, minute}}, nil},
		"a slow source's first answers":          {10 * minute, 2 * minute, 0, []part{{"registry", 50, 30 * time.Second}}, nil},
		"a hanging source and a short deadline":  {5 * time.Second, minute, 0, []part{{"registry", 50, 5 * time.Second}}, nil},
		"a hanging source and a burst of others": {10 * minute, 2 * minute, 0, []part{{"registry", 50, 2 * minute}, {anyWorker, 50, time.Second}, {"bureau", 50, time.Second}}, []string{"registry"}},
	} {
		d, now := drain{timeout: c.timeout}, time.Now()
		for ago := c.watched; ago >= 0; ago -= time.Second {
			d.add(now.Add(-ago), c.perSecond)
		}
		var sample []waiter
		for _, part := range c.parts {
			sample = append(sample, slices.Repeat([]waiter{{now.Add(-part.age), []string{part.algorithm}}}, part.thousands)...)
		}
		var got []string
		for _, jam := range d.jams(int64(1000*len(sample)), sample) {
			got = append(got, jam.algorithm)
		}
		if !slices.Equal(got, c.want) || got != nil && !d.inDoubt(int64(1000*len(sample))) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
		if d.inDoubt(smallBacklog - 1) {
			t.Errorf("%s: a small backlog is in doubt", name)
		}
	}
}
