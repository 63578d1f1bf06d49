package store

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/record"
)

// This file is for filling a Redis, as a restore and an upgrade do.

// Unchecked connects as [Open] does, whatever Redis holds.
func Unchecked(ctx context.Context, url string) (*Store, error) {
	client, address, err := connect(ctx, url)
	if err != nil {
		return nil, err
	}
	s := &Store{redis: client, address: address}
	s.health.state.Store(new(state))
	client.AddHook(&s.health)
	found, err := s.probe(ctx)
	if err != nil {
		return nil, errors.Join(err, client.Close())
	}
	s.health.state.Store(found)
	return s, nil
}

// Client is for the upgrade, which alone knows the keys of earlier formats.
func (s *Store) Client() redis.UniversalClient { return s.redis }

// StoredFormat is the format's number, or what [Store.SetFormat] has put in its place. It is empty in a new Redis.
func (s *Store) StoredFormat(ctx context.Context) (string, error) {
	reply := s.redis.MGet(ctx, formatKey())
	return valueOf(reply), reply.Err()
}

var setFormatScript = script("set_format")

// SetFormat stores a format's number or, while Redis is being filled, the reason why no release may use it.
func (s *Store) SetFormat(ctx context.Context, format string) error {
	return s.commit(ctx, setFormatScript, invocation{keys: []string{formatKey()}, args: []any{format}}).Err()
}

// IsEmpty reports whether no master holds a key.
func (s *Store) IsEmpty(ctx context.Context) (bool, error) {
	var keys atomic.Int64
	err := s.eachMaster(ctx, func(ctx context.Context, master *redis.Client) error {
		count, err := master.DBSize(ctx).Result()
		keys.Add(count)
		return err
	})
	return keys.Load() == 0, err
}

// resumedTimeout is how long an evaluation that was open has to finish, from when it is put back.
const resumedTimeout = time.Hour

// Resume puts back evaluations that the database lacks, with the jobs that they need. The sweep sends their tasks.
func (s *Store) Resume(ctx context.Context, records []record.Record, jobs func([]*score.Evaluation) []Job) error {
	pins, err := s.Pins(ctx)
	if err != nil {
		return err
	}
	var shards [record.Shards][]Entry
	for _, stored := range records {
		shards[stored.ID.Shard()] = append(shards[stored.ID.Shard()], resumed(stored))
	}
	for shard, entries := range shards {
		for some := range slices.Chunk(entries, 256) {
			var open []*score.Evaluation
			for _, entry := range some {
				if entry.open != "" {
					open = append(open, entry.Evaluation)
				}
			}
			outcomes, _, err := s.Accept(ctx, Acceptance{
				Shard: record.Shard(shard), Submissions: []*Submission{{Release: pins[shard], Entries: some}},
				Timeout: resumedTimeout, Jobs: jobs(open),
			})
			if err != nil {
				return err
			}
			if outcomes[0].Err != nil {
				return outcomes[0].Err
			}
		}
	}
	return nil
}

func resumed(stored record.Record) Entry {
	switch whole, err := stored.Whole(); {
	case stored.Status().Finished():
		return Entry{Record: stored}
	case err != nil || whole.Subject == nil:
		return Entry{Record: stored.TimedOut()}
	default:
		return Entry{
			Record: stored, Evaluation: whole.Evaluation, open: openEntry(record.RefOf(whole.Subject.Key()), stored.ID),
		}
	}
}

// Counters is the statistics that never expire: for each key, the count in each field.
type Counters map[string]map[string]string

// Counters reads them.
func (s *Store) Counters(ctx context.Context) (Counters, error) {
	counters := Counters{}
	for _, pattern := range []string{totalsKey(), runCountsKey("*")} {
		err := s.EachKey(ctx, pattern, func(keys []string) (err error) {
			for _, key := range keys {
				if counters[key], err = s.redis.HGetAll(ctx, key).Result(); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return counters, nil
}

// SetCounters is the reverse of [Store.Counters].
func (s *Store) SetCounters(ctx context.Context, counters Counters) error {
	for key, fields := range counters {
		if err := s.redis.HSet(ctx, key, fields).Err(); err != nil {
			return err
		}
	}
	return nil
}
