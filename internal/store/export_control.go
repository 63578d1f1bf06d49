package store

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/redis/go-redis/v9"
)

// moment is the control shard as it was at one time. Its small keys are read in one transaction. Its large ones are
// read in chunks beforehand, under WATCH. Its lists only ever grow, so their length is enough until they are copied.
type moment struct {
	chunks  []Chunk
	lengths map[string]int
}

// control tries until nothing changes under it. Each try takes more in the transaction, so that a large key
// that is written to all the time cannot defeat it.
func (e *export) control(ctx context.Context) error {
	for small := int64(chunkBytes); ; small = min(small+small/2, math.MaxInt64/2) {
		taken, err := e.takeMoment(ctx, small)
		if err == nil {
			return e.emitMoment(ctx, taken)
		}
		if !errors.Is(err, redis.TxFailedErr) {
			return err
		}
	}
}

func (s *Store) controlKeys(ctx context.Context) (map[string]string, error) {
	return s.lastingKeys(ctx, Control.key("*"), func(key string) bool {
		return key != formatKey() && !strings.HasPrefix(key, Control.jobKey(""))
	})
}

func (s *Store) takeMoment(ctx context.Context, small int64) (*moment, error) {
	types, err := s.controlKeys(ctx)
	if err != nil {
		return nil, err
	}
	var m *moment
	err = s.redis.Watch(ctx, func(tx *redis.Tx) error {
		m = &moment{lengths: map[string]int{}}
		rest, err := s.readLarge(ctx, tx, m, types, small)
		if err != nil {
			return err
		}
		return m.readAtOnce(ctx, tx, rest)
	}, formatKey())
	if err == nil {
		err = s.readJobs(ctx, m)
	}
	if err != nil {
		return nil, err
	}
	now, err := s.controlKeys(ctx)
	for key := range now {
		if types[key] == "" {
			return nil, redis.TxFailedErr // it may have been made before the transaction
		}
	}
	return m, err
}

// readLarge gives the keys that it left. The largest go first, so that the others are watched for less time.
func (s *Store) readLarge(ctx context.Context, tx *redis.Tx, m *moment, types map[string]string, small int64) (map[string]string, error) {
	sizes := map[string]int64{}
	for key, kind := range types {
		if kind == "list" {
			continue
		}
		size, err := s.redis.MemoryUsage(ctx, key, 64).Result()
		if err != nil && !errors.Is(err, redis.Nil) {
			return nil, err
		}
		if size > small {
			sizes[key] = size
		}
	}
	rest := maps.Clone(types)
	for _, key := range slices.SortedFunc(maps.Keys(sizes), func(a, b string) int { return cmp.Compare(sizes[b], sizes[a]) }) {
		if err := tx.Watch(ctx, key).Err(); err != nil {
			return nil, err
		}
		err := s.copyKey(ctx, key, types[key], func(chunk Chunk) error {
			m.chunks = append(m.chunks, chunk)
			return nil
		})
		if err != nil {
			return nil, err
		}
		delete(rest, key)
	}
	return rest, nil
}

func (m *moment) readAtOnce(ctx context.Context, tx *redis.Tx, types map[string]string) error {
	pipe := tx.TxPipeline()
	pipe.Exists(ctx, formatKey()) // an empty transaction would not be sent
	replies, lengths := map[string]rowsReply{}, map[string]*redis.IntCmd{}
	for key, kind := range types {
		if kind == "list" {
			lengths[key] = pipe.LLen(ctx, key)
		} else {
			replies[key] = readRows(ctx, pipe, key, kind, "", math.MaxInt32)
		}
	}
	if _, err := pipe.Exec(ctx); err != nil {
		return err
	}
	for key, length := range lengths {
		m.lengths[key] = int(length.Val())
	}
	for key, reply := range replies {
		rows, next, err := reply()
		if err != nil || next != "" {
			return cmp.Or(err, errors.New("this Redis does not give a whole key in one scan"))
		}
		m.chunks = append(m.chunks, Chunk{Key: key, Type: types[key], Rows: rows})
	}
	return nil
}

// readJobs adds the bodies of the moment's jobs, which never change, and not their leases.
func (s *Store) readJobs(ctx context.Context, m *moment) error {
	for _, row := range rowsOf(m.chunks, Control.dueKey()) {
		key := Control.jobKey(row[1])
		body, err := s.redis.HGet(ctx, key, "body").Result()
		if errors.Is(err, redis.Nil) {
			return redis.TxFailedErr // it has finished since
		}
		if err != nil {
			return err
		}
		m.chunks = append(m.chunks, Chunk{Key: key, Type: "hash", Rows: [][]string{{"body", body}}})
	}
	return nil
}

func (e *export) emitMoment(ctx context.Context, m *moment) error {
	for _, row := range rowsOf(m.chunks, tableKey(e.Releases().noun)) {
		number, _ := strconv.Atoi(strings.TrimPrefix(row[0], RowsOf(releasesOwner)))
		e.release = max(e.release, number)
	}
	for _, row := range rowsOf(m.chunks, auditHeadKey()) {
		if err := json.Unmarshal([]byte(row[0]), &e.contents.Audit); err != nil {
			return err
		}
	}
	for _, chunk := range m.chunks {
		if err := e.emit(chunk); err != nil {
			return err
		}
	}
	for key, left := range m.lengths {
		err := e.copyKey(ctx, key, "list", e.without(func([]string) bool {
			left--
			return left < 0
		}))
		if err != nil {
			return err
		}
	}
	return nil
}
