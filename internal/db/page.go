package db

import (
	"cmp"
	"context"
	"math"
	"strconv"

	"github.com/assay-engine/assay/engine/score"
)

// The sizes of a page.
const (
	DefaultPageSize = 50
	MaxPageSize     = 1000
)

// Paging asks for one page of a list.
type Paging struct {
	Limit  int    `query:"limit" doc:"The most items to give: 50 unless told, at most 1000."`
	Cursor string `query:"cursor" doc:"The next of the page before."`
}

// Size is how many items to give.
func (p Paging) Size() int {
	if p.Limit <= 0 {
		return DefaultPageSize
	}
	return min(p.Limit, MaxPageSize)
}

// Offset reads the cursor of a list that is paged by position.
func (p Paging) Offset() (int, error) {
	offset, err := strconv.ParseUint(cmp.Or(p.Cursor, "0"), 10, 31)
	if err != nil {
		return 0, ErrBadCursor
	}
	return int(offset), nil
}

// Page is part of a list. Only a null Next means that the list has ended: a page before the end may be short.
type Page[T any] struct {
	Items []T     `json:"items"`
	Next  *string `json:"next"`
}

// MapPage converts the items of a page.
func MapPage[From, To any](page Page[From], convert func(*From) (To, error)) (Page[To], error) {
	converted := Page[To]{Items: make([]To, len(page.Items)), Next: page.Next}
	for i := range page.Items {
		var err error
		if converted.Items[i], err = convert(&page.Items[i]); err != nil {
			return Page[To]{}, err
		}
	}
	return converted, nil
}

// ErrBadCursor refuses a cursor that is not of the list that was asked for.
var ErrBadCursor = score.Invalid("cursor", "is not one that this list gave")

// Before reads the cursor of a list that runs from the highest number down.
func (p Paging) Before() (int64, error) {
	if p.Cursor == "" {
		return math.MaxInt64, nil
	}
	number, err := strconv.ParseInt(p.Cursor, 10, 64)
	if err != nil || number < 1 {
		return 0, ErrBadCursor
	}
	return number, nil
}

// PageOf adds a limit to a query, which must order its rows and begin after the paging's cursor.
// The cursor of the page's last row leads to the next page.
func PageOf[T any](
	ctx context.Context, q Querier, paging Paging, cursor func(*T) string, query string, args ...any,
) (Page[T], error) {
	size := paging.Size()
	rows, err := All[T](ctx, q, query+" LIMIT "+strconv.Itoa(size+1), args...)
	if len(rows) <= size {
		return Page[T]{Items: rows}, err
	}
	return Page[T]{Items: rows[:size], Next: new(cursor(&rows[size-1]))}, err
}
