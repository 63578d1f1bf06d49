package admin

import (
	"cmp"
	"context"
	"strconv"
	"sync"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/fault"
	"github.com/assay-engine/assay/internal/filter"
	"github.com/assay-engine/assay/internal/store"
)

// Leaderboards ranks companies. A board holds a row for every company that matches, and its size is only how many
// are shown, so the right successor is always there. ranking.go keeps the rows, and standings.go reads them.
type Leaderboards struct {
	services
	turns *sync.Map // a mutex for each name, so that the readers and the job of one process do not repeat each other's work
}

const leaderboardKind = "leaderboard"

func newLeaderboards(shared services) Leaderboards {
	l := Leaderboards{shared, new(sync.Map)}
	shared.handleFollower(leaderboardKind, l.follow)
	return l
}

// NewLeaderboard describes a board to create.
type NewLeaderboard struct {
	Name   string      `json:"name"`
	Size   int         `json:"size"`
	Where  string      `json:"where,omitempty"`
	RankBy string      `json:"rank_by,omitempty"` // trust_score unless told
	Order  store.Order `json:"order,omitempty"`   // desc unless told
	Keep   store.Keep  `json:"keep,omitempty"`    // latest unless told
}

// Leaderboard is a board's definition and state.
type Leaderboard struct {
	store.Leaderboard
	Ready     bool `json:"ready"`     // false while it fills from history
	Companies int  `json:"companies"` // that have a rank, within its size or not
	FilterErrors
}

// Create adds a board, which then fills from the stored evaluations.
func (l Leaderboards) Create(ctx context.Context, who auth.Identity, request NewLeaderboard) (*Leaderboard, error) {
	board := &store.Leaderboard{
		Name: request.Name, Size: request.Size, Where: request.Where, RankBy: cmp.Or(request.RankBy, "trust_score"),
		Order: cmp.Or(request.Order, store.Descending), Keep: cmp.Or(request.Keep, store.KeepLatest), ID: store.NewFollower(),
	}
	if err := cmp.Or(who.Require(auth.Admin), checkName("name", board.Name), checkLeaderboard(board)); err != nil {
		return nil, err
	}
	err := l.queue.Change(ctx, who.Actor(), func(tx *store.Tx) error {
		if taken, err := l.store.Leaderboards().Find(ctx, board.Name); err != nil || taken != nil {
			return cmp.Or(err, fault.Conflict.Errorf("there is a leaderboard %q already: delete it first", board.Name))
		}
		board.CreatedAt, board.CreatedBy = tx.Now, tx.Actor
		l.store.Leaderboards().Put(tx, board.Name, board)
		tx.AddJob(followerJob(leaderboardKind, board.Name, board.ID))
		// Not the expressions, which may name a company.
		tx.Audit("leaderboard.create", board.Name, map[string]string{"size": strconv.Itoa(board.Size), "order": string(board.Order), "keep": string(board.Keep)})
		return nil
	})
	if err != nil {
		return nil, err
	}
	return l.Get(ctx, board.Name)
}

func checkLeaderboard(board *store.Leaderboard) error {
	var faults score.Diagnostics
	if _, err := filter.CompileNew(board.Where, board.RankBy); err != nil {
		faults = score.DiagnosticsOf(err)
	}
	if board.Size < 1 {
		faults.Add("size", "is required: how many companies to show, from 1 up")
	}
	if board.Order != store.Descending && board.Order != store.Ascending {
		faults.Add("order", `must be "desc" for the highest first, or "asc" for the lowest first`)
	}
	if board.Keep != store.KeepLatest && board.Keep != store.KeepBest {
		faults.Add("keep", `must be "latest" or "best"`)
	}
	return faults.Err()
}

// Delete removes a board. Its name is free at once.
func (l Leaderboards) Delete(ctx context.Context, who auth.Identity, name string) error {
	if err := who.Require(auth.Admin); err != nil {
		return err
	}
	return l.queue.Change(ctx, who.Actor(), func(tx *store.Tx) error {
		if _, err := l.store.Leaderboards().Get(ctx, name); err != nil {
			return err
		}
		l.store.Leaderboards().Delete(tx, name)
		tx.Audit("leaderboard.delete", name, nil)
		return nil
	})
}

// Get gives a board without its rows.
func (l Leaderboards) Get(ctx context.Context, name string) (*Leaderboard, error) {
	board, progress, _, err := l.current(ctx, name)
	if err != nil {
		return nil, err
	}
	described, err := l.describe(ctx, board, progress)
	return &described, err
}

// List gives boards in order of name.
func (l Leaderboards) List(ctx context.Context, paging db.Paging) (db.Page[Leaderboard], error) {
	page, err := l.store.Leaderboards().Page(ctx, store.Rows{Paging: paging})
	if err != nil {
		return db.Page[Leaderboard]{}, err
	}
	return db.MapPage(page, func(board *store.Leaderboard) (Leaderboard, error) {
		progress, err := l.store.Progress(ctx, board.ID)
		if err != nil {
			return Leaderboard{}, err
		}
		return l.describe(ctx, board, progress)
	})
}

func (l Leaderboards) describe(ctx context.Context, board *store.Leaderboard, progress store.Progress) (Leaderboard, error) {
	companies, countErr := l.store.CountRanked(ctx, board)
	failures, err := l.filterErrors(ctx, progress, board.Where, board.RankBy)
	return Leaderboard{Leaderboard: *board, Ready: progress.Ready, Companies: companies, FilterErrors: failures}, cmp.Or(countErr, err)
}
