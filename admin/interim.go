package admin

import (
	"context"

	"github.com/assay-engine/assay/admin/backtests"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/store"
)

// This file serves the features that are still in Redis, and goes with them.

func (s services) endShadow(ctx context.Context, old *store.Tx, name string, number int) error {
	return s.queue.DB.Change(ctx, old.Actor, func(tx *db.Tx) error { return backtests.EndShadow(ctx, tx, name, number) })
}
