// Package upgrade moves data of format 1, in which Redis held everything, into the database. It is the only reader
// of that layout (old.go).
//
//   - [Run] takes the steps in order. Each is safe to repeat, so a kill at any point resumes.
//   - preflight.go is what stops it before anything has changed, and lock.go keeps it to one process.
//   - evaluations.go copies the evaluations and checks the copy. audit.go, people.go, algorithms.go, lists.go,
//     backtests.go, followers.go and privacy.go copy the rest, through each feature's own rows.
//   - drop.go then removes the old keys, and backup.go loads a backup of format 1 for all this to work on.
package upgrade

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"

	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/history"
	"github.com/assay-engine/assay/internal/store"
)

// Reporter is told of progress, and of what the operator must know, a line at a time.
type Reporter func(line string)

type upgrade struct {
	store  *store.Store
	old    old
	db     *db.DB
	report Reporter
	id     string // of the new deployment
}

// While it runs, Redis has one of these and the id in place of its format's number. Any release refuses that,
// and this one shows it.
const (
	copying  = "an upgrade has begun and not finished: run assay upgrade. It is copying to "
	dropping = "an upgrade has begun and not finished: run assay upgrade. It has copied to "
)

// schema is the version of the tables that the copy is written for.
const schema = 1

// Run does nothing unless Redis holds format 1, or an upgrade that was cut short.
func Run(ctx context.Context, s *store.Store, d *db.DB, report Reporter) error {
	if format, err := s.StoredFormat(ctx); err != nil || !isOld(format) {
		return err
	}
	u := &upgrade{store: s, old: old{s.Client()}, db: d, report: report}
	return u.locked(ctx, u.run)
}

func isOld(format string) bool {
	return format == "1" || strings.HasPrefix(format, copying) || strings.HasPrefix(format, dropping)
}

func (u *upgrade) run(ctx context.Context) error {
	format, err := u.store.StoredFormat(ctx)
	if err != nil || !isOld(format) { // another process has just done it
		return err
	}
	if id, copied := strings.CutPrefix(format, dropping); copied {
		u.id = id
		return u.drop(ctx)
	}
	if err := u.begin(ctx, format); err != nil {
		return err
	}
	if err := u.copy(ctx); err != nil {
		return u.abandon(ctx, err)
	}
	if err := u.store.SetFormat(ctx, dropping+u.id); err != nil {
		return err
	}
	return u.drop(ctx)
}

// begin goes on with the database's partial copy only if Redis has been shut to the old release ever since.
func (u *upgrade) begin(ctx context.Context, format string) error {
	if err := u.preflight(ctx); err != nil {
		return err
	}
	loader, err := u.db.Loader(ctx)
	if err != nil {
		return err
	}
	if loader != "" && format == copying+loader {
		u.id = loader
		u.report("resuming the move to the database")
		return nil
	}
	u.id = rand.Text()
	u.report("this Redis holds data of an earlier release: moving it to the database")
	if err := u.db.BeginLoading(ctx, u.id, schema); err != nil {
		return err
	}
	return u.store.SetFormat(ctx, copying+u.id)
}

// abandon hands Redis back to the old release after a fault that would only come again. It has changed nothing there.
func (u *upgrade) abandon(ctx context.Context, cause error) error {
	if ctx.Err() != nil || store.IsOutage(cause) {
		return fmt.Errorf("the upgrade was cut short, and will resume when it is run again: %w", cause)
	}
	return errors.Join(fmt.Errorf("the upgrade failed, and the earlier release still opens this Redis: %w", cause),
		u.store.SetFormat(ctx, "1"))
}

func (u *upgrade) copy(ctx context.Context) error {
	before, err := u.old.changes(ctx)
	if err != nil {
		return err
	}
	if err := u.db.Write(ctx, func(tx *db.Tx) error { return history.Adopt(ctx, tx, u.id) }); err != nil {
		return err
	}
	for _, step := range []func(context.Context) error{
		u.copyEvaluations, u.copyReceipts, u.copyTables, u.checkEvaluations, u.checkAudit,
	} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	after, err := u.old.changes(ctx)
	if err == nil && after != before {
		return errors.New("a process of the earlier release wrote to Redis meanwhile: stop it")
	}
	if err != nil {
		return err
	}
	return u.db.Confirmed(ctx, func(db.Querier) error { return nil })
}

// copyTables copies all but the evaluations in one transaction. The audit head, which it writes, shows that it has.
func (u *upgrade) copyTables(ctx context.Context) error {
	if done, err := db.One[bool](ctx, u.db, "SELECT count(*) FROM audit_head"); err != nil || done {
		return err
	}
	u.report("copying algorithms, lists, people and the audit log")
	return u.db.Write(ctx, func(tx *db.Tx) error {
		for _, copyFeature := range []func(context.Context, *db.Tx) error{
			u.copyAudit, u.copyAccess, u.copyComments, u.copyNotifications,
			u.copyAlgorithms, u.copyLists, u.copyBacktests, u.copyReviews,
			u.copyLeaderboards, u.copyWebhooks, u.copyPrivacy,
		} {
			if err := copyFeature(ctx, tx); err != nil {
				return err
			}
		}
		return nil
	})
}
