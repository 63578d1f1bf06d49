package queue_test

import (
	"context"
	"testing"
	"time"

	"github.com/assay-engine/assay/internal/store"
	. "github.com/assay-engine/assay/test/servertest"
)

func TestShutdownEndsAWaitForTheFeedWithoutAnError(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{NoWorkers: true})
	stopping, stop := context.WithCancel(t.Context())
	stop()
	if finished, err := s.Queue.ReadFeed(stopping, store.FeedCursor{}, 1, time.Minute); err != nil || !finished.CaughtUp {
		t.Errorf("got %+v: %v", finished, err)
	}
}
