package history

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"time"

	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/fault"
	"github.com/assay-engine/assay/internal/pause"
	"github.com/assay-engine/assay/internal/record"
	"github.com/assay-engine/assay/internal/store"
)

// Any process may file. A batch is committed together with the cursor after it, under one lock, so there is one
// filer at a time and nothing is filed twice. Redis drops a batch only afterwards, so nothing is lost.

const historyLock = "history"

const (
	// gatherFor lets evaluations gather between rounds, because a commit costs as much as hundreds of rows.
	gatherFor = 200 * time.Millisecond
	// orphanPoll is how soon a process files what another finished and then left, as by dying.
	orphanPoll = time.Second
	// Submissions are slowed a little once the filer is past its usual lag, and stopped past what is tolerable.
	usualLag, tolerableLag = 2 * gatherFor, time.Second
)

// progress is what this process last saw of the filer.
type progress struct {
	cursor store.FeedCursor
	lag    time.Duration
}

// Run files what finishes, until ctx ends.
func (h *History) Run(ctx context.Context, log *slog.Logger) {
	for ctx.Err() == nil {
		finished := h.finished.Next()
		h.noteOutcome(h.Drain(context.WithoutCancel(ctx)), log)
		_ = pause.For(ctx, gatherFor)
		pause.Until(ctx, finished, orphanPoll)
	}
}

// noteOutcome stops new work while the filer fails. The store has a refusal of its own for an outage of Redis.
func (h *History) noteOutcome(err error, log *slog.Logger) {
	if err == nil {
		if h.failure.Swap(nil) != nil {
			log.Info("filing again")
		}
		return
	}
	h.progress.Store(new(progress)) // the database that comes back may be a standby that lacks the last batches
	failure, known := errors.AsType[*fault.Error](err)
	switch {
	case errors.Is(err, store.ErrUnavailable), errors.Is(err, h.store.Ready()), errors.Is(err, store.ErrUnreachable):
		return
	case !known:
		failure = fault.Outage("evaluations cannot be written to the database; the log has the cause")
	}
	if h.failure.Swap(failure) == nil {
		log.Error("cannot file evaluations, and so refusing new work", "cause", err)
	}
}

// Finished tells the filer that this process has written evaluations.
func (h *History) Finished() { h.finished.Raise() }

// Filed is closed when this process has filed its next batch.
func (h *History) Filed() <-chan struct{} { return h.filed.Next() }

// Admit holds a submission back while the filer is far behind, for at most so many of its batches. Before that it
// asks a few milliseconds of each, which is mostly enough, and spares all of them a stop for a whole batch.
func (h *History) Admit(ctx context.Context, batches int) {
	if lag := min(h.progress.Load().lag, tolerableLag); lag > usualLag {
		_ = pause.For(ctx, (lag-usualLag)/100)
	}
	for ; batches > 0 && h.progress.Load().lag > tolerableLag; batches-- {
		pause.Until(ctx, h.filed.Next(), gatherFor)
	}
}

// CatchUp returns once all that had finished is in the database. It does the filing if nobody else has.
func (h *History) CatchUp(ctx context.Context) error {
	end, err := h.store.FeedEnd(ctx)
	for caughtUp := false; err == nil && !caughtUp && !h.progress.Load().cursor.Reached(end); {
		caughtUp, err = h.fileInTurn(ctx, end)
	}
	return err
}

// Drain is [History.CatchUp], and then has Redis drop what the database has safe.
func (h *History) Drain(ctx context.Context) error {
	for {
		if done, err := h.drain(ctx); done || err != nil {
			return err
		}
	}
}

func (h *History) drain(ctx context.Context) (done bool, err error) {
	redis, err := h.store.Pairing(ctx)
	if err != nil {
		return false, err
	}
	if redis.Unfiled > 0 {
		if err := h.CatchUp(ctx); err != nil {
			return false, err
		}
	}
	seen := h.progress.Load()
	var own deployment
	read := func(q db.Querier) (err error) {
		own, err = readDeployment(ctx, q)
		return err
	}
	if err := h.db.Confirmed(ctx, read); err != nil {
		return false, err
	}
	if err := own.check(redis); err != nil {
		return false, err
	}
	if !own.Cursor.Reached(seen.cursor) { // a promoted standby lacks the last batches, which Redis still has
		h.progress.Store(new(progress))
		return false, nil
	}
	if redis.Unfiled == 0 {
		h.progress.CompareAndSwap(seen, &progress{cursor: own.Cursor})
	}
	return true, h.store.Drop(ctx, redis.Dropped, own.Cursor)
}

func (h *History) fileInTurn(ctx context.Context, end store.FeedCursor) (caughtUp bool, err error) {
	if err := h.turn.Acquire(ctx, 1); err != nil {
		return false, err
	}
	defer h.turn.Release(1)
	if h.progress.Load().cursor.Reached(end) {
		return true, nil
	}
	ctx = context.WithoutCancel(ctx) // others are waiting for this batch
	batch, err := h.fileBatch(ctx, false)
	if errors.Is(err, errRepeated) {
		batch, err = h.fileBatch(ctx, true)
	}
	if err != nil {
		return false, err
	}
	h.progress.Store(&progress{cursor: batch.Next, lag: lagOf(batch)})
	h.filed.Raise()
	return batch.CaughtUp, nil
}

func lagOf(batch *store.Batch) time.Duration {
	if batch.CaughtUp || len(batch.Events) == 0 {
		return 0
	}
	return batch.Events[0].At.Age()
}

// fileBatch commits the next batch. An evaluation is in the feed twice only if Redis has lost writes,
// so looking for those that are filed already is left until the database has refused one.
func (h *History) fileBatch(ctx context.Context, skipFiled bool) (batch *store.Batch, err error) {
	err = h.db.Write(ctx, func(tx *db.Tx) error {
		own, redis, err := h.lockPair(ctx, tx)
		if err != nil {
			return err
		}
		if err := own.check(redis); err != nil {
			return err
		}
		if batch, err = h.store.Unfiled(ctx, own.Cursor); err != nil || batch.Next == own.Cursor {
			return err
		}
		if skipFiled {
			if batch.Events, err = withoutFiled(ctx, tx, batch.Events); err != nil {
				return err
			}
		}
		return File(ctx, tx, batch)
	})
	return batch, err
}

func withoutFiled(ctx context.Context, q db.Querier, events []store.Event) ([]store.Event, error) {
	ids := make([]record.ID, len(events))
	for i, event := range events {
		ids[i] = event.ID
	}
	filed, err := db.AllIn[record.ID](ctx, q, "SELECT id FROM evaluation_records WHERE id IN", ids)
	seen := make(map[record.ID]bool, len(events))
	for _, id := range filed {
		seen[id] = true
	}
	return slices.DeleteFunc(events, func(event store.Event) bool {
		repeated := seen[event.ID]
		seen[event.ID] = true
		return repeated
	}), err
}

// Unfiled counts the entries of the feed that Redis still holds.
func (h *History) Unfiled(ctx context.Context) (int64, error) {
	redis, err := h.store.Pairing(ctx)
	return redis.Unfiled, err
}
