package admin

import (
	"cmp"
	"context"
	"sync"
	"time"

	"github.com/assay-engine/assay/internal/filter"
	"github.com/assay-engine/assay/internal/record"
	"github.com/assay-engine/assay/internal/store"
)

// ranker brings one board up to date. The board's job has one, and so has any reader who finds the board behind.
type ranker struct {
	services
	board       *store.Leaderboard
	expressions *filter.Filter
	turn        *sync.Mutex
}

func (l Leaderboards) newRanker(board *store.Leaderboard) (*ranker, error) {
	expressions, err := filter.Compile(board.Where, board.RankBy)
	turn, _ := l.turns.LoadOrStore(board.Name, new(sync.Mutex))
	return &ranker{l.services, board, expressions, turn.(*sync.Mutex)}, err
}

// follow is a board's job. It reads the feed from its very beginning, which both fills the board and keeps it.
func (l Leaderboards) follow(ctx context.Context, name string, id store.Follower) error {
	board, err := l.find(ctx, name, id)
	if err != nil {
		return err
	}
	r, err := l.newRanker(board)
	if err != nil {
		return err
	}
	return l.queue.KeepUp(ctx, func() (bool, error) {
		if _, err := l.find(ctx, name, id); err != nil {
			return false, err
		}
		started := time.Now()
		progress, stretch, err := r.step(ctx)
		// Only history can wait. Resting among new evaluations, the board would fall behind for good.
		if !progress.Ready && len(stretch.IDs) > 0 && stretch.IDs[0].Time().Before(board.CreatedAt) {
			l.queue.Yield(ctx, time.Since(started))
		}
		return stretch.CaughtUp, err
	})
}

func (l Leaderboards) find(ctx context.Context, name string, id store.Follower) (*store.Leaderboard, error) {
	board, err := l.store.Leaderboards().Find(ctx, name)
	if err != nil || board == nil || board.ID != id {
		return nil, cmp.Or(err, errDeleted)
	}
	return board, nil
}

// step ranks the next stretch of the feed. If someone else wrote first, the stretch is empty and the progress is old.
func (r *ranker) step(ctx context.Context) (store.Progress, store.Stretch, error) {
	r.turn.Lock()
	defer r.turn.Unlock()
	before, err := r.store.Progress(ctx, r.board.ID)
	if err != nil {
		return before, store.Stretch{}, err
	}
	stretch, err := r.store.NextStretch(ctx, before.Cursor)
	if err != nil || before.Ready && len(stretch.IDs) == 0 {
		return before, stretch, err
	}
	after := before
	after.Cursor, after.Ready = stretch.Next, before.Ready || stretch.CaughtUp
	candidates, err := r.candidates(ctx, stretch.IDs, &after)
	if err != nil {
		return before, store.Stretch{}, err
	}
	if stored, err := r.store.Rank(ctx, r.board, after, candidates); !stored {
		return before, store.Stretch{}, err
	}
	return after, stretch, nil
}

func (r *ranker) candidates(ctx context.Context, ids []record.ID, progress *store.Progress) ([]store.Candidate, error) {
	candidates := make([]store.Candidate, 0, len(ids))
	err := r.sift(ctx, ids, r.expressions, progress, func(id record.ID, verdict filter.Verdict) bool {
		if !verdict.Complete || verdict.Subject == nil {
			return false
		}
		candidates = append(candidates, store.Candidate{
			Evaluation: id, Company: record.RefOf(verdict.Subject.Key()), Name: verdict.Subject.Name, Ranked: verdict.Matches, Score: verdict.Score,
		})
		return true
	})
	return candidates, err
}

// How long a reader works to bring a board up to date. One that is still filling says so, and is not worth the wait.
const (
	readyPatience   = 2 * time.Second
	fillingPatience = 100 * time.Millisecond
)

// current gives a board once it reflects every evaluation that has finished so far, or else reports that it does not.
func (l Leaderboards) current(ctx context.Context, name string) (board *store.Leaderboard, progress store.Progress, upToDate bool, err error) {
	if board, err = l.store.Leaderboards().Get(ctx, name); err != nil {
		return nil, progress, false, err
	}
	end, endErr := l.store.FeedEnd(ctx)
	progress, err = l.store.Progress(ctx, board.ID)
	reached := func() bool { return progress.Ready && progress.Cursor.Reached(end) }
	if err = cmp.Or(endErr, err); err != nil || reached() {
		return board, progress, reached(), err
	}
	patience := fillingPatience
	if progress.Ready {
		patience = readyPatience
	}
	r, err := l.newRanker(board)
	for started := time.Now(); err == nil && !reached() && time.Since(started) < patience; {
		progress, _, err = r.step(ctx)
	}
	if err != nil && store.IsOutage(err) {
		err = nil // a Redis that refuses writes may still serve the rows that it has
	}
	return board, progress, reached(), err
}
