package backtests

import (
	"context"

	"github.com/assay-engine/assay/internal/catalog"
	"github.com/assay-engine/assay/internal/db"
)

// Latest gives the newest backtest of exactly this change, and its newest shadow. Each may be nil.
func (b *Backtests) Latest(ctx context.Context, change catalog.Changeset) (backtest, shadow *Backtest, err error) {
	name, version := change.Only()
	wanted := change.String()
	// The limit keeps a page quick after years of daily use. A report further back than that is out of date.
	const query = "SELECT * FROM backtests WHERE name = $1 AND version = $2 ORDER BY number DESC LIMIT 500"
	err = db.Each(ctx, b.queue.DB, func(row Backtest) bool {
		switch {
		case row.Change.String() != wanted:
		case row.Shadow && shadow == nil:
			shadow = &row
		case !row.Shadow && backtest == nil:
			backtest = &row
		}
		return backtest == nil || shadow == nil
	}, query, name, version)
	return backtest, shadow, err
}
