package db

import (
	"context"
	"database/sql"
	"sync/atomic"
	"time"

	"github.com/assay-engine/assay/internal/fault"
	"github.com/assay-engine/assay/internal/pause"
)

const standbyPatience = 2 * time.Second

var (
	errNoStandby     = fault.Outage("no standby of the database confirms writes")
	errHiddenStandby = fault.Outage("the database hides how far its standby has come: grant Assay's user pg_read_all_stats")
)

// standby remembers that a primary has had one. If it then has none, that one may be about to replace it.
// A promotion begins a new timeline, on which the new primary has no rival until a standby joins it.
type standby struct{ seenOn atomic.Pointer[string] }

// Confirmed runs read, and returns once all that it saw would survive the promotion of a standby.
func (d *DB) Confirmed(ctx context.Context, read func(Querier) error) error {
	if !d.IsPostgres() {
		return read(d)
	}
	// One transaction keeps to one server, so a promotion cannot come between the read and its confirmation.
	return d.transact(ctx, d.readers, &sql.TxOptions{ReadOnly: true}, func(tx *Tx) error {
		if err := read(tx); err != nil {
			return err
		}
		return d.awaitStandby(ctx, tx)
	})
}

type walPosition struct{ Position, Timeline string }

type standbyCounts struct{ Connected, Hidden, Reached int }

// Subscribers and base backups are connected in the same way, and cannot be promoted.
const countStandbys = `
	SELECT count(*) AS connected, count(*) FILTER (WHERE state IS NULL) AS hidden,
		count(*) FILTER (WHERE flush_lsn >= $1::pg_lsn) AS reached
	FROM pg_stat_replication
	WHERE state IS DISTINCT FROM 'backup' AND application_name <> 'pg_basebackup'
		AND pid NOT IN (SELECT active_pid FROM pg_replication_slots WHERE slot_type = 'logical' AND active)`

func (d *DB) awaitStandby(ctx context.Context, tx *Tx) error {
	now, err := One[walPosition](ctx, tx, `SELECT pg_current_wal_flush_lsn()::text AS position,
		left(pg_walfile_name(pg_current_wal_lsn()), 8) AS timeline`)
	if err != nil {
		return err
	}
	for deadline := time.Now().Add(standbyPatience); ; {
		standbys, err := One[standbyCounts](ctx, tx, countStandbys, now.Position)
		if err != nil {
			return err
		}
		if standbys.Connected > 0 {
			d.standby.seenOn.Store(&now.Timeline)
		}
		switch seenOn := d.standby.seenOn.Load(); {
		case standbys.Reached > 0, seenOn == nil, *seenOn != now.Timeline:
			return nil
		case standbys.Hidden > 0:
			return errHiddenStandby
		case standbys.Connected == 0, time.Now().After(deadline):
			return errNoStandby
		}
		if err := pause.For(ctx, 2*time.Millisecond); err != nil {
			return err
		}
	}
}
