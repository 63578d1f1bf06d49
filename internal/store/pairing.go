package store

import (
	"context"

	"github.com/redis/go-redis/v9"

	"github.com/assay-engine/assay/internal/record"
)

// Pairing is what ties a Redis to its database.
type Pairing struct {
	Deployment string     // empty if it has never met one
	Dropped    FeedCursor // the database must have all up to here
	Unfiled    int64      // entries of the feed that are still in Redis
}

// Pairing reads it in one round trip.
func (s *Store) Pairing(ctx context.Context) (pairing Pairing, err error) {
	var deployment *redis.SliceCmd
	var lengths [record.Shards]*redis.IntCmd
	dropped, err := eachShard(ctx, s, func(pipe redis.Pipeliner, shard record.Shard) *redis.SliceCmd {
		if shard == 0 {
			deployment = pipe.MGet(ctx, deploymentKey())
		}
		lengths[shard] = pipe.XLen(ctx, feedKey(shard))
		return pipe.MGet(ctx, droppedKey(shard))
	})
	for shard, reply := range dropped {
		pairing.Dropped[shard] = streamIDOf(valueOf(reply))
		pairing.Unfiled += lengths[shard].Val()
	}
	pairing.Deployment = valueOf(deployment)
	return pairing, err
}

var pairScript = script("pair")

// Pair gives a deployment's id to a Redis that has none. New events then come after the cursor, whatever its clock says.
func (s *Store) Pair(ctx context.Context, deployment string, filed FeedCursor) error {
	if err := s.resumeFeed(ctx, filed); err != nil {
		return err
	}
	return s.commit(ctx, pairScript, invocation{keys: []string{deploymentKey()}, args: []any{deployment}}).Err()
}
