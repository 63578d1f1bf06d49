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
		observe := func() (gap time.Duration, batch int) {
			accepted := p.awaitGap(t.Context())
			time.Sleep(10 * time.Millisecond)
			accepted()
			since := time.Now()
			p.awaitGap(t.Context())()
			gap = time.Since(since)
			_ = p.paced(t.Context(), 100, func(items int) error { batch = items; return nil })
			return gap, batch
		}
		p.noteLive()
		if gap, batch := observe(); gap == 0 || batch == 100 {
			t.Errorf("with clients: a gap of %s, and a batch of %d", gap, batch)
		}
		time.Sleep(recent)
		if gap, batch := observe(); gap != 0 || batch != 100 {
			t.Errorf("without: a gap of %s, and a batch of %d", gap, batch)
		}
	})
}
