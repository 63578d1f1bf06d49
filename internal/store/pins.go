package store

import (
	"context"
	"strconv"

	"github.com/redis/go-redis/v9"
	"golang.org/x/sync/errgroup"

	"github.com/assay-engine/assay/internal/record"
)

// Pins is the release that each shard demands of new work.
type Pins [record.Shards]int

// Pins reads them.
func (s *Store) Pins(ctx context.Context) (pins Pins, err error) {
	replies, err := eachShard(ctx, s, func(pipe redis.Pipeliner, shard record.Shard) *redis.SliceCmd {
		return pipe.MGet(ctx, pinKey(shard))
	})
	for shard, reply := range replies {
		pins[shard], _ = strconv.Atoi(valueOf(reply))
	}
	return pins, err
}

var pinScript = script("pin")

// Pin makes every shard refuse submissions made under another release. That is how all processes learn of
// a new one with no extra round trip. Read the pins before the release: one that is ahead even then names a release
// that the database has lost, and is lowered.
func (s *Store) Pin(ctx context.Context, release int, seen Pins) error {
	var group errgroup.Group
	for shard := range record.Shard(record.Shards) {
		if seen[shard] == release {
			continue
		}
		group.Go(func() error {
			return s.commit(ctx, pinScript, invocation{keys: []string{pinKey(shard)}, args: []any{release, seen[shard]}}).Err()
		})
	}
	return group.Wait()
}
