package db

import (
	"fmt"
	"reflect"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay-engine/assay/engine/score"
)

// This file maps Go values to the four types that both databases treat alike, so that one query serves both
// and a backup of one restores into the other.
//
//	BIGINT            an integer; a bool, as 0 or 1; a time, in microseconds since 1970, or NULL if it is zero
//	DOUBLE PRECISION  a float
//	BLOB              a slice or an array of bytes; a string field with the tag db:",exact"
//	TEXT              any other string; and as JSON, any other slice, map or struct
//
// A nil pointer or a nil []byte is NULL, and NULL is read as the zero value. A field's column is its name in snake
// case, unless the tag db gives another, or "-" for none. The fields of an embedded struct with no such tag are the
// row's own.

type column struct {
	name  string
	index []int
	exact bool
}

var knownColumns sync.Map // reflect.Type → []column

// columnsOf gives nil for a type that is one value, and no row.
func columnsOf(t reflect.Type) []column {
	if t.Kind() != reflect.Struct || t == reflect.TypeFor[time.Time]() {
		return nil
	}
	if known, ok := knownColumns.Load(t); ok {
		return known.([]column)
	}
	var columns []column
	for field := range t.Fields() {
		columns = append(columns, columnsOfField(field)...)
	}
	knownColumns.Store(t, columns)
	return columns
}

var wordStart = regexp.MustCompile(`([a-z0-9])([A-Z])`)

func columnsOfField(field reflect.StructField) (columns []column) {
	name, option, _ := strings.Cut(field.Tag.Get("db"), ",")
	switch {
	case field.Anonymous && name == "" && field.Type.Kind() == reflect.Struct:
		for _, inner := range columnsOf(field.Type) {
			inner.index = append([]int{field.Index[0]}, inner.index...)
			columns = append(columns, inner)
		}
		return columns
	case name == "-", !field.IsExported():
		return nil
	case name == "":
		name = strings.ToLower(wordStart.ReplaceAllString(field.Name, "${1}_$2"))
	}
	return []column{{name: name, index: field.Index, exact: option == "exact"}}
}

func (c column) of(row reflect.Value) any {
	field := row.FieldByIndex(c.index)
	if c.exact {
		return []byte(field.String())
	}
	return field.Interface()
}

// cleanText replaces what PostgreSQL refuses in text, which a URL or a file may bring.
func cleanText(text string) string {
	return strings.ReplaceAll(score.ValidText(text), "\x00", "\uFFFD")
}

// toSQL gives a value as the drivers take it.
func toSQL(value any) (any, error) {
	switch value := value.(type) {
	case nil, int64, float64, []byte:
		return value, nil
	case string:
		return cleanText(value), nil
	case time.Time:
		if value.IsZero() {
			return nil, nil
		}
		return value.UnixMicro(), nil
	}
	switch v := reflect.ValueOf(value); {
	case v.Kind() == reflect.Pointer && v.IsNil():
		return nil, nil
	case v.Kind() == reflect.Pointer:
		return toSQL(v.Elem().Interface())
	case v.Kind() == reflect.Bool && v.Bool():
		return int64(1), nil
	case v.Kind() == reflect.Bool:
		return int64(0), nil
	case v.CanInt():
		return v.Int(), nil
	case v.CanFloat():
		return v.Float(), nil
	case v.Kind() == reflect.String:
		return cleanText(v.String()), nil
	case isBytes(v.Type()):
		bytes := make([]byte, v.Len())
		reflect.Copy(reflect.ValueOf(bytes), v)
		return bytes, nil
	}
	text, err := json.Marshal(value, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	return string(text), err
}

func isBytes(t reflect.Type) bool {
	return (t.Kind() == reflect.Slice || t.Kind() == reflect.Array) && t.Elem().Kind() == reflect.Uint8
}

// target is the place for one column of the row being read. It starts out zero.
type target struct{ place reflect.Value }

// Scan is the reverse of toSQL.
func (t *target) Scan(value any) error {
	if value == nil {
		return nil
	}
	place := t.place
	if place.Kind() == reflect.Pointer {
		place.Set(reflect.New(place.Type().Elem()))
		place = place.Elem()
	}
	switch value := value.(type) {
	case int64:
		return scanInteger(place, value)
	case string:
		if place.Kind() != reflect.String {
			return json.Unmarshal([]byte(value), place.Addr().Interface())
		}
	case []byte:
		return scanBytes(place, value)
	}
	return convert(place, value)
}

func scanInteger(place reflect.Value, value int64) error {
	switch {
	case place.CanInt() && place.OverflowInt(value):
		return fmt.Errorf("%d does not fit a %s", value, place.Type())
	case place.CanInt():
		place.SetInt(value)
	case place.Kind() == reflect.Bool:
		place.SetBool(value != 0)
	case place.CanFloat():
		place.SetFloat(float64(value))
	default:
		return convert(place, time.UnixMicro(value).UTC())
	}
	return nil
}

// scanBytes copies, because a driver may reuse its buffer.
func scanBytes(place reflect.Value, value []byte) error {
	switch {
	case place.Kind() == reflect.String:
		place.SetString(string(value))
	case !isBytes(place.Type()), place.Kind() == reflect.Array && place.Len() != len(value):
		return fmt.Errorf("%d bytes do not fit a %s", len(value), place.Type())
	case place.Kind() == reflect.Array:
		copy(place.Bytes(), value)
	default:
		place.SetBytes(append([]byte{}, value...))
	}
	return nil
}

func convert(place reflect.Value, value any) error {
	v := reflect.ValueOf(value)
	if !v.CanConvert(place.Type()) || v.CanFloat() && !place.CanFloat() {
		return fmt.Errorf("a %T does not fit a %s", value, place.Type())
	}
	place.Set(v.Convert(place.Type()))
	return nil
}
