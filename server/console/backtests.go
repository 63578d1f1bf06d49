package console

import (
	"slices"

	"github.com/assay-engine/assay/admin/backtests"
	"github.com/assay-engine/assay/engine"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/fault"
)

// report is a backtest or a shadow, with a page of its changes of one kind.
type report struct {
	*backtests.Backtest
	Kind    engine.ChangeKind
	Changes db.Page[backtests.Change]
}

func (c *console) report(v *visit, backtest *backtests.Backtest, kind engine.ChangeKind, paging db.Paging) (*report, error) {
	if kind == "" {
		if kind = engine.KindChanged; backtest.Flipped > 0 {
			kind = engine.KindFlipped
		}
	}
	if backtest.Status == backtests.Failed {
		// Listing the changes runs the version again, which may be what failed.
		return &report{Backtest: backtest, Kind: kind}, nil
	}
	changes, err := c.admin.Backtests.Changes(v.ctx, backtest.ID, kind, paging)
	return &report{backtest, kind, changes}, err
}

// Running reports whether the report may yet grow.
func (r *report) Running() bool { return !r.Status.Finished() }

// Kinds are those worth a look: flips, and any other that occurred.
func (r *report) Kinds() []engine.ChangeKind {
	return slices.DeleteFunc(slices.Clone(engine.ChangeKinds), func(kind engine.ChangeKind) bool {
		return kind != engine.KindFlipped && kind != r.Kind && r.Of(kind) == 0
	})
}

// Outcomes are the rows and the columns of the before-and-after table.
func (r *report) Outcomes() []engine.Outcome {
	return slices.DeleteFunc(slices.Clone(engine.Outcomes), func(outcome engine.Outcome) bool {
		return !slices.ContainsFunc(r.Table, func(cell engine.Cell) bool { return cell.Before == outcome || cell.After == outcome })
	})
}

func (c *console) backtestPage(v *visit) error {
	backtest, err := c.admin.Backtests.Get(v.ctx, v.param("id"))
	if err != nil {
		return err
	}
	shown, err := c.report(v, backtest, engine.ChangeKind(v.query("kind")), v.paging())
	if err != nil {
		return err
	}
	return v.page("backtest", "Changes by "+backtest.Name, shown)
}

type changePage struct {
	*backtests.ChangeDetail
	Backtest *backtests.Backtest
	Old, New *traced // the old is nil if no version was live
}

func (c *console) changePage(v *visit) (err error) {
	backtest, err := c.admin.Backtests.Get(v.ctx, v.param("id"))
	if err != nil {
		return err
	}
	change, err := c.admin.Backtests.Change(v.ctx, backtest.ID, v.param("evaluation"))
	if err != nil {
		return err
	}
	page := changePage{ChangeDetail: change, Backtest: backtest}
	if page.Old, err = c.trace(v, change.EvaluationID, backtest.Name); err != nil && !fault.NotFound.Is(err) {
		return err
	}
	whatIf, err := c.admin.Algorithms.WhatIf(v.ctx, v.who, change.EvaluationID, backtest.Name, backtest.Version)
	if err == nil {
		page.New, err = c.withScript(v, whatIf)
	}
	if err != nil {
		return err
	}
	return v.page("change", change.Name, page)
}

func (c *console) startBacktest(v *visit) error {
	name, number := v.version()
	scope := backtests.NewBacktest{From: v.field("from"), To: v.field("to"), Where: v.field("where")}
	if _, err := c.admin.Backtests.Start(v.ctx, v.who, name, number, scope); err != nil {
		return err
	}
	return v.redirect(versionPath(name, number) + "#backtest")
}

func (c *console) cancelBacktest(v *visit) error {
	backtest, err := c.admin.Backtests.Cancel(v.ctx, v.who, v.param("id"))
	if err != nil {
		return err
	}
	return v.redirect(versionPath(backtest.Name, backtest.Version) + "#backtest")
}

func (c *console) startShadow(v *visit) error {
	name, number := v.version()
	if _, _, err := c.admin.Shadows.Start(v.ctx, v.who, name, number); err != nil {
		return err
	}
	return v.redirect(versionPath(name, number) + "#shadow")
}

func (c *console) stopShadow(v *visit) error {
	name, number := v.version()
	if _, err := c.admin.Shadows.Stop(v.ctx, v.who, name, number); err != nil {
		return err
	}
	return v.redirect(versionPath(name, number) + "#shadow")
}
