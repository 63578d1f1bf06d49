package store

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"sync"

	"github.com/redis/go-redis/v9"
)

// Chunk is a part of one key, in a form that depends on no version of Redis. Backups hold these fields by name.
type Chunk struct {
	Key  string
	Type string // as TYPE gives it, or evaluationsType

	// Each row is one member, as the command that adds it takes it: field and value, score and member, and so on.
	Rows [][]string
}

// evaluationsType marks rows of ID and record, from which a restore builds the indexes and jobs again.
const evaluationsType = "evaluations"

// A read stays within these, so that none holds Redis up.
const (
	chunkRows  = 512
	chunkBytes = 1 << 20
)

func (c Chunk) size() (size int) {
	for _, row := range c.Rows {
		for _, text := range row {
			size += len(text)
		}
	}
	return size
}

// rowsReply gives the rows of a read once it has been made, and the cursor of the next: empty at the end.
type rowsReply func() (rows [][]string, next string, err error)

// readRows reads about count members after a cursor, which is empty at first. The client may be a transaction.
func readRows(ctx context.Context, client redis.Cmdable, key, kind string, cursor string, count int64) rowsReply {
	place, _ := strconv.ParseUint(cursor, 10, 64)
	switch kind {
	case "none":
		return func() ([][]string, string, error) { return nil, "", nil }
	case "string":
		reply := client.MGet(ctx, key)
		return func() ([][]string, string, error) {
			if reply.Err() != nil || reply.Val()[0] == nil {
				return nil, "", reply.Err()
			}
			return [][]string{{reply.Val()[0].(string)}}, "", nil
		}
	case "hash":
		return scanned(client.HScan(ctx, key, place, "", count), 2, false)
	case "zset":
		return scanned(client.ZScan(ctx, key, place, "", count), 2, true)
	case "set":
		return scanned(client.SScan(ctx, key, place, "", count), 1, false)
	case "list":
		reply := client.LRange(ctx, key, int64(place), int64(place)+count-1)
		return func() (rows [][]string, next string, err error) {
			if rows = slices.Collect(slices.Chunk(reply.Val(), 1)); len(rows) == int(count) {
				next = strconv.FormatUint(place+uint64(count), 10)
			}
			return rows, next, reply.Err()
		}
	case "stream":
		return streamed(client.XRangeN(ctx, key, streamIDOf(cursor).next(), "+", count), int(count))
	}
	return func() ([][]string, string, error) {
		return nil, "", fmt.Errorf("cannot copy %s, which is a %s", key, kind)
	}
}

func scanned(reply *redis.ScanCmd, width int, reversed bool) rowsReply {
	return func() (rows [][]string, next string, err error) {
		items, cursor, err := reply.Result()
		for row := range slices.Chunk(items, width) {
			if rows = append(rows, row); reversed {
				slices.Reverse(row)
			}
		}
		if cursor != 0 {
			next = strconv.FormatUint(cursor, 10)
		}
		return rows, next, err
	}
}

func streamed(reply *redis.XMessageSliceCmd, count int) rowsReply {
	return func() (rows [][]string, next string, err error) {
		for _, message := range reply.Val() {
			row := []string{message.ID}
			for field, value := range message.Values {
				row = append(row, field, value.(string))
			}
			rows = append(rows, row)
		}
		if len(rows) == count {
			next = rows[count-1][0]
		}
		return rows, next, reply.Err()
	}
}

// copyKey reads a key of any size, chunk by chunk. It meets every member that is there throughout.
func (s *Store) copyKey(ctx context.Context, key, kind string, emit func(Chunk) error) (err error) {
	var cursor string
	for count := int64(1); ; {
		chunk := Chunk{Key: key, Type: kind}
		if chunk.Rows, cursor, err = readRows(ctx, s.redis, key, kind, cursor, count)(); err != nil {
			return err
		}
		if err := emit(chunk); err != nil || cursor == "" {
			return err
		}
		// Members range from a few bytes to a whole watch list, and only a read tells which these are.
		if chunk.size() < chunkBytes {
			count = min(2*count, chunkRows)
		} else {
			count = max(count/2, 1)
		}
	}
}

// EachKey gives visit, one call at a time, the keys of every master that match a pattern. A key may come twice.
func (s *Store) EachKey(ctx context.Context, pattern string, visit func(keys []string) error) error {
	var turn sync.Mutex
	return s.eachMaster(ctx, func(ctx context.Context, master *redis.Client) (err error) {
		turn.Lock()
		defer turn.Unlock()
		for cursor := uint64(0); ; {
			var keys []string
			if keys, cursor, err = master.Scan(ctx, cursor, pattern, 2*chunkRows).Result(); err != nil {
				return err
			}
			if err := visit(keys); err != nil || cursor == 0 {
				return err
			}
		}
	})
}

// lastingKeys gives the type of each wanted key that matches a pattern and does not expire.
func (s *Store) lastingKeys(ctx context.Context, pattern string, wanted func(key string) bool) (map[string]string, error) {
	types := map[string]string{}
	return types, s.EachKey(ctx, pattern, func(keys []string) error {
		keys = slices.DeleteFunc(keys, func(key string) bool { return !wanted(key) })
		pipe := s.redis.Pipeline()
		kinds, lives := make([]*redis.StatusCmd, len(keys)), make([]*redis.DurationCmd, len(keys))
		for i, key := range keys {
			kinds[i], lives[i] = pipe.Type(ctx, key), pipe.PTTL(ctx, key)
		}
		_, err := pipe.Exec(ctx)
		for i, key := range keys {
			const forever = -1
			if lives[i].Val() == forever && kinds[i].Val() != "none" {
				types[key] = kinds[i].Val()
			}
		}
		return err
	})
}
