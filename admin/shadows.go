package admin

import (
	"cmp"
	"context"

	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/fault"
	"github.com/assay-engine/assay/internal/store"
)

// Shadows tries a version on live traffic. A shadow is a backtest that reads each evaluation once it has finished,
// so it can neither change a score nor delay a reply. [Backtests] reads its changes.
type Shadows struct{ services }

// Start shadows a version from now on. One that is running already is given again, and created is then false.
func (s Shadows) Start(ctx context.Context, who auth.Identity, name string, number int) (shadow *store.Backtest, created bool, err error) {
	if _, err := s.versionFor(ctx, who, name, number); err != nil {
		return nil, false, err
	}
	err = s.queue.Change(ctx, who.Actor(), func(tx *store.Tx) (err error) {
		shadow, err = s.latestShadow(ctx, name, number)
		if created = !isFollowing(shadow); err != nil || !created {
			return err
		}
		release, releaseErr := s.store.CurrentRelease(ctx)
		end, feedErr := s.store.FeedEnd(ctx)
		if err := cmp.Or(releaseErr, feedErr); err != nil {
			return err
		}
		if release.Algorithms[name] == number {
			return fault.Conflict.Errorf("version %d of %s is live, so a shadow would show nothing", number, name)
		}
		shadow = &store.Backtest{Name: name, Version: number, Shadow: true}
		s.addBacktest(tx, shadow, store.Checkpoint{Feed: end})
		s.store.ShadowIDs().Put(tx, store.RowID(name, number), &shadow.ID)
		auditBacktest(tx, "shadow.start", shadow)
		return nil
	})
	return shadow, created, err
}

// Stop ends a version's shadow. It still examines the evaluations up to now, and is then processed.
func (s Shadows) Stop(ctx context.Context, who auth.Identity, name string, number int) (*store.Backtest, error) {
	if err := requireStaff(who); err != nil {
		return nil, err
	}
	if err := s.queue.Change(ctx, who.Actor(), func(tx *store.Tx) error { return s.endShadow(ctx, tx, name, number) }); err != nil {
		return nil, err
	}
	return s.Get(ctx, name, number)
}

// Get gives a version's latest shadow.
func (s Shadows) Get(ctx context.Context, name string, number int) (*store.Backtest, error) {
	shadow, err := s.latestShadow(ctx, name, number)
	if err == nil && shadow == nil {
		err = fault.NotFound.Errorf("version %d of %q has never been shadowed", number, name)
	}
	return shadow, err
}

func (s services) latestShadow(ctx context.Context, name string, number int) (*store.Backtest, error) {
	id, err := s.store.ShadowIDs().Find(ctx, store.RowID(name, number))
	if err != nil || id == nil {
		return nil, err
	}
	return s.store.Backtests().Get(ctx, *id)
}

func (s services) endShadow(ctx context.Context, tx *store.Tx, name string, number int) error {
	shadow, err := s.latestShadow(ctx, name, number)
	if err == nil && isFollowing(shadow) {
		shadow.To = tx.Now
		s.store.Backtests().Put(tx, shadow.ID, shadow)
		auditBacktest(tx, "shadow.stop", shadow)
	}
	return err
}

func isFollowing(shadow *store.Backtest) bool {
	return shadow != nil && shadow.To.IsZero() && !shadow.Status.Finished()
}
