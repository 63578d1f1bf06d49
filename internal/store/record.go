package store

import (
	"context"

	"github.com/redis/go-redis/v9"

	"github.com/assay-engine/assay/internal/record"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// raw is the ID as Redis holds it.
func raw(id record.ID) string { return string(id[:]) }

func idOf(raw string) (id record.ID) {
	copy(id[:], raw)
	return id
}

func idsOf(raws []string) []record.ID {
	ids := make([]record.ID, len(raws))
	for i, raw := range raws {
		ids[i] = idOf(raw)
	}
	return ids
}

func rawIDs(ids []record.ID) []string {
	raws := make([]string, len(ids))
	for i, id := range ids {
		raws[i] = raw(id)
	}
	return raws
}

// Records reads evaluations of any shards in one round trip.
// They keep their order; those that are not in Redis are left out.
func (s *Store) Records(ctx context.Context, ids []record.ID) ([]record.Record, error) {
	pipe := s.redis.Pipeline()
	replies := map[record.Shard]*redis.SliceCmd{}
	for shard, group := range record.ByShard(ids) {
		replies[shard] = pipe.HMGet(ctx, recordsKey(shard), rawIDs(group)...)
	}
	if _, err := pipe.Exec(ctx); err != nil {
		return nil, err
	}
	records := make([]record.Record, 0, len(ids))
	var taken [record.Shards]int
	for _, id := range ids {
		if data, ok := replies[id.Shard()].Val()[taken[id.Shard()]].(string); ok {
			records = append(records, record.Record{ID: id, Data: []byte(data)})
		}
		taken[id.Shard()]++
	}
	return records, nil
}
