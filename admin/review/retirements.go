package review

import (
	"context"
	"strconv"

	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/catalog"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/fault"
)

// Retire takes an algorithm out of use. Its versions stay, and its past decisions still replay.
func (r *Reviews) Retire(ctx context.Context, who auth.Identity, name string) error {
	if err := who.Require(auth.Admin); err != nil {
		return err
	}
	return r.catalog.Change(ctx, who.Actor(), func(tx *db.Tx, current *catalog.Release) error {
		version := current.Algorithms[name]
		if version == 0 {
			return checkExists(ctx, tx, name)
		}
		next, err := catalog.AddRelease(tx, current, func(next *catalog.Release) { delete(next.Algorithms, name) })
		if err != nil {
			return err
		}
		details := map[string]string{"version": strconv.Itoa(version), "release": strconv.Itoa(next.Number)}
		tx.Audit("algorithm.retire", name, details)
		return nil
	})
}

func checkExists(ctx context.Context, q db.Querier, name string) error {
	latest, err := catalog.LatestVersion(ctx, q, name)
	if err == nil && latest == 0 {
		return fault.NotFound.Errorf("there is no algorithm %q", name)
	}
	return err
}
