package history

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestSubmissionsAreSlowedBeforeTheyAreStopped(t *testing.T) {
	for lag, want := range map[time.Duration]time.Duration{
		0:                      0,
		usualLag:               0,
		700 * time.Millisecond: 3 * time.Millisecond,
		time.Minute:            6*time.Millisecond + 2*gatherFor, // for two batches that never come
	} {
		synctest.Test(t, func(t *testing.T) {
			var h History
			h.progress.Store(&progress{lag: lag})
			began := time.Now()
			if h.Admit(t.Context(), 2); time.Since(began) != want {
				t.Errorf("with the filer %v behind, a submission waited %v", lag, time.Since(began))
			}
		})
	}
}
