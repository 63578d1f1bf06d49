package db

import (
	"database/sql"
	"fmt"
	"slices"
	"strings"
)

// TextRow is a row of any table, as far as it can be read as text.
type TextRow struct {
	Key   string            // the values of its primary key, with / between them
	Texts map[string]string // its TEXT and BLOB columns, by name
}

// EachText gives visit every row of a table, for a search that knows nothing of its columns.
func (tx *Tx) EachText(table string, visit func(TextRow)) error {
	query := "SELECT name FROM pragma_table_info($1) WHERE pk > 0"
	if tx.IsPostgres() {
		query = `SELECT attname::text FROM pg_index JOIN pg_attribute ON attrelid = indrelid AND attnum = ANY (indkey)
			WHERE indrelid = quote_ident($1)::regclass AND indisprimary`
	}
	key, err := All[string](tx.ctx, tx, query, table)
	if err != nil {
		return err
	}
	return tx.query(tx.ctx, fmt.Sprintf("SELECT * FROM %q", table), nil, func(rows *sql.Rows) error {
		columns, err := rows.Columns()
		if err != nil {
			return err
		}
		values, targets := make([]any, len(columns)), make([]any, len(columns))
		for i := range values {
			targets[i] = &values[i]
		}
		for rows.Next() {
			if err := rows.Scan(targets...); err != nil {
				return err
			}
			visit(textRow(columns, key, values))
		}
		return nil
	})
}

func textRow(columns, key []string, values []any) TextRow {
	row := TextRow{Texts: map[string]string{}}
	var parts []string
	for i, column := range columns {
		format := "%v"
		switch value := values[i].(type) {
		case string:
			row.Texts[column] = value
		case []byte:
			row.Texts[column], format = string(value), "%x"
		}
		if slices.Contains(key, column) {
			parts = append(parts, fmt.Sprintf(format, values[i]))
		}
	}
	row.Key = strings.Join(parts, "/")
	return row
}
