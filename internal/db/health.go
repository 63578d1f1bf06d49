package db

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/assay-engine/assay/internal/fault"
	"github.com/assay-engine/assay/internal/pause"
)

const (
	probeInterval = 250 * time.Millisecond
	probeTimeout  = 3 * time.Second
)

var (
	// ErrUnreachable is the outage of a database that gives no answer.
	ErrUnreachable = fault.Outage("the database is not answering")
	errDiskFull    = fault.Outage("the database's disk is full")
)

// health is what this process knows of the database without asking.
type health struct {
	probes *sql.DB // nil for SQLite, which is no server
	uptime atomic.Pointer[uptime]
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

// Ready gives the reason why the database cannot serve, if there is one, without asking it.
func (d *DB) Ready() error {
	if d.health.uptime.Load().Err() != nil {
		return ErrUnreachable
	}
	return nil
}

// Watch keeps [DB.Ready] current, and logs its changes, until ctx ends.
func (d *DB) Watch(ctx context.Context, log *slog.Logger) {
	for d.health.probes != nil && pause.For(ctx, probeInterval) == nil {
		switch err := d.probe(); {
		case err != nil && d.Ready() == nil:
			log.Warn("the database is down", "cause", err)
			d.health.uptime.Load().end()
		case err == nil && d.Ready() != nil:
			log.Info("the database is up again")
			d.health.recover()
		}
	}
}

func (d *DB) probe() error {
	ctx, cancel := context.WithTimeout(context.Background(), probeTimeout)
	defer cancel()
	return d.health.probes.PingContext(ctx)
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
