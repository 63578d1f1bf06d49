package db

import (
	"context"
	"database/sql"
	"time"

	"github.com/assay-engine/assay/internal/fault"
	"github.com/assay-engine/assay/internal/pause"
)

// A primary that has had a standby and now has none may be about to be replaced by it, so nothing is safe there.
// The database remembers that it had one, so that a process which starts meanwhile knows it too.
// A promotion begins a new timeline, on which the new primary has no rival until a standby joins it.

const standbyPatience = 2 * time.Second

var (
	errNoStandby = fault.Outage("no standby of the database confirms writes: " +
		"bring it back or, if it is gone for good, run assay retire-standby")
	errNoSynchronousStandby = fault.Outage("no synchronous standby of the database confirms writes: " +
		"bring it back, or clear synchronous_standby_names")
	errHiddenStandby = fault.Outage(
		"the database hides how far its standby has come: grant Assay's user pg_read_all_stats")
)

// Confirmed runs read, and returns once all that it saw would survive the promotion of a standby.
func (d *DB) Confirmed(ctx context.Context, read func(Querier) error) error {
	if !d.IsPostgres() {
		return read(d)
	}
	var found Replication
	// One transaction keeps to one server, so a promotion cannot come between the read and its confirmation.
	err := d.transact(ctx, d.readers, &sql.TxOptions{ReadOnly: true}, func(tx *Tx) (err error) {
		if err := read(tx); err != nil {
			return err
		}
		found, err = awaitStandby(ctx, tx)
		return err
	})
	if err != nil {
		return err
	}
	if found.Streaming > 0 && !found.Remembered {
		err := d.Write(ctx, func(tx *Tx) error {
			return tx.Exec("INSERT INTO standby_timelines VALUES ($1) ON CONFLICT DO NOTHING", found.Timeline)
		})
		if err != nil {
			return err
		}
	}
	return found.Refusal()
}

// RetireStandby lets a primary go on without the standby that it had.
func (d *DB) RetireStandby(ctx context.Context) error {
	return d.Change(ctx, System, func(tx *Tx) error {
		tx.Audit("standby.retire", "deployment", nil)
		return tx.Exec("DELETE FROM standby_timelines")
	})
}

// Replication is how far the standbys are with what a primary had written at one moment.
type Replication struct {
	primary
	standbys
}

type primary struct {
	Position, Timeline string
	Synchronous        bool // commits wait for a standby, and only such a one may be promoted
	Remembered         bool // it has had a standby on this timeline
}

const readPrimary = `
	SELECT pg_current_wal_flush_lsn()::text AS position, wal.timeline,
		(current_setting('synchronous_standby_names') <> '')::int AS synchronous,
		EXISTS (SELECT FROM standby_timelines WHERE timeline = wal.timeline)::int AS remembered
	FROM (SELECT left(pg_walfile_name(pg_current_wal_lsn()), 8) AS timeline) wal`

// A standby that is connected and not yet streaming is catching up.
type standbys struct{ Connected, Streaming, Hidden, Reached int }

// Subscribers, base backups and archivers of the log are connected in the same way, and cannot be promoted.
const countStandbys = `
	SELECT count(*) AS connected, count(*) FILTER (WHERE state = 'streaming') AS streaming,
		count(*) FILTER (WHERE state IS NULL) AS hidden,
		count(*) FILTER (WHERE flush_lsn >= $1::pg_lsn
			AND (sync_state IN ('sync', 'quorum') OR current_setting('synchronous_standby_names') = '')) AS reached
	FROM pg_stat_replication
	WHERE sync_state IN ('sync', 'quorum')
		OR (state IS NULL OR replay_lsn IS NOT NULL) AND application_name <> 'pg_basebackup'
		AND pid NOT IN (SELECT active_pid FROM pg_replication_slots WHERE slot_type = 'logical' AND active)`

// Refusal gives the reason why those writes might not survive a promotion, if there is one.
func (r Replication) Refusal() error {
	switch {
	case r.Reached > 0:
		return nil
	case r.Hidden > 0:
		return errHiddenStandby
	case r.Synchronous:
		return errNoSynchronousStandby
	case r.Remembered, r.Streaming > 0:
		return errNoStandby
	}
	return nil
}

// awaitStandby gives a standby that is connected a moment to get all that has been committed.
func awaitStandby(ctx context.Context, tx *Tx) (found Replication, err error) {
	if found.primary, err = One[primary](ctx, tx, readPrimary); err != nil {
		return found, err
	}
	deadline := time.Now().Add(standbyPatience)
	for delay := time.Millisecond; ; delay = min(2*delay, 50*time.Millisecond) {
		if found.standbys, err = One[standbys](ctx, tx, countStandbys, found.Position); err != nil {
			return found, err
		}
		if found.Refusal() == nil || found.Connected == found.Hidden || time.Now().After(deadline) {
			return found, nil
		}
		if err := pause.For(ctx, delay); err != nil {
			return found, classify(err)
		}
	}
}
