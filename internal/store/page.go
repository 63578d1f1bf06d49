package store

import "github.com/assay-engine/assay/engine/score"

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

func (p Paging) limit() int {
	if p.Limit <= 0 {
		return DefaultPageSize
	}
	return min(p.Limit, MaxPageSize)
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

var errBadCursor = score.Invalid("cursor", "is not one that this list gave")
