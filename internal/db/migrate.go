package db

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"
)

// SchemaVersion is the newest folder of schema/. Each folder migrates from the one before, and never changes once
// it is released. Its files run in order of name, and NAME.sqlite.sql or NAME.postgres.sql on that database alone.
const SchemaVersion = 1

//go:embed schema
var schemaFiles embed.FS

// Migrate brings the tables up to a version, all at once or not at all. It refuses tables of a newer one.
func (d *DB) Migrate(ctx context.Context, version int) error {
	return d.Write(ctx, func(tx *Tx) error {
		if err := tx.Lock("change"); err != nil {
			return err
		}
		if err := tx.Exec("CREATE TABLE IF NOT EXISTS schema_versions (version BIGINT PRIMARY KEY)"); err != nil {
			return err
		}
		found, err := One[int](ctx, tx, "SELECT max(version) FROM schema_versions")
		if err != nil {
			return err
		}
		if found > version {
			return fmt.Errorf("the database has schema %d, and this binary reads up to %d: upgrade Assay", found, version)
		}
		for next := found + 1; next <= version; next++ {
			if err := tx.migrate(next); err != nil {
				return fmt.Errorf("migrating the database to schema %d: %w", next, err)
			}
		}
		return nil
	})
}

func (d *DB) checkSchema(ctx context.Context) error {
	tables, err := All[string](ctx, d, d.tables)
	if err != nil {
		return err
	}
	if !slices.Contains(tables, "schema_versions") {
		return errors.New("Assay has never used this database: check --database") //nolint:staticcheck // a name
	}
	found, err := One[int](ctx, d, "SELECT max(version) FROM schema_versions")
	if err == nil && found != SchemaVersion {
		return fmt.Errorf("the database has schema %d, and this binary has %d: use the service's own", found, SchemaVersion)
	}
	return err
}

func (tx *Tx) migrate(version int) error {
	files, err := fs.Glob(schemaFiles, "schema/"+strconv.Itoa(version)+"/*.sql")
	if err != nil {
		return err
	}
	for _, file := range files {
		only := path.Ext(strings.TrimSuffix(file, ".sql"))
		if only != "" && only != "."+tx.name {
			continue
		}
		statements, err := schemaFiles.ReadFile(file)
		if err != nil {
			return err
		}
		if err := tx.Exec(tx.types.Replace(string(statements))); err != nil {
			return fmt.Errorf("%s: %w", path.Base(file), err)
		}
	}
	return tx.Exec("INSERT INTO schema_versions (version) VALUES ($1)", version)
}

// Tables names the plain tables, in order of name. The inverted index is none.
func (tx *Tx) Tables() ([]string, error) { return All[string](tx.ctx, tx, tx.tables+" ORDER BY 1") }
