package privacy

import (
	"context"
	"time"

	"github.com/assay-engine/assay/internal/db"
)

// SearchingSince gives the start of the oldest erasure that has yet to find all that it must. It is zero if none has.
func SearchingSince(ctx context.Context, q db.Querier) (time.Time, error) {
	return db.One[time.Time](ctx, q, `SELECT min(e.created_at) FROM jobs j JOIN erasures e ON e.id = j.subject
		WHERE j.kind = $1 AND e.dry_run = 0`, erasureKind)
}
