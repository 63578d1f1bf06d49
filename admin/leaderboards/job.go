package leaderboards

import (
	"context"
	"time"

	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/record"
	"github.com/assay-engine/assay/queue"
)

// jobKind is a board's job, which lasts as long as the board. Its subject is the board's id. It has no state of its
// own, because the checkpoint must be lost whenever the rows are.
const jobKind = "leaderboard"

func (l *Leaderboards) step(ctx context.Context, job *queue.Job[struct{}]) error {
	r, err := l.rankerByID(ctx, job.Subject)
	if err != nil {
		return err
	}
	if r == nil {
		if err := l.drop(ctx, job.Subject); err != nil {
			return err
		}
		return job.Finish(ctx, nil)
	}
	if found, err := r.rerankNext(ctx, record.LastID); found || err != nil {
		return err
	}
	return r.follow(ctx)
}

// rankerByID gives nil for a board that has been deleted.
func (l *Leaderboards) rankerByID(ctx context.Context, id string) (*ranker, error) {
	board, err := db.Find[Definition](ctx, l.queue.DB, "SELECT * FROM leaderboards WHERE id = $1", id)
	if err != nil || board == nil {
		return nil, err
	}
	return l.rankerOf(board)
}

// follow ranks the next page of the feed. Reading it from its very beginning both fills the board and keeps it.
func (r *ranker) follow(ctx context.Context) error {
	// Let a reader who is catching up finish. The turn is not held, because the feed may keep this job waiting.
	if err := r.turn.Acquire(ctx, 1); err != nil {
		return err
	}
	r.turn.Release(1)

	started := time.Now()
	at, err := r.progress(ctx)
	if err != nil {
		return err
	}
	page, err := r.queue.Follow(ctx, at.Cursor)
	if err != nil {
		return err
	}
	if err := r.advance(ctx, at, page); err != nil {
		return err
	}
	// Only history can wait. Resting among new evaluations, the board would fall behind for good.
	if !at.Ready && len(page.Records) > 0 && page.Records[0].ID.Time().Before(at.Began) {
		r.queue.Yield(ctx, time.Since(started))
	}
	return nil
}

// drop removes the rows of a deleted board.
func (l *Leaderboards) drop(ctx context.Context, id string) error {
	if err := l.queue.Store.Ranking(id).Drop(ctx); err != nil {
		return err
	}
	return l.queue.DB.Write(ctx, func(tx *db.Tx) error {
		return tx.Exec("DELETE FROM deleted_leaderboards WHERE id = $1", id)
	})
}
