package catalog

import (
	"context"
	"time"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/record"
)

// ClearedMatches gives the ids of a company's matches that were cleared at a time. The zero time stands for now.
func ClearedMatches(
	ctx context.Context, q db.Querier, company record.CompanyRef, at time.Time,
) (map[string]bool, error) {
	query, args := "SELECT match_id FROM clearings WHERE company = $1 AND withdrawn_at IS NULL", []any{company}
	if !at.IsZero() {
		query, args = `SELECT match_id FROM clearings
			WHERE company = $1 AND cleared_at <= $2 AND (withdrawn_at IS NULL OR withdrawn_at > $2)`, append(args, at)
	}
	cleared := map[string]bool{}
	return cleared, db.Each(ctx, q, func(id string) bool {
		cleared[id] = true
		return true
	}, query, args...)
}

// Clearings is the [engine.Clearings] of every release. It has no cache, so a clearing or its withdrawal binds every
// process at once. Only a run with a hit asks.
func (c *Catalog) Clearings(ctx context.Context, company score.CompanyKey, at time.Time) (map[string]bool, error) {
	return ClearedMatches(ctx, c.db, record.RefOf(company), at)
}
