package db

import (
	"fmt"
	"reflect"
	"strings"
)

// PutAll is [Tx.Put] for many rows, in their order. No two may have one key.
func PutAll[T any](tx *Tx, table, key string, rows []T) error {
	columns := columnsOf(reflect.TypeFor[T]())
	names, sets := make([]string, len(columns)), make([]string, len(columns))
	for i, column := range columns {
		names[i], sets[i] = `"`+column.name+`"`, fmt.Sprintf("%q = excluded.%[1]q", column.name)
	}
	values := make([][]any, len(rows))
	for i := range rows {
		for _, column := range columns {
			values[i] = append(values[i], column.of(reflect.ValueOf(rows[i])))
		}
	}
	_, err := tx.InsertRows("INSERT INTO "+table+" ("+strings.Join(names, ", ")+")", values,
		"ON CONFLICT ("+key+") DO UPDATE SET "+strings.Join(sets, ", "))
	return err
}
