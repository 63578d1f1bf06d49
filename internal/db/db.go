// Package db is the SQL database that holds the record: embedded SQLite, or PostgreSQL. Features write their own
// SQL, once for both, with $1 for a parameter.
//
//   - [Open] connects, and migrate.go brings the tables in schema/ up to date.
//   - [Find], [All], [Each] and [PageOf] read rows into structs (query.go), as columns.go maps them.
//   - [DB.Change] is how people's edits are written: one at a time, each with its audit entries (tx.go, audit.go).
//   - terms.go is the inverted index of evaluations.
//   - dialect.go, sqlite.go and postgres.go hold all that the two databases do differently.
//   - health.go turns an outage into a quick refusal, and standby.go waits for PostgreSQL's standby.
//     condition.go tells the doctor how the database is.
package db

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"strings"

	"golang.org/x/sync/semaphore"
)

// DB is one process's access to the database. It is safe for concurrent use.
type DB struct {
	dialect
	readers, writers *sql.DB // one pool on PostgreSQL

	changing *semaphore.Weighted // the changes of one process queue here, and so hold one connection between them
	health   health
}

// Open connects to postgres://… or sqlite:PATH, and creates or migrates the tables.
func Open(ctx context.Context, url string) (*DB, error) {
	d, err := Connect(ctx, url)
	if err != nil {
		return nil, err
	}
	loader, err := d.Loader(ctx)
	if err == nil && loader != "" {
		err = ErrLoading
	}
	if err == nil {
		err = d.Migrate(ctx, SchemaVersion)
	}
	if err != nil {
		return nil, errors.Join(err, d.Close())
	}
	return d, nil
}

// Visit is [Open] for a database that is in use. It creates and migrates nothing, so a mistyped URL leaves no trace.
func Visit(ctx context.Context, url string) (*DB, error) {
	if path, ok := strings.CutPrefix(url, "sqlite:"); ok {
		if _, err := os.Stat(path); err != nil {
			return nil, fmt.Errorf("cannot reach the database: %w", err)
		}
	}
	d, err := Connect(ctx, url)
	if err != nil {
		return nil, err
	}
	if err := d.checkSchema(ctx); err != nil {
		return nil, errors.Join(err, d.Close())
	}
	return d, nil
}

// Connect is [Open] that leaves the tables as they are.
func Connect(ctx context.Context, url string) (*DB, error) {
	d := &DB{changing: semaphore.NewWeighted(1)}
	d.health.recover()
	var err error
	switch scheme, rest, _ := strings.Cut(url, ":"); scheme {
	case "sqlite":
		err = d.connectSQLite(rest)
	case "postgres", "postgresql":
		err = d.connectPostgres(url)
	default:
		err = errors.New("must be postgres://USER:PASSWORD@HOST/NAME or sqlite:PATH")
	}
	if err != nil {
		return nil, fmt.Errorf("the database URL: %w", err)
	}
	if err := d.writers.PingContext(ctx); err != nil {
		return nil, errors.Join(fmt.Errorf("cannot reach the database: %w", err), d.Close())
	}
	return d, nil
}

// Close ends the connections.
func (d *DB) Close() error {
	err := errors.Join(d.readers.Close(), d.writers.Close())
	if d.health.probes != nil {
		err = errors.Join(err, d.health.probes.Close())
	}
	return err
}
