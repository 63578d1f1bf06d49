package privacy

import (
	"context"

	"github.com/assay-engine/assay/admin/batches"
	"github.com/assay-engine/assay/admin/privacy/mention"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/record"
)

// eraseUnscored takes the subject out of the files that are still being scored, or they would bring it back.
// It comes first, so that the later steps find any row that was submitted before it, and again once names are known.
func (s *erasureStep) eraseUnscored(ctx context.Context) error {
	if s.erasure.DryRun {
		return nil
	}
	search := mention.NewSearch(s.Subject)
	rows, err := batches.FindUnscored(ctx, s.queue.DB, func(snapshot []byte) bool {
		unscored := &score.Evaluation{Company: snapshot}
		if !search.Possible(unscored) {
			return false
		}
		company, err := score.ParseCompany(snapshot)
		return err == nil && search.In(unscored, company).Snapshot
	})
	if err != nil || len(rows) == 0 {
		return err
	}
	return s.job.Save(ctx, func(tx *db.Tx) error {
		guard, err := readGuard(ctx, tx)
		if err != nil || guard.holds.covers(s.Subject) {
			return err
		}
		return rows.Erase(ctx, tx, func(snapshot []byte) (held bool) {
			company, err := score.ParseCompany(snapshot)
			return err == nil && guard.holds.coversEvaluation(
				&record.Summary{Evaluation: &score.Evaluation{Company: snapshot}, Subject: &company.Subject})
		})
	})
}
