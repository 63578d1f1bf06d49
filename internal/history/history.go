// Package history is the record of evaluations, and the only reader of both stores: an evaluation is in Redis from its
// acceptance until it has finished and been filed, and in the database from then on.
//
//   - The filer moves it (filer.go), as the rows of rows.go and the index terms of terms.go.
//     pairing.go makes sure that the two stores belong together.
//   - A read by id asks Redis and then the database (read.go). Every other read first has the filer catch up, so
//     clients read their own writes: lists (list.go, with filter.go), scans and the feed (scan.go).
//   - companies.go gives each company's current evaluation, search.go finds companies by name, and changes.go tells
//     what changed between two evaluations (with values.go for JSON).
//   - decisions.go is the decision in force, where analysts have had a say.
//   - fields.go and keyed.go index the keys of package keys, by which package links connects companies.
//   - erase.go rewrites filed evaluations.
package history

import (
	"context"
	"sync/atomic"

	"golang.org/x/sync/semaphore"

	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/fault"
	"github.com/assay-engine/assay/internal/pause"
	"github.com/assay-engine/assay/internal/store"
)

// History is safe for concurrent use.
type History struct {
	store *store.Store
	db    *db.DB

	// AwaitDecisions returns once all that had been filed has been set against analysts' decisions. Package cases sets it.
	AwaitDecisions func(context.Context) error

	turn     *semaphore.Weighted // to file; those who wait for it mostly find their work done
	progress atomic.Pointer[progress]
	failure  atomic.Pointer[fault.Error] // why the filer cannot go on
	finished pause.Signal                // there is something to file
	filed    pause.Signal                // a batch has been
}

// Open refuses a Redis and a database that do not belong together. Two empty ones become a pair.
func Open(ctx context.Context, s *store.Store, d *db.DB) (*History, error) {
	h := &History{store: s, db: d, turn: semaphore.NewWeighted(1)}
	h.AwaitDecisions = func(context.Context) error { return nil }
	h.progress.Store(new(progress))
	if err := h.introduce(ctx); err != nil {
		return nil, err
	}
	return h, nil
}

// Ready gives the reason to refuse new work, if there is one, without asking either store.
func (h *History) Ready() error {
	if err := h.store.Ready(); err != nil {
		return err
	}
	if err := h.db.Ready(); err != nil {
		return err
	}
	if failure := h.failure.Load(); failure != nil {
		return failure
	}
	return nil
}
