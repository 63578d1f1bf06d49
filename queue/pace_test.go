package queue

import (
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/sync/semaphore"
)

func TestBulkWorkGivesWayOnlyWhileClientsAreWaiting(t *testing.T) {
	synctest.Test(t, func(t *testing.T) { // whose clock moves only by sleeping
		p := &pace{gap: semaphore.NewWeighted(1)}
		observe := func() (gap time.Duration, stretch int) {
			accepted := p.awaitGap(t.Context())
			time.Sleep(10 * time.Millisecond)
			accepted()
			since := time.Now()
			p.awaitGap(t.Context())()
			gap = time.Since(since)
			_ = p.paced(t.Context(), 100, func(items int) error { stretch = items; return nil })
			return gap, stretch
		}
		p.noteLive()
		if gap, stretch := observe(); gap == 0 || stretch == 100 {
			t.Errorf("with clients: a gap of %s, and a stretch of %d", gap, stretch)
		}
		time.Sleep(recent)
		if gap, stretch := observe(); gap != 0 || stretch != 100 {
			t.Errorf("without: a gap of %s, and a stretch of %d", gap, stretch)
		}
	})
}
