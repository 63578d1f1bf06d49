package leaderboards

import (
	"context"

	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/filter"
	"github.com/assay-engine/assay/internal/history"
	"github.com/assay-engine/assay/internal/record"
)

// keptVerdict is a row of leaderboard_verdicts. With it a company keeps its row after a member's erasure, whether the
// board had read the evaluation by then or not, and gets the same row whenever the board fills again.
type keptVerdict struct {
	Evaluation record.ID
	Board      string
	Matches    bool
	Score      float64
}

// KeepVerdicts records what each board makes of the snapshots that a member's erasure is removing, and forgets that
// for evaluations that lose their company. An erasure calls it in the change that erases them.
func KeepVerdicts(ctx context.Context, tx *db.Tx, erased []history.Erased) error {
	boards, err := Definitions(ctx, tx)
	if err != nil {
		return err
	}
	for _, board := range boards {
		if err := board.keepVerdicts(tx, erased); err != nil {
			return err
		}
	}
	return nil
}

func (d *Definition) keepVerdicts(tx *db.Tx, erased []history.Erased) error {
	expressions, err := filter.Compile(d.Where, d.RankBy)
	if err != nil || !expressions.ReadsCompany() {
		return err
	}
	for _, e := range erased {
		was, err := e.Was.Summary()
		switch {
		case err != nil: // no board has ranked a damaged record
			continue
		case was.Erased() && e.Subject == nil:
			err = tx.Exec("DELETE FROM leaderboard_verdicts WHERE evaluation = $1 AND board = $2", e.Was.ID, d.ID)
		case !was.Erased() && e.Erased() && e.Subject != nil:
			verdict, _ := expressions.Apply(e.Was) // one that is damaged does not match
			err = tx.Insert("leaderboard_verdicts", keptVerdict{e.Was.ID, d.ID, verdict.Matches, verdict.Score})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// recall mends a verdict for which the snapshot was needed. A board that is newer than the erasure has none kept, and
// counts the evaluation among its errors.
func (r *ranker) recall(ctx context.Context, evaluation record.ID, verdict *filter.Verdict) error {
	kept, err := db.Find[keptVerdict](ctx, r.queue.DB,
		"SELECT * FROM leaderboard_verdicts WHERE evaluation = $1 AND board = $2", evaluation, r.board.ID)
	if kept != nil {
		verdict.Matches, verdict.Score, verdict.Erased = kept.Matches, kept.Score, nil
	}
	return err
}
