package store

import (
	"context"
	"strconv"

	"github.com/redis/go-redis/v9"

	"github.com/assay-engine/assay/internal/record"
)

// BacklogReading is the open evaluations at one moment.
type BacklogReading struct {
	Open int64

	// Cleared counts those open at the reading before that have since finished in time, whichever worker had them.
	// What was both accepted and finished between the two never was backlog, and says nothing of how it drains.
	Cleared int64

	shards [record.Shards]struct {
		open, timedOut int64
		lastDeadline   float64
	}
}

// ReadBacklog takes a reading in one round trip.
func (s *Store) ReadBacklog(ctx context.Context, before BacklogReading) (now BacklogReading, err error) {
	var last [record.Shards]*redis.ZSliceCmd
	var left [record.Shards]*redis.IntCmd
	var timedOut [record.Shards]*redis.SliceCmd
	open, err := eachShard(ctx, s, func(pipe redis.Pipeliner, shard record.Shard) *redis.IntCmd {
		left[shard] = pipe.ZCount(ctx, deadlinesKey(shard), "-inf",
			strconv.FormatFloat(before.shards[shard].lastDeadline, 'f', -1, 64))
		timedOut[shard] = pipe.MGet(ctx, timeoutsKey(shard))
		last[shard] = pipe.ZRangeWithScores(ctx, deadlinesKey(shard), -1, -1)
		return pipe.ZCard(ctx, deadlinesKey(shard))
	})
	for shard := range record.Shards {
		was, is := before.shards[shard], &now.shards[shard]
		is.open = open[shard].Val()
		is.timedOut, _ = strconv.ParseInt(valueOf(timedOut[shard]), 10, 64)
		for _, entry := range last[shard].Val() {
			is.lastDeadline = entry.Score
		}
		now.Open += is.open
		now.Cleared += max(0, was.open-left[shard].Val()-max(0, is.timedOut-was.timedOut))
	}
	return now, err
}

// SampleBacklog reads about count open evaluations, chosen at random.
func (s *Store) SampleBacklog(ctx context.Context, reading BacklogReading, count int64) ([]record.Record, error) {
	replies, err := eachShard(ctx, s, func(pipe redis.Pipeliner, shard record.Shard) *redis.StringSliceCmd {
		return pipe.ZRandMember(ctx, openKey(shard), int((count*reading.shards[shard].open+reading.Open/2)/reading.Open))
	})
	if err != nil {
		return nil, err
	}
	var ids []record.ID
	for _, reply := range replies {
		ids = append(ids, idsOf(reply.Val())...)
	}
	return s.Records(ctx, ids)
}
