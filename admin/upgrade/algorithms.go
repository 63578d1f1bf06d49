package upgrade

import (
	"context"

	"github.com/assay-engine/assay/admin/algorithms"
	"github.com/assay-engine/assay/admin/backtests"
	"github.com/assay-engine/assay/admin/review"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/catalog"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/source"
)

func (u *upgrade) copyAlgorithms(ctx context.Context, tx *db.Tx) error {
	err := each(ctx, u.old, "version", func(id string, version *catalog.Version) error {
		tests, err := get[algorithms.Tests](ctx, u.old, "tests", id)
		if err != nil {
			return err
		}
		tests.Name, tests.Version, version.Kind = version.Name, version.Version, score.KindAlgorithm
		if err := algorithms.PutTests(tx, tests); err != nil {
			return err
		}
		return catalog.AddVersion(tx, version)
	})
	if err != nil {
		return err
	}
	err = each(ctx, u.old, "release",
		func(_ string, release *catalog.Release) error { return tx.Insert("releases", release) })
	if err != nil {
		return err
	}
	return each(ctx, u.old, "source", func(_ string, config *source.Config) error { return catalog.PutSource(tx, config) })
}

type oldReview struct {
	Approvals []review.Approval `json:"approvals"`
}

func (u *upgrade) copyReviews(ctx context.Context, tx *db.Tx) error {
	err := each(ctx, u.old, "review", func(id string, row *oldReview) error {
		for _, approval := range row.Approvals {
			approval.Name, approval.Version = splitRowID(id)
			if err := describeScope(ctx, tx, approval.Backtest); err != nil {
				return err
			}
			if err := tx.Insert("approvals", approval); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	release, err := catalog.CurrentRelease(ctx, tx)
	if err != nil {
		return err
	}
	err = each(ctx, u.old, "review request", func(_ string, row *review.Request) error {
		if release.Algorithms[row.Name] == row.Version {
			return nil // format 1 let a live version await review
		}
		return tx.Insert("review_requests", row)
	})
	if err != nil {
		return err
	}
	return each(ctx, u.old, "activation",
		func(_ string, row *review.Activation) error { return tx.Insert("activations", row) })
}

// describeScope adds what format 1 did not record with an approval, so that a filtered backtest does not read as whole.
func describeScope(ctx context.Context, tx *db.Tx, seen *review.SeenBacktest) error {
	if seen == nil {
		return nil
	}
	backtest, err := backtests.Find(ctx, tx, seen.ID)
	if backtest != nil {
		now := review.Seen(backtest)
		seen.Shadow, seen.Scope, seen.Shortfall = now.Shadow, now.Scope, now.Shortfall
	}
	return err
}
