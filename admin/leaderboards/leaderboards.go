// Package leaderboards ranks companies. A board holds a row for every company that matches, and its size is only how
// many are shown, so the right successor is always there.
//
// A board's definition is in the database. Its rows are in Redis, with the place in the feed up to which they go,
// so a board that loses them starts again from the beginning.
//
//   - leaderboards.go creates, lists and deletes boards, and page.go reads their rows.
//   - entry.go is the rule: which of a company's evaluations stands for it, and how that is stored.
//   - ranker.go applies the rule to the feed, for a board's job (job.go) or for a reader who finds the board behind.
//   - erasure.go ranks a company again when its evaluations have been erased, and verdicts.go keeps what a board
//     made of an erased snapshot.
package leaderboards

import (
	"cmp"
	"context"
	"crypto/rand"
	"strconv"
	"sync"
	"time"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/catalog"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/fault"
	"github.com/assay-engine/assay/internal/filter"
	"github.com/assay-engine/assay/queue"
)

// Leaderboards is the feature.
type Leaderboards struct {
	queue   *queue.Queue
	rankers sync.Map // a board's name → *ranker
}

// New gives the queue the job of a board.
func New(q *queue.Queue) *Leaderboards {
	l := &Leaderboards{queue: q}
	queue.Register(q, queue.Kind[struct{}]{Name: jobKind, Step: l.step})
	return l
}

// Order says which end of the scores ranks first.
type Order string

// By trust_score, these are the most trusted and the riskiest.
const (
	Descending Order = "desc"
	Ascending  Order = "asc"
)

// Keep says which of a company's evaluations stands for it.
type Keep string

// The latest is the company's current evaluation. The best is the best complete one that matches, or else the latest.
const (
	KeepLatest Keep = "latest"
	KeepBest   Keep = "best"
)

// Definition is a row of the table leaderboards. It never changes.
type Definition struct {
	Name      string    `json:"name"`
	Policy    string    `json:"policy"` // it ranks only the evaluations under this
	Size      int       `json:"size"`
	Where     string    `json:"where,omitempty" db:"only_where,exact"`
	RankBy    string    `json:"rank_by" db:",exact"`
	Order     Order     `json:"order" db:"sort_order"`
	Keep      Keep      `json:"keep"`
	ID        string    `json:"id"`
	CreatedAt time.Time `json:"created_at"`
	CreatedBy string    `json:"created_by"`
}

// Definitions gives those of all boards, in order of name.
func Definitions(ctx context.Context, q db.Querier) ([]Definition, error) {
	return db.All[Definition](ctx, q, "SELECT * FROM leaderboards ORDER BY name")
}

// Import adds a board as it is. It fills once a worker runs.
func Import(tx *db.Tx, board Definition) error {
	board.Policy = cmp.Or(board.Policy, score.DefaultPolicy)
	if err := tx.Insert("leaderboards", board); err != nil {
		return err
	}
	_, err := queue.AddJob(tx, jobKind, board.ID, struct{}{})
	return err
}

func find(ctx context.Context, q db.Querier, name string) (*Definition, error) {
	board, err := db.Find[Definition](ctx, q, "SELECT * FROM leaderboards WHERE name = $1", name)
	if err == nil && board == nil {
		return nil, notFound(name)
	}
	return board, err
}

func notFound(name string) error { return fault.NotFound.Errorf("there is no leaderboard %q", name) }

// NewLeaderboard describes a board to create.
type NewLeaderboard struct {
	Name   string `json:"name"`
	Size   int    `json:"size"`
	Policy string `json:"policy,omitempty"` // default unless told
	Where  string `json:"where,omitempty"`
	RankBy string `json:"rank_by,omitempty"` // trust_score unless told
	Order  Order  `json:"order,omitempty"`   // desc unless told
	Keep   Keep   `json:"keep,omitempty"`    // latest unless told
}

// Leaderboard is a board's definition and state.
type Leaderboard struct {
	Definition
	Ready     bool `json:"ready"`     // false while it fills from history
	Companies int  `json:"companies"` // that have a rank, within its size or not
	filter.FilterErrors
}

// Create adds a board, which then fills from the stored evaluations.
func (l *Leaderboards) Create(ctx context.Context, who auth.Identity, request NewLeaderboard) (*Leaderboard, error) {
	if err := who.Require(auth.Admin); err != nil {
		return nil, err
	}
	board := Definition{
		Name: request.Name, Size: request.Size, Where: request.Where, RankBy: cmp.Or(request.RankBy, "trust_score"),
		Order: cmp.Or(request.Order, Descending), Keep: cmp.Or(request.Keep, KeepLatest), ID: rand.Text(),
		Policy: cmp.Or(request.Policy, score.DefaultPolicy),
	}
	if err := board.check(); err != nil {
		return nil, err
	}
	err := l.queue.DB.Change(ctx, who.Actor(), func(tx *db.Tx) error {
		taken, err := db.One[bool](ctx, tx, "SELECT 1 FROM leaderboards WHERE name = $1", board.Name)
		if err != nil {
			return err
		}
		if taken {
			return fault.Conflict.Errorf("there is a leaderboard %q already: delete it first", board.Name)
		}
		if err := catalog.CheckPolicyName(ctx, tx, board.Policy); err != nil {
			return err
		}
		board.CreatedAt, board.CreatedBy = tx.Now, tx.Actor
		if err := tx.Insert("leaderboards", board); err != nil {
			return err
		}
		// Not the expressions, which may name a company.
		tx.Audit("leaderboard.create", board.Name, map[string]string{
			"size": strconv.Itoa(board.Size), "order": string(board.Order), "keep": string(board.Keep), "policy": board.Policy,
		})
		return l.queue.StartJob(tx, jobKind, board.ID, struct{}{})
	})
	if err != nil {
		return nil, err
	}
	view, err := l.view(ctx, board.Name)
	if err != nil {
		return nil, err
	}
	described, err := view.describe(ctx, view.progress)
	return &described, err
}

func (d *Definition) check() error {
	if err := auth.CheckName("name", d.Name); err != nil {
		return err
	}
	var faults score.Diagnostics
	if _, err := filter.CompileNew(d.Where, d.RankBy); err != nil {
		faults = score.DiagnosticsOf(err)
	}
	if d.Size < 1 {
		faults.Add("size", "is required: how many companies to show, from 1 up")
	}
	if d.Order != Descending && d.Order != Ascending {
		faults.Add("order", `must be "desc" for the highest first, or "asc" for the lowest first`)
	}
	if d.Keep != KeepLatest && d.Keep != KeepBest {
		faults.Add("keep", `must be "latest" or "best"`)
	}
	return faults.Err()
}

// Delete removes a board. Its name is free at once, and its job drops its rows.
func (l *Leaderboards) Delete(ctx context.Context, who auth.Identity, name string) error {
	if err := who.Require(auth.Admin); err != nil {
		return err
	}
	return l.queue.DB.Change(ctx, who.Actor(), func(tx *db.Tx) error {
		board, err := find(ctx, tx, name)
		if err != nil {
			return err
		}
		for _, statement := range []string{
			"DELETE FROM leaderboards WHERE id = $1",
			"DELETE FROM leaderboard_reranks WHERE board = $1",
			"DELETE FROM leaderboard_verdicts WHERE board = $1",
			"INSERT INTO deleted_leaderboards (id) VALUES ($1)",
		} {
			if err := tx.Exec(statement, board.ID); err != nil {
				return err
			}
		}
		tx.Audit("leaderboard.delete", name, nil)
		tx.AfterCommit(func() { l.rankers.Delete(name) })
		return nil
	})
}

// List gives boards in order of name, each as far as it has come.
func (l *Leaderboards) List(ctx context.Context, paging db.Paging) (db.Page[Leaderboard], error) {
	page, err := db.PageOf(ctx, l.queue.DB, paging, func(board *Definition) string { return board.Name },
		"SELECT * FROM leaderboards WHERE name > $1 ORDER BY name", paging.Cursor)
	if err != nil {
		return db.Page[Leaderboard]{}, err
	}
	return db.MapPage(page, func(board *Definition) (Leaderboard, error) {
		r, err := l.rankerOf(board)
		if err != nil {
			return Leaderboard{}, err
		}
		at, err := r.progress(ctx)
		if err != nil {
			return Leaderboard{}, err
		}
		return r.describe(ctx, at)
	})
}

func (r *ranker) describe(ctx context.Context, at progress) (Leaderboard, error) {
	companies, err := r.ranking.Count(ctx)
	if err != nil {
		return Leaderboard{}, err
	}
	failures, err := r.filter.Explain(ctx, at.Failures, r.queue.History.Records)
	return Leaderboard{Definition: *r.board, Ready: at.Ready, Companies: companies, FilterErrors: failures}, err
}
