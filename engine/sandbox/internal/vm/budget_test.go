package vm

import (
	"testing"
	"time"
)

func TestClockStopsOnlyRunsThatStaySlow(t *testing.T) {
	const quick = 200 * time.Microsecond
	for name, c := range map[string]struct {
		tanks   []time.Duration // repeated
		stalled bool
	}{
		"quick":                   {[]time.Duration{quick}, false},
		"emulated":                {[]time.Duration{100 * quick}, false},
		"suspended for an hour":   {[]time.Duration{quick, time.Hour}, false},
		"often set aside":         {[]time.Duration{time.Second, time.Second, time.Second, time.Second, quick}, false},
		"a costly instruction":    {[]time.Duration{100 * time.Millisecond}, true},
		"a very dear instruction": {[]time.Duration{time.Second}, true},
	} {
		var p pace
		now, stalled := time.Unix(1, 0), false
		for i := 0; i < MaxFuel/tankSize && !stalled; i++ {
			now = now.Add(c.tanks[i%len(c.tanks)])
			stalled = p.stalled(now, slowTank)
		}
		if stalled != c.stalled {
			t.Errorf("%s: stalled is %t", name, stalled)
		}
	}
}
