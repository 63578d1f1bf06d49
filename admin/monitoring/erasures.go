package monitoring

import (
	"context"
	"slices"
	"time"

	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/record"
	"github.com/assay-engine/assay/queue"
)

// An erasure catches up with what was copied while it ran, but only for a few rounds. So a copy that was made during an
// erasure is not copied again until that has ended.

// Erasing gives the start of the oldest erasure that is still searching, or zero.
type Erasing func(context.Context, db.Querier) (since time.Time, err error)

// mustWait gives the test for sequels that may not be accepted in this change.
func (m *Monitoring) mustWait(ctx context.Context, tx *db.Tx) (func(*queue.Sequel) bool, error) {
	since, err := m.erasing(ctx, tx)
	return func(sequel *queue.Sequel) bool {
		if since.IsZero() || sequel == nil || sequel.Previous == nil || sequel.Previous.Previous == "" {
			return false
		}
		return !sequel.Previous.CreatedAt.Before(since.Truncate(time.Millisecond))
	}, err
}

// putOffCopies moves the companies that must wait from a step's findings to the pass's waits.
func (m *Monitoring) putOffCopies(ctx context.Context, tx *db.Tx, pass *Pass, met []finding) ([]finding, error) {
	mustWait, err := m.mustWait(ctx, tx)
	if err != nil {
		return nil, err
	}
	var waits []wait
	waiting := map[record.CompanyRef]bool{}
	for _, f := range met {
		if mustWait(f.sequel) && !waiting[f.company] {
			waits, waiting[f.company] = append(waits, wait{Company: f.company}), true
		}
	}
	if waits == nil {
		return met, nil
	}
	met = slices.DeleteFunc(met, func(f finding) bool { return waiting[f.company] })
	if len(met) == 0 && pass.Checkpoint.Stage == awaitOpen {
		return nil, errWaiting
	}
	return met, addWaits(tx, pass, waits)
}
