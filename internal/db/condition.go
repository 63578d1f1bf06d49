package db

import (
	"context"
	"os"
)

// Condition is what an operator should know of the database.
type Condition struct {
	Version string
	Bytes   int64

	// These are PostgreSQL's.
	Settings    map[string]string // those that Assay depends on, and cannot set for itself
	Replication Replication
}

// Condition changes nothing.
func (d *DB) Condition(ctx context.Context) (Condition, error) {
	if d.IsPostgres() {
		return d.postgresCondition(ctx)
	}
	found, err := One[Condition](ctx, d, "SELECT sqlite_version() AS version")
	if err != nil {
		return found, err
	}
	file, err := os.Stat(d.path)
	if err != nil {
		return found, err
	}
	found.Bytes = file.Size()
	return found, nil
}

func (d *DB) postgresCondition(ctx context.Context) (found Condition, err error) {
	type setting struct{ Name, Setting string }
	err = d.Snapshot(ctx, func(tx *Tx) error {
		found, err = One[Condition](ctx, tx, `SELECT split_part(current_setting('server_version'), ' ', 1) AS version,
			pg_database_size(current_database()) AS bytes`)
		if err != nil {
			return err
		}
		found.Settings = map[string]string{}
		err = Each(ctx, tx, func(row setting) bool {
			found.Settings[row.Name] = row.Setting
			return true
		}, `SELECT name, setting FROM pg_settings
			WHERE name IN ('fsync', 'full_page_writes', 'autovacuum', 'server_encoding')`)
		if err != nil {
			return err
		}
		found.Replication, err = awaitStandby(ctx, tx)
		return err
	})
	return found, err
}
