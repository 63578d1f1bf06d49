package store

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/redis/go-redis/v9"

	"github.com/assay-engine/assay/engine/score"
)

// unfinishedRestore stands in place of the format number until the last key is in, and so makes [Open] fail.
const unfinishedRestore = "a restore into this Redis has not finished: if it was interrupted, empty Redis and restore again"

// restoredTimeout is how long from its restore an evaluation that was open has to finish.
const restoredTimeout = time.Hour

// Restoration is what [Restore] loads.
type Restoration struct {
	Format int
	Chunks iter.Seq2[Chunk, error]         // as [Store.Export] gave them
	Jobs   func([]*score.Evaluation) []Job // that open evaluations of one shard need
}

// Restore fills the empty Redis at a URL.
func Restore(ctx context.Context, url string, from Restoration) (Contents, error) {
	client, err := Connect(ctx, url)
	if err != nil {
		return Contents{}, err
	}
	defer func() { _ = client.Close() }()
	r := &restore{Store: &Store{redis: client}, Restoration: from, lengths: map[string]int64{}}
	if err := r.claim(ctx); err != nil {
		return Contents{}, err
	}
	for chunk, err := range from.Chunks {
		if err == nil {
			err = r.load(ctx, chunk)
		}
		if err != nil {
			return Contents{}, fmt.Errorf("the restore stopped, so empty Redis and restore again: %w", err)
		}
	}
	if err := r.check(ctx); err != nil {
		return Contents{}, fmt.Errorf("the restore is not whole, so empty Redis and restore again: %w", err)
	}
	return r.contents, client.Set(ctx, formatKey(), from.Format, 0).Err()
}

type restore struct {
	*Store
	Restoration
	lengths  map[string]int64 // that lists should have
	contents Contents
}

func (r *restore) claim(ctx context.Context) error {
	notEmpty := errors.New("this Redis is not empty, and a restore overwrites nothing: use an empty one, or a new --data-dir")
	if r.redis.Get(ctx, formatKey()).Val() == unfinishedRestore {
		return errors.New(unfinishedRestore)
	}
	err := r.eachMaster(ctx, func(ctx context.Context, master *redis.Client) error {
		keys, err := master.DBSize(ctx).Result()
		if keys > 0 {
			return notEmpty
		}
		return err
	})
	if err != nil {
		return err
	}
	claimed, err := r.redis.SetNX(ctx, formatKey(), unfinishedRestore, 0).Result()
	if err == nil && !claimed {
		return notEmpty
	}
	return err
}

func (r *restore) load(ctx context.Context, chunk Chunk) error {
	pipe := r.redis.Pipeline()
	if chunk.Type == evaluationsType {
		r.loadEvaluations(ctx, pipe, chunk)
		chunk.Type = "hash"
	}
	last, err := chunk.write(ctx, pipe)
	if err == nil {
		_, err = pipe.Exec(ctx)
	}
	if err != nil || chunk.Type != "list" {
		return err
	}
	// The client repeats a command whose reply was lost, which only a list takes without complaint and twice.
	if r.lengths[chunk.Key] += int64(len(chunk.Rows)); last.Val() != r.lengths[chunk.Key] {
		return errors.New("a write was lost or repeated")
	}
	return nil
}

// loadEvaluations adds all that accepting and updating them would have, apart from the feed.
func (r *restore) loadEvaluations(ctx context.Context, pipe redis.Pipeliner, chunk Chunk) {
	shard, now := idOf(chunk.Rows[0][0]).Shard(), time.Now()
	members := map[string][]redis.Z{}
	add := func(key, member string, score int64) {
		members[key] = append(members[key], redis.Z{Member: member, Score: float64(score)})
	}
	var open []*score.Evaluation
	for _, row := range chunk.Rows {
		record := Record{ID: idOf(row[0]), data: []byte(row[1])}
		add(shard.timelineKey(), row[0], 0)
		evaluation, company, err := record.Open()
		if err != nil {
			continue // it was damaged in the Redis that it came from, and a replay will say so
		}
		if company != nil {
			add(shard.companiesKey(), RefOf(company.Key()).entry(record.ID), 0)
			for _, entry := range sharedEntries(shard, company) {
				add(entry.key, entry.member, 0)
			}
		}
		switch evaluation.Status {
		case score.TimedOut:
			add(shard.timedOutKey(), row[0], 0)
		case score.Waiting, score.Processing:
			open = append(open, evaluation)
			add(shard.openKey(), row[0], 0)
			add(shard.deadlinesKey(), row[0], now.Add(restoredTimeout).UnixMilli())
		}
	}
	for _, job := range r.Jobs(open) {
		pipe.HSet(ctx, shard.jobKey(job.ID), "body", must(json.Marshal(job)))
		add(shard.dueKey(), job.ID, 0)
	}
	for key, added := range members {
		pipe.ZAdd(ctx, key, added...)
	}
	r.contents.Evaluations += len(chunk.Rows)
	r.contents.Open += len(open)
}

// check finds what a failover or an eviction on the way may have lost.
func (r *restore) check(ctx context.Context) error {
	stored, err := r.count(ctx, Shard.timelineKey)
	if err != nil {
		return err
	}
	if int(stored) != r.contents.Evaluations {
		return fmt.Errorf("it holds %d evaluations of %d", stored, r.contents.Evaluations)
	}
	r.contents.Audit, err = r.auditHead(ctx)
	return err
}
