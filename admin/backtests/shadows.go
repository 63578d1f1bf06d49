package backtests

import (
	"context"

	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/catalog"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/fault"
	"github.com/assay-engine/assay/queue"
)

// Shadows tries a change on live traffic. A shadow is a backtest that reads each evaluation once it has finished,
// so it can neither change a score nor delay a reply. [Backtests] runs its job and reads its changes.
type Shadows struct{ queue *queue.Queue }

// NewShadows goes with [New].
func NewShadows(q *queue.Queue) *Shadows {
	q.OnRelease(endShadowsOf)
	return &Shadows{q}
}

// Start is [Shadows.StartChange] for one version.
func (s *Shadows) Start(
	ctx context.Context, who auth.Identity, name string, number int,
) (shadow *Backtest, created bool, err error) {
	return s.StartChange(ctx, who, catalog.OneVersion(name, number))
}

// StartChange shadows a change from now on. One that is running already is given again, and created is then false.
func (s *Shadows) StartChange(
	ctx context.Context, who auth.Identity, change catalog.Changeset,
) (shadow *Backtest, created bool, err error) {
	if err := who.RequireStaff(); err != nil {
		return nil, false, err
	}
	fresh, err := newBacktest(ctx, s.queue.DB, change)
	if err != nil {
		return nil, false, err
	}
	end, err := s.queue.History.FeedEnd(ctx)
	if err != nil {
		return nil, false, err
	}
	err = s.queue.DB.Change(ctx, who.Actor(), func(tx *db.Tx) (err error) {
		if shadow, err = followingShadow(ctx, tx, change); err != nil || shadow != nil {
			return err
		}
		if err := refuseLive(ctx, tx, change); err != nil {
			return err
		}
		shadow, created = fresh, true
		shadow.Shadow, shadow.CreatedAt = true, tx.Now
		return start(ctx, tx, s.queue, "shadow.start", shadow, Checkpoint{Feed: end})
	})
	return shadow, created, err
}

func refuseLive(ctx context.Context, tx *db.Tx, change catalog.Changeset) error {
	release, err := catalog.CurrentRelease(ctx, tx)
	if err != nil {
		return err
	}
	if change.Beyond(release).Size() == 0 {
		return fault.Conflict.Errorf("%s is live, so a shadow would show nothing", change)
	}
	return nil
}

// Stop is [Shadows.StopByID] for a version's latest shadow.
func (s *Shadows) Stop(ctx context.Context, who auth.Identity, name string, number int) (*Backtest, error) {
	shadow, err := s.Get(ctx, name, number)
	if err != nil {
		return nil, err
	}
	return s.StopByID(ctx, who, shadow.ID)
}

// StopByID ends a shadow. It still examines the evaluations up to now, and is then processed.
func (s *Shadows) StopByID(ctx context.Context, who auth.Identity, id string) (shadow *Backtest, err error) {
	if err := who.RequireStaff(); err != nil {
		return nil, err
	}
	err = s.queue.DB.Change(ctx, who.Actor(), func(tx *db.Tx) (err error) {
		switch shadow, err = get(ctx, tx, id); {
		case err != nil:
			return err
		case !shadow.Shadow:
			return fault.NotFound.Errorf("%s is a backtest, and not a shadow", id)
		case shadow.To.IsZero() && !shadow.Status.Finished():
			return stop(tx, shadow)
		}
		return nil
	})
	return shadow, err
}

// Get gives a version's latest shadow.
func (s *Shadows) Get(ctx context.Context, name string, number int) (*Backtest, error) {
	const query = "SELECT * FROM backtests WHERE name = $1 AND version = $2 AND shadow = 1 ORDER BY number DESC LIMIT 1"
	shadow, err := db.Find[Backtest](ctx, s.queue.DB, query, name, number)
	if err == nil && shadow == nil {
		return nil, fault.NotFound.Errorf("version %d of %q has never been shadowed", number, name)
	}
	return shadow, err
}

func stop(tx *db.Tx, shadow *Backtest) error {
	shadow.To = tx.Now
	audit(tx, "shadow.stop", shadow)
	return put(tx, shadow)
}

// endShadowsOf stops those whose whole change is live in a new release.
func endShadowsOf(ctx context.Context, tx *db.Tx, _, release *catalog.Release) error {
	shadows, err := following(ctx, tx)
	if err != nil {
		return err
	}
	for _, shadow := range shadows {
		if shadow.Change.Beyond(release).Size() == 0 {
			if err := stop(tx, &shadow); err != nil {
				return err
			}
		}
	}
	return nil
}

// following gives the shadows that nobody has stopped.
func following(ctx context.Context, q db.Querier) ([]Backtest, error) {
	return db.All[Backtest](ctx, q, "SELECT * FROM backtests WHERE to_time IS NULL AND finished_at IS NULL ORDER BY id")
}

func followingShadow(ctx context.Context, q db.Querier, change catalog.Changeset) (*Backtest, error) {
	shadows, err := following(ctx, q)
	for _, shadow := range shadows {
		if shadow.Change.String() == change.String() {
			return &shadow, nil
		}
	}
	return nil, err
}
