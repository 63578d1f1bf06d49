package admin

import (
	"context"
	"time"

	"github.com/assay-engine/assay/internal/pause"
	"github.com/assay-engine/assay/internal/record"
	"github.com/assay-engine/assay/internal/store"
)

// walk gives visit a stretch of a walk, once all its evaluations have finished. The stretch ends early if visit
// has erased something, so that the checkpoint counts it.
func (s services) walk(ctx context.Context, walk *store.Walk, visit func([]record.Record) (erased bool, err error)) error {
	if err := s.awaitFinished(ctx, walk.Before); err != nil {
		return err
	}
	for begun := time.Now(); !walk.Done() && time.Since(begun) < stretchLength; {
		started, shard := time.Now(), walk.Shard
		records, err := s.store.Step(ctx, walk)
		if err != nil {
			return err
		}
		if len(records) == 0 {
			// A worker may have died between erasing and this.
			if err := s.unrank(ctx, shard); err != nil {
				return err
			}
			continue
		}
		erased, err := visit(records)
		if s.queue.Yield(ctx, time.Since(started)); erased || err != nil {
			return err
		}
	}
	return nil
}

// awaitFinished waits at most until the deadline of the evaluations before an ID.
func (s services) awaitFinished(ctx context.Context, before record.ID) error {
	for {
		oldest, err := s.store.OldestOpen(ctx)
		if err != nil || oldest.IsZero() || oldest.After(before.Time()) {
			return err
		}
		if err := pause.For(ctx, 100*time.Millisecond); err != nil {
			return err
		}
	}
}
