package upgrade

import (
	"context"

	"github.com/assay-engine/assay/admin/backtests"
	"github.com/assay-engine/assay/engine"
	"github.com/assay-engine/assay/internal/catalog"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/record"
	"github.com/assay-engine/assay/queue"
)

// copyBacktests lets a shadow go on where it was. A backtest under way begins again, since it went shard by shard.
func (u *upgrade) copyBacktests(ctx context.Context, tx *db.Tx) error {
	return each(ctx, u.old, "backtest", func(id string, backtest *backtests.Backtest) error {
		completeBacktest(backtest)
		restart := !backtest.Status.Finished() && !backtest.Shadow
		if restart {
			backtest.Status, backtest.Report, backtest.Skipped = backtests.Waiting, engine.Report{}, backtests.Skipped{}
		} else if err := u.copyChanges(ctx, tx, id); err != nil {
			return err
		}
		if err := backtests.Add(ctx, tx, backtest); err != nil || backtest.Status.Finished() {
			return err
		}
		checkpoint, err := get[backtests.Checkpoint](ctx, u.old, "checkpoint", id)
		if err != nil {
			return err
		}
		if restart {
			checkpoint.Span = queue.Span{After: record.IDAt(backtest.From), Before: record.IDAt(backtest.To)}
		}
		_, err = queue.AddJob(tx, backtests.JobKind, id, checkpoint)
		return err
	})
}

// completeBacktest adds what format 1 had no need of: each was of one version, and no policy decided anything.
func completeBacktest(backtest *backtests.Backtest) {
	backtest.Change = catalog.OneVersion(backtest.Name, backtest.Version)
	backtest.UndecidedChanged = backtest.Changed
	if backtest.Examined > 0 {
		backtest.Decisions = engine.Table{{Transition: undecided, Count: backtest.Examined}}
		backtest.Algorithms = []engine.AlgorithmTable{{Name: backtest.Name, Table: backtest.Table}}
	}
	for _, each := range backtest.TrustShift.Distribution {
		backtest.TrustShift.Sum += each.Shift * float64(each.Count)
	}
}

var undecided = engine.Transition{Before: engine.Undecided, After: engine.Undecided}

// copyChanges joins the lists of each kind, whose items were an ID and a byte for each outcome.
func (u *upgrade) copyChanges(ctx context.Context, tx *db.Tx, backtest string) error {
	var entries []backtests.Entry
	places := map[record.ID]int{}
	for _, kind := range engine.ChangeKinds {
		err := u.old.eachItem(ctx, controlKey("changes:"+backtest+":"+string(kind)), func(items []string) error {
			for _, item := range items {
				id, outcomes := idOf(item), item[len(record.ID{}):]
				if _, met := places[id]; !met {
					transition := engine.Transition{Before: engine.Outcomes[outcomes[0]], After: engine.Outcomes[outcomes[1]]}
					entry := backtests.Entry{ID: id, Transition: transition, Decision: undecided}
					places[id], entries = len(entries), append(entries, entry)
				}
				entries[places[id]].Kinds |= kind.Set()
				if kind == engine.KindChanged {
					entries[places[id]].Kinds |= engine.KindUndecidedChanged.Set()
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return backtests.AddEntries(ctx, tx, backtest, entries)
}
