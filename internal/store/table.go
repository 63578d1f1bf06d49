package store

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/redis/go-redis/v9"

	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/fault"
)

// Table is rows of one type in the control shard, in order of their ids. Rows that belong to something
// have ids made by [RowID], and are read together by their prefix.
type Table[T any] struct {
	store *Store
	noun  string // names the table in its keys, and a row in messages
}

// RowID is the id of the numbered row of an owner, such as a version of an algorithm. It sorts by number.
func RowID(owner string, number int) string { return fmt.Sprintf("%s%010d", RowsOf(owner), number) }

// RowsOf is the prefix of an owner's rows.
func RowsOf(owner string) string { return owner + "/" }

// Find gives nil if there is no such row.
func (t Table[T]) Find(ctx context.Context, id string) (*T, error) {
	text, err := t.store.redis.HGet(ctx, tableKey(t.noun), id).Bytes()
	if errors.Is(err, redis.Nil) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	row := new(T)
	return row, json.Unmarshal(text, row)
}

// Get is [Table.Find] for a row that the caller expects.
func (t Table[T]) Get(ctx context.Context, id string) (*T, error) {
	row, err := t.Find(ctx, id)
	if err != nil || row != nil {
		return row, err
	}
	owner, suffix, _ := strings.Cut(id, "/")
	if number, notNumbered := strconv.Atoi(suffix); notNumbered == nil {
		return nil, fault.NotFound.Errorf("%q has no %s %d", owner, t.noun, number)
	}
	return nil, fault.NotFound.Errorf("there is no %s %q", t.noun, id)
}

// Put adds or replaces a row.
func (t Table[T]) Put(tx *Tx, id string, row *T) {
	// Text that came through a URL or a file need not be UTF-8; it is mended here, once for all tables.
	tx.write("HSET", tableKey(t.noun), id, must(json.Marshal(row, jsontext.AllowInvalidUTF8(true))))
	tx.write("ZADD", tableOrderKey(t.noun), 0, id)
}

// Delete removes a row if it is there.
func (t Table[T]) Delete(tx *Tx, id string) {
	tx.write("HDEL", tableKey(t.noun), id)
	tx.write("ZREM", tableOrderKey(t.noun), id)
}

// Rows chooses rows of a table.
type Rows struct {
	db.Paging
	Prefix   string
	Backward bool // from the last id to the first
}

// Page reads rows in order of id.
func (t Table[T]) Page(ctx context.Context, rows Rows) (db.Page[T], error) {
	limit := rows.Size()
	ids, err := t.ids(ctx, rows, limit+1)
	if err != nil {
		return db.Page[T]{}, err
	}
	var page db.Page[T]
	if len(ids) > limit {
		ids = ids[:limit]
		page.Next = &ids[limit-1]
	}
	page.Items, err = t.Many(ctx, ids)
	return page, err
}

// All reads every row with a prefix, for tables that stay small.
func (t Table[T]) All(ctx context.Context, prefix string) ([]T, error) {
	ids, err := t.ids(ctx, Rows{Prefix: prefix}, math.MaxInt32)
	if err != nil {
		return nil, err
	}
	return t.Many(ctx, ids)
}

// Last gives the row with the highest id under a prefix, or nil.
func (t Table[T]) Last(ctx context.Context, prefix string) (*T, error) {
	page, err := t.Page(ctx, Rows{Prefix: prefix, Backward: true, Paging: db.Paging{Limit: 1}})
	if err != nil || len(page.Items) == 0 {
		return nil, err
	}
	return &page.Items[0], nil
}

// Many reads rows by id, in that order, and leaves out those that are not there.
func (t Table[T]) Many(ctx context.Context, ids []string) ([]T, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	values, err := t.store.redis.HMGet(ctx, tableKey(t.noun), ids...).Result()
	rows := make([]T, 0, len(values))
	for _, value := range values {
		if text, ok := value.(string); ok {
			var row T
			if err := json.Unmarshal([]byte(text), &row); err != nil {
				return nil, err
			}
			rows = append(rows, row)
		}
	}
	return rows, err
}

func (t Table[T]) ids(ctx context.Context, rows Rows, count int) ([]string, error) {
	span := startingWith(rows.Prefix, count)
	if rows.Cursor != "" && !strings.HasPrefix(rows.Cursor, rows.Prefix) {
		return nil, db.ErrBadCursor
	}
	if rows.Backward {
		if rows.Cursor != "" {
			span.Max = "(" + rows.Cursor
		}
		return t.store.redis.ZRevRangeByLex(ctx, tableOrderKey(t.noun), span).Result()
	}
	if rows.Cursor != "" {
		span.Min = "(" + rows.Cursor
	}
	return t.store.redis.ZRangeByLex(ctx, tableOrderKey(t.noun), span).Result()
}

// afterAll sorts after whatever follows a prefix in an index.
var afterAll = strings.Repeat("\xff", 33)

// startingWith spans the first members of an index that have a prefix.
func startingWith(prefix string, count int) *redis.ZRangeBy {
	return &redis.ZRangeBy{Min: "[" + prefix, Max: "(" + prefix + afterAll, Count: int64(count)}
}
