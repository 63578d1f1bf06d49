package backtests

import (
	"context"

	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/catalog"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/fault"
	"github.com/assay-engine/assay/queue"
)

// Shadows tries a version on live traffic. A shadow is a backtest that reads each evaluation once it has finished,
// so it can neither change a score nor delay a reply. [Backtests] runs its job and reads its changes.
type Shadows struct{ queue *queue.Queue }

// NewShadows goes with [New].
func NewShadows(q *queue.Queue) *Shadows {
	q.OnRelease(func(ctx context.Context, tx *db.Tx, before, after *catalog.Release) error {
		for name, version := range catalog.Between(before, after).Versions {
			if err := EndShadow(ctx, tx, name, version); err != nil {
				return err
			}
		}
		return nil
	})
	return &Shadows{q}
}

// Start shadows a version from now on. One that is running already is given again, and created is then false.
func (s *Shadows) Start(
	ctx context.Context, who auth.Identity, name string, number int,
) (shadow *Backtest, created bool, err error) {
	if err := who.RequireStaff(); err != nil {
		return nil, false, err
	}
	if _, err := s.queue.Catalog.Algorithm(ctx, name, number); err != nil {
		return nil, false, err
	}
	end, err := s.queue.History.FeedEnd(ctx)
	if err != nil {
		return nil, false, err
	}
	err = s.queue.DB.Change(ctx, who.Actor(), func(tx *db.Tx) (err error) {
		if shadow, err = latestShadow(ctx, tx, name, number); err != nil || isFollowing(shadow) {
			return err
		}
		if err := refuseLive(ctx, tx, name, number); err != nil {
			return err
		}
		shadow, created = &Backtest{Name: name, Version: number, Shadow: true, CreatedAt: tx.Now}, true
		return start(ctx, tx, s.queue, "shadow.start", shadow, Checkpoint{Feed: end})
	})
	return shadow, created, err
}

func refuseLive(ctx context.Context, tx *db.Tx, name string, number int) error {
	release, err := catalog.CurrentRelease(ctx, tx)
	if err != nil {
		return err
	}
	if release.Algorithms[name] == number {
		return fault.Conflict.Errorf("version %d of %s is live, so a shadow would show nothing", number, name)
	}
	return nil
}

// Stop ends a version's shadow. It still examines the evaluations up to now, and is then processed.
func (s *Shadows) Stop(ctx context.Context, who auth.Identity, name string, number int) (*Backtest, error) {
	if err := who.RequireStaff(); err != nil {
		return nil, err
	}
	err := s.queue.DB.Change(ctx, who.Actor(), func(tx *db.Tx) error { return EndShadow(ctx, tx, name, number) })
	if err != nil {
		return nil, err
	}
	return s.Get(ctx, name, number)
}

// Get gives a version's latest shadow.
func (s *Shadows) Get(ctx context.Context, name string, number int) (*Backtest, error) {
	shadow, err := latestShadow(ctx, s.queue.DB, name, number)
	if err == nil && shadow == nil {
		return nil, fault.NotFound.Errorf("version %d of %q has never been shadowed", number, name)
	}
	return shadow, err
}

// EndShadow stops a version's shadow, if one is running, as part of another change.
func EndShadow(ctx context.Context, tx *db.Tx, name string, number int) error {
	shadow, err := latestShadow(ctx, tx, name, number)
	if err != nil || !isFollowing(shadow) {
		return err
	}
	shadow.To = tx.Now
	audit(tx, "shadow.stop", shadow)
	return put(tx, shadow)
}

func latestShadow(ctx context.Context, q db.Querier, name string, number int) (*Backtest, error) {
	const query = "SELECT * FROM backtests WHERE name = $1 AND version = $2 AND shadow = 1 ORDER BY number DESC LIMIT 1"
	return db.Find[Backtest](ctx, q, query, name, number)
}

func isFollowing(shadow *Backtest) bool {
	return shadow != nil && shadow.To.IsZero() && !shadow.Status.Finished()
}
