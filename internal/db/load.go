package db

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// This file is for filling a whole database, as a restore and an upgrade do, and for copying one out.

// loadingTable exists while the database is being filled, and has one row: what by. Nothing serves from it meanwhile.
const loadingTable = "loading"

// ErrLoading refuses a database that is only partly filled.
var ErrLoading = errors.New("a restore or an upgrade into this database has not finished: " +
	"run assay upgrade to resume an upgrade, or restore again into an empty Redis")

// Loader gives the name under which the database is being filled. It is empty if it is not.
func (d *DB) Loader(ctx context.Context) (name string, err error) {
	err = d.Snapshot(ctx, func(tx *Tx) error {
		tables, err := tx.Tables()
		if err == nil && slices.Contains(tables, loadingTable) {
			name, err = One[string](ctx, tx, "SELECT name FROM "+loadingTable)
		}
		return err
	})
	return name, err
}

// BeginLoading gives a database empty tables of a schema version. It refuses one that has ever served,
// and clears what an unfinished load has left.
func (d *DB) BeginLoading(ctx context.Context, name string, version int) error {
	earlier, err := d.Loader(ctx)
	if err != nil {
		return err
	}
	if err := d.Migrate(ctx, version); err != nil {
		return err
	}
	return d.Write(ctx, func(tx *Tx) error {
		used, err := One[bool](ctx, tx, "SELECT count(*) FROM deployment")
		if err != nil {
			return err
		}
		if used && earlier == "" {
			return errors.New("this database is not empty, and nothing is overwritten: use a new one, or a new --data-dir")
		}
		if err := tx.Exec("CREATE TABLE IF NOT EXISTS " + loadingTable + " (name TEXT PRIMARY KEY)"); err != nil {
			return err
		}
		if err := tx.clear(); err != nil {
			return err
		}
		return tx.Exec("INSERT INTO "+loadingTable+" VALUES ($1)", name)
	})
}

// clear also takes the rows with which the schema begins, since whoever loads brings their own.
func (tx *Tx) clear() error {
	tables, err := tx.Tables()
	if err != nil {
		return err
	}
	for _, table := range append(tables, "evaluation_terms") {
		if table == versionsTable {
			continue
		}
		if err := tx.Exec("DELETE FROM " + table); err != nil {
			return err
		}
	}
	return nil
}

// EndLoading lets the database serve.
func (d *DB) EndLoading(ctx context.Context) error {
	err := d.Write(ctx, func(tx *Tx) error {
		if tx.IsPostgres() {
			if err := tx.Exec("ANALYZE evaluation_records, evaluation_terms, current_evaluations"); err != nil {
				return err
			}
		}
		return tx.Exec("DROP TABLE " + loadingTable)
	})
	if err != nil {
		return err
	}
	return d.Confirmed(ctx, func(Querier) error { return nil })
}

const versionsTable = "schema_versions"

// Rows is a part of a table, in the types of columns.go, and so the same from either database.
type Rows struct {
	Table   string
	Columns []string
	Values  [][]any
}

// Dump gives emit all rows of every table, about a megabyte at a time. Emit must not use the transaction.
func (tx *Tx) Dump(emit func(Rows) error) error {
	tables, err := tx.Tables()
	if err != nil {
		return err
	}
	for _, table := range slices.DeleteFunc(tables, func(table string) bool { return table == versionsTable }) {
		query := "SELECT * FROM " + table
		if table == "evaluation_records" {
			query += " ORDER BY seq" // in any other order they would load slowly, into half-empty pages
		}
		err := tx.query(tx.ctx, query, nil, func(rows *sql.Rows) error { return dumpRows(table, rows, emit) })
		if err != nil {
			return err
		}
	}
	return nil
}

func dumpRows(table string, rows *sql.Rows, emit func(Rows) error) error {
	const partBytes, valueBytes = 1 << 20, 8
	columns, err := rows.Columns()
	if err != nil {
		return err
	}
	part, size, targets := Rows{Table: table, Columns: columns}, 0, make([]any, len(columns))
	for rows.Next() {
		values := make([]any, len(columns))
		for i := range values {
			targets[i] = &values[i]
		}
		if err := rows.Scan(targets...); err != nil {
			return err
		}
		for _, value := range values {
			text, _ := value.(string)
			bytes, _ := value.([]byte)
			size += valueBytes + len(text) + len(bytes)
		}
		if part.Values = append(part.Values, values); size > partBytes {
			if err := emit(part); err != nil {
				return err
			}
			part.Values, size = nil, 0
		}
	}
	if part.Values == nil {
		return nil
	}
	return emit(part)
}

var plainName = regexp.MustCompile(`^[a-z_][a-z0-9_]*$`)

// Load adds what [Tx.Dump] gave.
func (tx *Tx) Load(rows Rows) error {
	isOdd := func(name string) bool { return !plainName.MatchString(name) }
	if isOdd(rows.Table) || slices.ContainsFunc(rows.Columns, isOdd) {
		return fmt.Errorf("%q, or one of its columns, is no name of Assay's", rows.Table)
	}
	for _, values := range rows.Values {
		for i, value := range values {
			if bytes, ok := value.([]byte); ok && bytes == nil {
				values[i] = []byte{} // which the drivers would take for NULL
			}
		}
	}
	_, err := tx.InsertRows("INSERT INTO "+rows.Table+` ("`+strings.Join(rows.Columns, `", "`)+`")`, rows.Values, "")
	return err
}
