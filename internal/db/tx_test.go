package db_test

import (
	"errors"
	"sync"
	"testing"

	"github.com/assay-engine/assay/internal/db"
)

func TestChangesOfSeveralProcessesAreSerialAndAudited(t *testing.T) {
	onBoth(t, func(t *testing.T, url string) {
		d, ctx := open(t, url), t.Context()
		exec(t, d, "CREATE TABLE counter (n BIGINT)")
		exec(t, d, "INSERT INTO counter VALUES (0)")
		increment := func(tx *db.Tx) error {
			n, err := db.One[int](ctx, tx, "SELECT n FROM counter")
			if err != nil {
				return err
			}
			tx.Audit("count", "", nil)
			return tx.Exec("UPDATE counter SET n = $1", n+1)
		}
		var group sync.WaitGroup
		for range 4 {
			process := open(t, url)
			for range 10 {
				group.Go(func() {
					if err := process.Change(ctx, "test", increment); err != nil {
						t.Error(err)
					}
				})
			}
		}
		group.Wait()
		n, err := db.One[int](ctx, d, "SELECT n FROM counter")
		check(t, err)
		verdict, err := d.VerifyAudit(ctx)
		check(t, err)
		if n != 40 || !verdict.Intact || verdict.Head.Number != 40 {
			t.Errorf("got %d and %+v", n, verdict)
		}
	})
}

func TestARefusedChangeLeavesNothing(t *testing.T) {
	onBoth(t, func(t *testing.T, url string) {
		d, ctx := open(t, url), t.Context()
		exec(t, d, "CREATE TABLE things (n BIGINT)")
		refusal, committed := errors.New("refused"), 0
		add := func(outcome error) func(*db.Tx) error {
			return func(tx *db.Tx) error {
				check(t, tx.Exec("INSERT INTO things VALUES (1)"))
				tx.Audit("thing.add", "", nil)
				tx.AfterCommit(func() { committed++ })
				return outcome
			}
		}
		if err := d.Change(ctx, "ana", add(refusal)); !errors.Is(err, refusal) {
			t.Errorf("a change that failed gave %v", err)
		}
		barred := db.WithPrecondition(ctx, func(*db.Tx) error { return refusal })
		if err := d.Change(barred, "ana", add(nil)); !errors.Is(err, refusal) {
			t.Errorf("a change whose precondition failed gave %v", err)
		}
		check(t, d.Change(ctx, "ana", add(nil)))

		things, err := db.One[int](ctx, d, "SELECT count(*) FROM things")
		check(t, err)
		log, err := d.AuditLog(ctx, db.AuditQuery{}, db.Paging{})
		check(t, err)
		if things != 1 || committed != 1 || len(log.Items) != 1 {
			t.Errorf("got %d rows, %d commits and the log %+v", things, committed, log.Items)
		}
	})
}

func TestASnapshotSeesOneMoment(t *testing.T) {
	onBoth(t, func(t *testing.T, url string) {
		d, ctx := open(t, url), t.Context()
		exec(t, d, "CREATE TABLE things (n BIGINT)")
		check(t, d.Snapshot(ctx, func(tx *db.Tx) error {
			for range 2 {
				if things, err := db.One[int](ctx, tx, "SELECT count(*) FROM things"); err != nil || things != 0 {
					t.Errorf("saw %d rows: %v", things, err)
				}
				exec(t, d, "INSERT INTO things VALUES (1)")
			}
			return nil
		}))
	})
}
