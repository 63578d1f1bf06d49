package db

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"sync/atomic"
	"time"

	"github.com/assay-engine/assay/internal/disk"
	"github.com/assay-engine/assay/internal/fault"
	"github.com/assay-engine/assay/internal/pause"
)

const (
	probeInterval = 250 * time.Millisecond
	probeTimeout  = 3 * time.Second

	// commitPatience ends the wait for a synchronous standby that hangs, which PostgreSQL itself never does.
	commitPatience = 10 * time.Second
)

var (
	// ErrUnreachable is the outage of a database that gives no answer.
	ErrUnreachable = fault.Outage("the database is not answering")
	errDiskFull    = fault.Outage("the database's disk is full, or nearly")
	errSlowCommit  = fault.Outage("the database does not complete writes: check its disk and its synchronous standby")
)

// health is what this process knows of the database without asking.
type health struct {
	probes   *sql.DB       // nil for SQLite, which is no server
	toSearch time.Duration // the longest that it takes to try every host of the URL
	uptime   atomic.Pointer[uptime]
	cramped  atomic.Bool // SQLite's disk has only its reserve left
}

// uptime ends when a probe fails.
type uptime struct {
	context.Context
	end context.CancelFunc
}

func (h *health) recover() {
	ctx, end := context.WithCancel(context.Background())
	h.uptime.Store(&uptime{ctx, end})
}

// Ready gives the reason why the database takes no new work, if there is one, without asking it.
func (d *DB) Ready() error {
	switch {
	case d.health.uptime.Load().Err() != nil:
		return ErrUnreachable
	case d.health.cramped.Load():
		return errDiskFull
	}
	return nil
}

// Watch keeps [DB.Ready] current, and logs its changes, until ctx ends.
func (d *DB) Watch(ctx context.Context, log *slog.Logger) {
	for pause.For(ctx, probeInterval) == nil {
		if !d.IsPostgres() {
			d.watchDisk(log)
			continue
		}
		switch err := d.probe(); {
		case err != nil && d.Ready() == nil:
			log.Warn("the database is down", "cause", err)
			d.health.uptime.Load().end()
		case err == nil && d.Ready() != nil:
			log.Info("the database is up again")
			closeIdle(d.readers) // they may lead to a server that hangs, and has been replaced
			d.health.recover()
		}
	}
}

func (d *DB) watchDisk(log *slog.Logger) {
	dir := filepath.Dir(d.path)
	space, err := disk.Of(dir)
	if cramped := err == nil && space.Spare() < 0; !d.health.cramped.Swap(cramped) && cramped {
		log.Warn("refusing new work", "reason", errDiskFull, "dir", dir, "free_bytes", space.Free)
	}
}

func (d *DB) probe() error {
	timeout := probeTimeout
	if d.Ready() != nil {
		timeout += d.health.toSearch // or a host that hangs would hide those after it
	}
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	var readOnly string
	err := d.health.probes.QueryRowContext(ctx, "SHOW transaction_read_only").Scan(&readOnly)
	if err == nil && readOnly == "on" {
		closeIdle(d.health.probes)
		return errors.New("the server is no longer the primary")
	}
	return err
}

func closeIdle(pool *sql.DB) {
	pool.SetMaxIdleConns(0)
	pool.SetMaxIdleConns(postgresConnections)
}

// guard stands around every use of the database. It spares callers the wait for one that is known to be down,
// and frees those who were waiting when it went down.
func (d *DB) guard(ctx context.Context, use func(context.Context) error) error {
	if d.health.probes == nil {
		return use(ctx)
	}
	if err := d.Ready(); err != nil {
		return err
	}
	guarded, cancel := context.WithCancel(ctx)
	defer cancel()
	stop := context.AfterFunc(d.health.uptime.Load(), cancel)
	defer stop()
	err := use(guarded)
	if err != nil && guarded.Err() != nil && ctx.Err() == nil {
		return ErrUnreachable
	}
	return err
}

// classify marks an error of the driver that belongs to an outage.
func classify(err error) error {
	if err == nil {
		return nil
	}
	if outage := cmp.Or(sqliteOutage(err), postgresOutage(err)); outage != nil {
		return fmt.Errorf("%w: %w", outage, err)
	}
	return err
}
