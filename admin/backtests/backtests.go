// Package backtests judges a change to algorithms, policies and lists by the decisions that it would alter.
//
//   - [Backtests] starts, cancels and reads them, and [Shadows] does so for those that follow live traffic.
//   - A [Backtest] is the stored row with its report. [Backtest.Shortfall] says what the report leaves out.
//     summary.go puts its decisions in words, and labels.go sets them against how companies turned out.
//   - job.go takes one step through history or the feed, and examine.go judges each evaluation on the way.
//     releases.go makes the change in the release that the evaluation was decided under.
//   - entries.go stores which evaluations would change, and changes.go shows them, by trying the change again.
package backtests

import (
	"cmp"
	"context"
	"strconv"

	"github.com/google/uuid"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/catalog"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/filter"
	"github.com/assay-engine/assay/internal/record"
	"github.com/assay-engine/assay/queue"
)

// Backtests is open to authors and reviewers.
type Backtests struct{ queue *queue.Queue }

// New also teaches the queue the job of backtests and shadows.
func New(q *queue.Queue) *Backtests {
	b := &Backtests{q}
	queue.Register(q, queue.Kind[Checkpoint]{Name: JobKind, Step: b.step, Fail: fail})
	return b
}

// NewBacktest chooses evaluations. Its zero value chooses all.
type NewBacktest struct {
	From  string `json:"from,omitempty"` // a date or time of creation, which is included
	To    string `json:"to,omitempty"`   // and one that is not
	Where string `json:"where,omitempty"`
}

func (n NewBacktest) parse() (scope Scope, err error) {
	if n.From != "" {
		if scope.From, err = score.ParseTime(n.From); err != nil {
			return scope, score.Invalid("from", "%v", err)
		}
	}
	if n.To != "" {
		if scope.To, err = score.ParseTime(n.To); err != nil {
			return scope, score.Invalid("to", "%v", err)
		}
		if !scope.To.After(scope.From) {
			return scope, score.Invalid("to", "must be after from")
		}
	}
	scope.Where = n.Where
	_, err = filter.CompileNew(n.Where, "")
	return scope, err
}

// ChangeBacktest asks for a backtest of a whole change.
type ChangeBacktest struct {
	catalog.Changeset
	NewBacktest
}

// Start is [Backtests.StartChange] for one version.
func (b *Backtests) Start(
	ctx context.Context, who auth.Identity, name string, number int, request NewBacktest,
) (*Backtest, error) {
	return b.StartChange(ctx, who, ChangeBacktest{catalog.OneVersion(name, number), request})
}

// StartChange queues a backtest over the evaluations that are stored by now.
func (b *Backtests) StartChange(ctx context.Context, who auth.Identity, request ChangeBacktest) (*Backtest, error) {
	if err := who.RequireStaff(); err != nil {
		return nil, err
	}
	backtest, err := newBacktest(ctx, b.queue.DB, request.Changeset)
	if err != nil {
		return nil, err
	}
	if backtest.Scope, err = request.parse(); err != nil {
		return nil, err
	}
	span, err := b.measure(ctx, backtest)
	if err != nil {
		return nil, err
	}
	return backtest, b.queue.DB.Change(ctx, who.Actor(), func(tx *db.Tx) error {
		return start(ctx, tx, b.queue, "backtest.start", backtest, Checkpoint{Span: span})
	})
}

// newBacktest refuses a change that could not go live as it stands, since its report would mean nothing.
func newBacktest(ctx context.Context, q db.Querier, change catalog.Changeset) (*Backtest, error) {
	if err := change.Validate(ctx, q); err != nil {
		return nil, err
	}
	live, err := catalog.CurrentRelease(ctx, q)
	if err != nil {
		return nil, err
	}
	if err := change.After(live).Check(ctx, q); err != nil {
		return nil, err
	}
	backtest := &Backtest{Change: change, Release: live.Number, CreatedAt: score.Now()}
	backtest.Name, backtest.Version = change.Only()
	return backtest, nil
}

// measure gives the span that a new backtest is to scan, and sets its end and its total.
func (b *Backtests) measure(ctx context.Context, backtest *Backtest) (span queue.Span, err error) {
	span = queue.Span{After: record.IDAt(backtest.From), Before: record.IDAt(backtest.To)}
	if backtest.To.IsZero() || backtest.To.After(backtest.CreatedAt) {
		backtest.To = backtest.CreatedAt
		if span.Before, err = b.queue.History.End(ctx); err != nil {
			return span, err
		}
	}
	return span, b.count(ctx, backtest, span.Before)
}

func (b *Backtests) count(ctx context.Context, backtest *Backtest, before record.ID) error {
	filed, open, err := b.queue.History.Count(ctx, record.IDAt(backtest.From), before)
	backtest.Total = filed + open
	return err
}

func start(ctx context.Context, tx *db.Tx, q *queue.Queue, action string, backtest *Backtest, from Checkpoint) error {
	backtest.ID, backtest.Status, backtest.CreatedBy = uuid.Must(uuid.NewV7()).String(), Waiting, tx.Actor
	if err := Add(ctx, tx, backtest); err != nil {
		return err
	}
	audit(tx, action, backtest)
	return q.StartJob(tx, JobKind, backtest.ID, from)
}

// audit leaves out the filter, which may name a company.
func audit(tx *db.Tx, action string, backtest *Backtest) {
	details := map[string]string{"backtest": backtest.ID}
	if backtest.Name != "" {
		details["version"] = strconv.Itoa(backtest.Version)
	} else {
		details["change"] = backtest.Change.String()
	}
	tx.Audit(action, cmp.Or(backtest.Name, backtest.ID), details)
}

// Cancel ends a backtest or a shadow at once, with the report that it has so far. A finished one stays as it is.
func (b *Backtests) Cancel(ctx context.Context, who auth.Identity, id string) (backtest *Backtest, err error) {
	if err := who.RequireStaff(); err != nil {
		return nil, err
	}
	err = b.queue.DB.Change(ctx, who.Actor(), func(tx *db.Tx) (err error) {
		if backtest, err = get(ctx, tx, id); err != nil || backtest.Status.Finished() {
			return err
		}
		if err := queue.CancelJob(tx, JobKind, id); err != nil {
			return err
		}
		audit(tx, "backtest.cancel", backtest)
		return finish(tx, backtest, Cancelled)
	})
	return backtest, err
}

// Get gives a backtest or a shadow, with its report so far.
func (b *Backtests) Get(ctx context.Context, id string) (*Backtest, error) {
	return get(ctx, b.queue.DB, id)
}

// All gives the backtests and shadows of every change, newest first.
func (b *Backtests) All(ctx context.Context, paging db.Paging) (db.Page[Backtest], error) {
	id := func(backtest *Backtest) string { return backtest.ID } // which begins with its time
	const query = "SELECT * FROM backtests WHERE id < $1 ORDER BY id DESC"
	return db.PageOf(ctx, b.queue.DB, paging, id, query, cmp.Or(paging.Cursor, uuid.Max.String()))
}

// List gives a version's backtests and shadows, newest first.
func (b *Backtests) List(ctx context.Context, name string, number int, paging db.Paging) (db.Page[Backtest], error) {
	before, err := paging.Before()
	if err != nil {
		return db.Page[Backtest]{}, err
	}
	const query = "SELECT * FROM backtests WHERE name = $1 AND version = $2 AND number < $3 ORDER BY number DESC"
	cursor := func(backtest *Backtest) string { return strconv.FormatInt(backtest.Number, 10) }
	page, err := db.PageOf(ctx, b.queue.DB, paging, cursor, query, name, number, before)
	if err == nil && len(page.Items) == 0 {
		_, err = b.queue.Catalog.Algorithm(ctx, name, number) // there may be no such version
	}
	return page, err
}
