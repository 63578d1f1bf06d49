package upgrade

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/redis/go-redis/v9"

	"github.com/assay-engine/assay/internal/record"
)

// old reads the keys of format 1.
type old struct{ redis redis.UniversalClient }

func shardKey(shard record.Shard, name string) string {
	return fmt.Sprintf("assay:{%d}:%s", shard, name)
}
func controlKey(name string) string      { return "assay:{control}:" + name }
func followerKey(id, name string) string { return "assay:{" + id + "}:" + name }

// rowID is that of the numbered row of an owner, such as a version of an algorithm.
func rowID(owner string, number int) string { return fmt.Sprintf("%s/%010d", owner, number) }

func splitRowID(id string) (owner string, number int) {
	owner, digits, _ := strings.Cut(id, "/")
	number, _ = strconv.Atoi(digits)
	return owner, number
}

const rowsAtOnce = 256

// eachField gives visit the fields and values of a hash, some at a time. One may come twice.
func (o old) eachField(ctx context.Context, key string, visit func(fields, values []string) error) error {
	for cursor := uint64(0); ; {
		pairs, next, err := o.redis.HScan(ctx, key, cursor, "", rowsAtOnce).Result()
		if err != nil {
			return err
		}
		var fields, values []string
		for pair := range slices.Chunk(pairs, 2) {
			fields, values = append(fields, pair[0]), append(values, pair[1])
		}
		if err := visit(fields, values); err != nil || next == 0 {
			return err
		}
		cursor = next
	}
}

// eachItem gives visit the items of a list in order, some at a time.
func (o old) eachItem(ctx context.Context, key string, visit func(items []string) error) error {
	for start := int64(0); ; start += rowsAtOnce {
		items, err := o.redis.LRange(ctx, key, start, start+rowsAtOnce-1).Result()
		if err != nil || len(items) == 0 {
			return err
		}
		if err := visit(items); err != nil {
			return err
		}
	}
}

// find reads a row of a table, which was a hash of JSON. It gives nil if there is none.
func find[T any](ctx context.Context, o old, table, id string) (*T, error) {
	text, err := o.redis.HGet(ctx, controlKey("table:"+table), id).Bytes()
	if errors.Is(err, redis.Nil) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	row := new(T)
	if err := json.Unmarshal(text, row); err != nil {
		return nil, fmt.Errorf("%s %s: %w", table, id, err)
	}
	return row, nil
}

// get is find for a row that another refers to.
func get[T any](ctx context.Context, o old, table, id string) (*T, error) {
	row, err := find[T](ctx, o, table, id)
	if err == nil && row == nil {
		return nil, fmt.Errorf("%s %s is missing", table, id)
	}
	return row, err
}

// each gives visit the rows of a table in order of id, one at a time, since one may be a whole list.
func each[T any](ctx context.Context, o old, table string, visit func(id string, row *T) error) error {
	ids, err := o.redis.HKeys(ctx, controlKey("table:"+table)).Result()
	if err != nil {
		return err
	}
	slices.Sort(ids)
	for _, id := range ids {
		row, err := get[T](ctx, o, table, id)
		if err != nil {
			return err
		}
		if err := visit(id, row); err != nil {
			return fmt.Errorf("%s %s: %w", table, id, err)
		}
	}
	return nil
}

// all reads a small table, by id.
func all[T any](ctx context.Context, o old, table string) (map[string]T, error) {
	rows := map[string]T{}
	return rows, each(ctx, o, table, func(id string, row *T) error {
		rows[id] = *row
		return nil
	})
}

// changes is a number that rises with every write of the old release that matters.
func (o old) changes(ctx context.Context) (count int64, err error) {
	if count, err = o.redis.Get(ctx, controlKey("revision")).Int64(); err != nil && !errors.Is(err, redis.Nil) {
		return 0, err
	}
	for shard := range record.Shard(record.Shards) {
		events, err := o.redis.XLen(ctx, shardKey(shard, "feed")).Result()
		if err != nil {
			return 0, err
		}
		count += events
	}
	records, err := o.countRecords(ctx)
	return count + records, err
}

func (o old) countRecords(ctx context.Context) (count int64, err error) {
	for shard := range record.Shard(record.Shards) {
		records, err := o.redis.HLen(ctx, shardKey(shard, "evaluations")).Result()
		if err != nil {
			return 0, err
		}
		count += records
	}
	return count, nil
}

func idOf(raw string) (id record.ID) {
	copy(id[:], raw)
	return id
}

// record gives a record of format 1 its version byte, and its facts if it is a retry. Every other byte stays,
// so a damaged one is copied as it is.
func (o old) record(ctx context.Context, id record.ID, data string) (record.Record, error) {
	facts, seen := id, map[record.ID]bool{}
	for next := data; !seen[facts]; {
		seen[facts] = true
		summary, damage := withFacts(id, next, record.ID{}).Summary()
		if damage != nil || summary.RetryOf == "" {
			break
		}
		var err error
		if facts, err = record.ParseID(summary.RetryOf); err != nil {
			return record.Record{}, err
		}
		next, err = o.redis.HGet(ctx, shardKey(facts.Shard(), "evaluations"), string(facts[:])).Result()
		if err != nil && !errors.Is(err, redis.Nil) {
			return record.Record{}, err
		}
	}
	if facts == id {
		facts = record.ID{}
	}
	return withFacts(id, data, facts), nil
}

// withFacts writes a record.UpgradedVersion: its byte, the old revision and status, the facts, and the rest as it was.
func withFacts(id record.ID, data string, facts record.ID) record.Record {
	header := min(len(data), 5)
	converted := append(append(make([]byte, 0, len(data)+2), record.UpgradedVersion), data[:header]...)
	if facts.IsZero() {
		converted = append(converted, 0)
	} else {
		converted = append(append(converted, 1, byte(len(facts))), facts[:]...)
	}
	return record.Record{ID: id, Data: append(converted, data[header:]...)}
}
