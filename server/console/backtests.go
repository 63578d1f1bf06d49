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

func (c *console) report(
	r *request, backtest *backtests.Backtest, kind engine.ChangeKind, paging db.Paging,
) (*report, error) {
	if kind == "" {
		if kind = backtest.FirstKind(); kind == engine.KindChanged && backtest.Flipped > 0 {
			kind = engine.KindFlipped
		}
	}
	if backtest.Status == backtests.Failed {
		// Listing the changes tries the change again, which may be what failed.
		return &report{Backtest: backtest, Kind: kind}, nil
	}
	changes, err := c.admin.Backtests.Changes(r.ctx, backtest.ID, kind, paging)
	return &report{backtest, kind, changes}, err
}

// Running reports whether the report may yet grow.
func (r *report) Running() bool { return !r.Status.Finished() }

// Kinds are those worth a look: any that occurred, and the one that is shown.
func (r *report) Kinds() []engine.ChangeKind {
	return slices.DeleteFunc(slices.Clone(engine.ChangeKinds), func(kind engine.ChangeKind) bool {
		repeats := kind == engine.KindUndecidedChanged && !r.Decided() // all that changed
		return kind != r.Kind && (r.Of(kind) == 0 || repeats)
	})
}

// Home is the page, within the console, from which a backtest's change goes live.
func (r *report) Home() string { return homeOf(r.Backtest) }

func homeOf(backtest *backtests.Backtest) string {
	if backtest.Name != "" {
		return versionPath(backtest.Name, backtest.Version)
	}
	return proposalPath(backtest.Change)
}

func (c *console) backtestPage(r *request) error {
	backtest, err := c.admin.Backtests.Get(r.ctx, r.param("id"))
	if err != nil {
		return err
	}
	shown, err := c.report(r, backtest, engine.ChangeKind(r.query("kind")), r.paging())
	if err != nil {
		return err
	}
	return r.page("backtest", "Changes by "+backtest.Change.String(), shown)
}

type changePage struct {
	*backtests.ChangeDetail
	Backtest *report
	Old, New *traced // of a change to one algorithm; the old is nil if no version was live
}

func (c *console) changePage(r *request) (err error) {
	backtest, err := c.admin.Backtests.Get(r.ctx, r.param("id"))
	if err != nil {
		return err
	}
	change, err := c.admin.Backtests.Change(r.ctx, backtest.ID, r.param("evaluation"))
	if err != nil {
		return err
	}
	page := changePage{ChangeDetail: change, Backtest: &report{Backtest: backtest}}
	if backtest.Name == "" || change.Algorithm != backtest.Name {
		return r.page("change", change.Name, page)
	}
	if page.Old, err = c.trace(r, change.EvaluationID, backtest.Name); err != nil && !fault.NotFound.Is(err) {
		return err
	}
	whatIf, err := c.admin.Algorithms.WhatIf(r.ctx, r.who, change.EvaluationID, backtest.Name, backtest.Version)
	if err == nil {
		page.New, err = c.withScript(r, whatIf)
	}
	if err != nil {
		return err
	}
	return r.page("change", change.Name, page)
}

func (r *request) scope() backtests.NewBacktest {
	return backtests.NewBacktest{From: r.field("from"), To: r.field("to"), Where: r.field("where")}
}

func (c *console) startBacktest(r *request) error {
	name, number := r.version()
	if _, err := c.admin.Backtests.Start(r.ctx, r.who, name, number, r.scope()); err != nil {
		return err
	}
	return r.redirect(versionPath(name, number) + "#backtest")
}

func (c *console) cancelBacktest(r *request) error {
	backtest, err := c.admin.Backtests.Cancel(r.ctx, r.who, r.param("id"))
	if err != nil {
		return err
	}
	return r.redirect(homeOf(backtest) + "#backtest")
}

func (c *console) startShadow(r *request) error {
	name, number := r.version()
	if _, _, err := c.admin.Shadows.Start(r.ctx, r.who, name, number); err != nil {
		return err
	}
	return r.redirect(versionPath(name, number) + "#shadow")
}

func (c *console) stopShadow(r *request) error {
	name, number := r.version()
	if _, err := c.admin.Shadows.Stop(r.ctx, r.who, name, number); err != nil {
		return err
	}
	return r.redirect(versionPath(name, number) + "#shadow")
}
