package access

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/db"
)

// SetRateLimit changes a key's limit, or with nil removes it. Once it returns, every process goes by the new one.
func (k *Keys) SetRateLimit(ctx context.Context, who auth.Identity, name string, limit *auth.RateLimit) (*Key, error) {
	if err := who.Require(auth.Admin); err != nil {
		return nil, err
	}
	if err := checkRateLimit("", limit); err != nil {
		return nil, err
	}
	var key *Key
	err := changeAccess(ctx, k.db, who, func(tx *db.Tx) (err error) {
		if key, err = getKey(ctx, tx, name); err != nil {
			return err
		}
		key.RateLimit = limit
		tx.Audit("key.limit", name, map[string]string{"rate_limit": describeLimit(limit)})
		return tx.Exec("UPDATE api_keys SET rate_limit = $1 WHERE name = $2", limit, name)
	})
	return key, err
}

// checkRateLimit also fills in the burst.
func checkRateLimit(prefix string, limit *auth.RateLimit) error {
	const least, most = 0.001, 1_000_000
	switch {
	case limit == nil:
		return nil
	case !(limit.PerSecond >= least && limit.PerSecond <= most): // so that NaN fails too
		return score.Invalid(prefix+"per_second", "must be from %g to %d", least, most)
	case limit.Burst < 0 || limit.Burst > most:
		return score.Invalid(prefix+"burst", "must be from 1 to %d", most)
	}
	limit.Burst = cmp.Or(limit.Burst, int(math.Ceil(limit.PerSecond)))
	return nil
}

func describeLimit(limit *auth.RateLimit) string {
	if limit == nil {
		return "none"
	}
	return fmt.Sprintf("%g a second, in bursts of %d", limit.PerSecond, limit.Burst)
}
