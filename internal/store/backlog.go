package store

import (
	"context"
	"strconv"

	"github.com/redis/go-redis/v9"
)

// BacklogReading is the open evaluations at one moment.
type BacklogReading struct {
	Open int64

	// Cleared counts those open at the reading before that have since finished in time, whichever worker had them.
	// What was both accepted and finished between the two never was backlog, and says nothing of how it drains.
	Cleared int64

	shards [Shards]struct {
		open, timedOut int64
		lastDeadline   float64
	}
}

// ReadBacklog takes a reading in one round trip.
func (s *Store) ReadBacklog(ctx context.Context, before BacklogReading) (now BacklogReading, err error) {
	var last [Shards]*redis.ZSliceCmd
	var left, timedOut [Shards]*redis.IntCmd
	open, err := eachShard(ctx, s, func(pipe redis.Pipeliner, shard Shard) *redis.IntCmd {
		left[shard] = pipe.ZCount(ctx, shard.deadlinesKey(), "-inf", strconv.FormatFloat(before.shards[shard].lastDeadline, 'f', -1, 64))
		timedOut[shard] = pipe.ZCard(ctx, shard.timedOutKey())
		last[shard] = pipe.ZRangeWithScores(ctx, shard.deadlinesKey(), -1, -1)
		return pipe.ZCard(ctx, shard.deadlinesKey())
	})
	for shard := range Shards {
		was, is := before.shards[shard], &now.shards[shard]
		is.open, is.timedOut = open[shard].Val(), timedOut[shard].Val()
		for _, entry := range last[shard].Val() {
			is.lastDeadline = entry.Score
		}
		now.Open += is.open
		now.Cleared += max(0, was.open-left[shard].Val()-max(0, is.timedOut-was.timedOut))
	}
	return now, err
}

// SampleBacklog reads about count open evaluations, chosen at random.
func (s *Store) SampleBacklog(ctx context.Context, reading BacklogReading, count int64) ([]Record, error) {
	replies, err := eachShard(ctx, s, func(pipe redis.Pipeliner, shard Shard) *redis.StringSliceCmd {
		return pipe.ZRandMember(ctx, shard.openKey(), int((count*reading.shards[shard].open+reading.Open/2)/reading.Open))
	})
	if err != nil {
		return nil, err
	}
	var ids []ID
	for _, reply := range replies {
		ids = append(ids, idsOf(reply.Val())...)
	}
	return s.Records(ctx, ids)
}

// Accepted reports whether a submission has been stored under this key.
func (s *Store) Accepted(ctx context.Context, idempotency *Idempotency) (bool, error) {
	return s.redis.HExists(ctx, idempotency.Shard().idempotencyKey(), string(idempotency.key[:])).Result()
}
