package db

import (
	"context"
	"database/sql"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// Querier is a [DB] or a [Tx]. Inside a transaction, read through it, or you will not see what it has written.
type Querier interface {
	query(ctx context.Context, query string, args []any, read func(*sql.Rows) error) error
}

type sqlQuerier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

func (d *DB) query(ctx context.Context, query string, args []any, read func(*sql.Rows) error) error {
	return d.guard(ctx, func(ctx context.Context) error { return runQuery(ctx, d.readers, query, args, read) })
}

func runQuery(ctx context.Context, q sqlQuerier, query string, args []any, read func(*sql.Rows) error) error {
	args, err := allToSQL(args)
	if err != nil {
		return err
	}
	rows, err := q.QueryContext(ctx, query, args...)
	if err != nil {
		return classify(err)
	}
	defer rows.Close()
	if err := read(rows); err != nil {
		return err
	}
	return classify(rows.Err())
}

func allToSQL(values []any) (converted []any, err error) {
	converted = make([]any, len(values))
	for i, value := range values {
		if converted[i], err = toSQL(value); err != nil {
			return nil, err
		}
	}
	return converted, nil
}

// Each gives visit the rows of a query until it returns false. T is a struct with a field for each column, or the type
// of the only column. The query holds its connection meanwhile, so visit must not use the database.
func Each[T any](ctx context.Context, q Querier, visit func(T) bool, query string, args ...any) error {
	return q.query(ctx, query, args, func(rows *sql.Rows) error {
		var row, zero T
		targets, err := targetsIn(reflect.ValueOf(&row).Elem(), rows)
		if err != nil {
			return err
		}
		for rows.Next() {
			row = zero
			if err := rows.Scan(targets...); err != nil || !visit(row) {
				return err
			}
		}
		return nil
	})
}

func targetsIn(row reflect.Value, rows *sql.Rows) ([]any, error) {
	columns := columnsOf(row.Type())
	if columns == nil {
		return []any{&target{row}}, nil
	}
	names, err := rows.Columns()
	if err != nil {
		return nil, err
	}
	targets := make([]any, len(names))
	for i, name := range names {
		at := slices.IndexFunc(columns, func(c column) bool { return c.name == name })
		if at < 0 {
			return nil, fmt.Errorf("%s has no field for the column %s", row.Type(), name)
		}
		targets[i] = &target{row.FieldByIndex(columns[at].index)}
	}
	return targets, nil
}

// All gives every row of a query.
func All[T any](ctx context.Context, q Querier, query string, args ...any) (rows []T, err error) {
	err = Each(ctx, q, func(row T) bool {
		rows = append(rows, row)
		return true
	}, query, args...)
	if err != nil {
		return nil, err
	}
	return rows, nil
}

// Find gives the first row of a query, or nil if there is none.
func Find[T any](ctx context.Context, q Querier, query string, args ...any) (found *T, err error) {
	err = Each(ctx, q, func(row T) bool {
		found = &row
		return false
	}, query, args...)
	return found, err
}

// One is [Find] that gives the zero value if there is no row, as suits a count or a maximum.
func One[T any](ctx context.Context, q Querier, query string, args ...any) (value T, err error) {
	found, err := Find[T](ctx, q, query, args...)
	if found != nil {
		value = *found
	}
	return value, err
}

// Args gathers the arguments of a query that is put together piece by piece.
type Args []any

// Add gives the parameter that stands for a value.
func (a *Args) Add(value any) string {
	*a = append(*a, value)
	return "$" + strconv.Itoa(len(*a))
}

// List gives the parameters of some values in brackets, as IN takes them. There must be at least one.
func List[T any](args *Args, values []T) string {
	parameters := make([]string, len(values))
	for i, value := range values {
		parameters[i] = args.Add(value)
	}
	return "(" + strings.Join(parameters, ", ") + ")"
}

// AllIn is [All] for a query that ends with IN, and any number of values. The rows come in no particular order.
// The query's own arguments, if it has any, come last.
func AllIn[T, V any](ctx context.Context, q Querier, query string, values []V, own ...any) (all []T, err error) {
	const valuesAtOnce = 256
	for some := range slices.Chunk(values, valuesAtOnce) {
		args := Args(slices.Clip(own))
		whole := query + " " + List(&args, some)
		rows, err := All[T](ctx, q, whole, args...)
		if err != nil {
			return nil, err
		}
		all = append(all, rows...)
	}
	return all, nil
}
