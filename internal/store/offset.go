package store

import (
	"cmp"
	"strconv"
)

// Offset reads the cursor of a list that is paged by position.
func (p Paging) Offset() (int, error) {
	offset, err := strconv.ParseUint(cmp.Or(p.Cursor, "0"), 10, 31)
	if err != nil {
		return 0, errBadCursor
	}
	return int(offset), nil
}

// Size is how many items to give.
func (p Paging) Size() int { return p.limit() }
