package admin

import (
	"context"
	"strconv"

	"github.com/google/uuid"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/engine/selector"
	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/filter"
	"github.com/assay-engine/assay/internal/record"
	"github.com/assay-engine/assay/internal/store"
	"github.com/assay-engine/assay/queue"
)

// Backtests judges a version by the stored decisions that it would change. The job is in backtest_job.go
// and backtest_stretch.go, and the reading of what it found in backtest_changes.go.
type Backtests struct{ services }

// NewBacktest chooses evaluations. Its zero value chooses all.
type NewBacktest struct {
	From  string `json:"from,omitempty"` // a date or time of creation, which is included
	To    string `json:"to,omitempty"`   // and one that is not
	Where string `json:"where,omitempty"`
}

func (n NewBacktest) parse() (scope store.Scope, err error) {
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
	if _, err = compileWhere(n.Where); err != nil {
		return scope, err
	}
	return scope, filter.CheckCountries(n.Where, "")
}

// compileWhere gives nil for no filter.
func compileWhere(where string) (*selector.Expression, error) {
	if where == "" {
		return nil, nil
	}
	filter, err := selector.CompileFilter(where)
	if err != nil {
		faults := score.DiagnosticsOf(err)
		for i := range faults {
			faults[i].Field = "where"
		}
		return nil, faults
	}
	// A filter may also be a number, which only a condition's operators refuse before it runs.
	if _, err := selector.CompileFilter("!(" + where + "\n)"); err != nil {
		return nil, score.Invalid("where", "must be a condition, such as trust_score < 0")
	}
	return filter, nil
}

// Start queues a backtest over the evaluations that are stored by now.
func (b Backtests) Start(ctx context.Context, who auth.Identity, name string, number int, request NewBacktest) (*store.Backtest, error) {
	if _, err := b.versionFor(ctx, who, name, number); err != nil {
		return nil, err
	}
	scope, err := request.parse()
	if err != nil {
		return nil, err
	}
	if now := score.Now(); scope.To.IsZero() || scope.To.After(now) {
		scope.To = now
	}
	backtest := &store.Backtest{Name: name, Version: number, Scope: scope}
	if backtest.Total, err = b.store.CountBetween(ctx, record.IDAt(scope.From), record.IDAt(scope.To)); err != nil {
		return nil, err
	}
	return backtest, b.queue.Change(ctx, who.Actor(), func(tx *store.Tx) error {
		b.addBacktest(tx, backtest, store.Checkpoint{After: record.IDAt(scope.From)})
		auditBacktest(tx, "backtest.start", backtest)
		return nil
	})
}

func (s services) addBacktest(tx *store.Tx, backtest *store.Backtest, start store.Checkpoint) {
	backtest.ID = uuid.Must(uuid.NewV7()).String()
	backtest.Status, backtest.CreatedAt, backtest.CreatedBy = store.BacktestWaiting, tx.Now, tx.Actor
	s.store.Backtests().Put(tx, backtest.ID, backtest)
	s.store.Checkpoints().Put(tx, backtest.ID, &start)
	s.store.BacktestIDs().Put(tx, backtestsOf(backtest.Name, backtest.Version)+backtest.ID, &backtest.ID)
	tx.AddJob(queue.BackgroundJob(backtestKind, backtest.ID))
}

func backtestsOf(name string, number int) string { return store.RowsOf(store.RowID(name, number)) }

// auditBacktest leaves out the filter, which may name a company.
func auditBacktest(tx *store.Tx, action string, backtest *store.Backtest) {
	tx.Audit(action, backtest.Name, map[string]string{"version": strconv.Itoa(backtest.Version), "backtest": backtest.ID})
}

// Cancel ends a backtest or a shadow at once, with the report that it has so far. A finished one stays as it is.
func (b Backtests) Cancel(ctx context.Context, who auth.Identity, id string) (backtest *store.Backtest, err error) {
	if err := requireStaff(who); err != nil {
		return nil, err
	}
	err = b.queue.Change(ctx, who.Actor(), func(tx *store.Tx) (err error) {
		if backtest, err = b.Get(ctx, id); err != nil || backtest.Status.Finished() {
			return err
		}
		b.finishBacktest(tx, backtest, store.BacktestCancelled)
		auditBacktest(tx, "backtest.cancel", backtest)
		return nil
	})
	return backtest, err
}

func (s services) finishBacktest(tx *store.Tx, backtest *store.Backtest, status store.BacktestStatus) {
	backtest.Status, backtest.FinishedAt = status, &tx.Now
	s.store.Backtests().Put(tx, backtest.ID, backtest)
	s.store.Checkpoints().Delete(tx, backtest.ID)
}

// Get gives a backtest or a shadow, with its report so far.
func (b Backtests) Get(ctx context.Context, id string) (*store.Backtest, error) {
	return b.store.Backtests().Get(ctx, id)
}

// List gives a version's backtests and shadows, newest first.
func (b Backtests) List(ctx context.Context, name string, number int, paging db.Paging) (db.Page[store.Backtest], error) {
	if _, err := b.store.Versions().Get(ctx, store.RowID(name, number)); err != nil {
		return db.Page[store.Backtest]{}, err
	}
	ids, err := b.store.BacktestIDs().Page(ctx, store.Rows{Prefix: backtestsOf(name, number), Backward: true, Paging: paging})
	if err != nil {
		return db.Page[store.Backtest]{}, err
	}
	backtests, err := b.store.Backtests().Many(ctx, ids.Items)
	return db.Page[store.Backtest]{Items: backtests, Next: ids.Next}, err
}
