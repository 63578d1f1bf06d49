package upgrade

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/redis/go-redis/v9"
	"golang.org/x/time/rate"

	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/history"
	"github.com/assay-engine/assay/internal/record"
	"github.com/assay-engine/assay/internal/store"
)

// eventsPerShard is how much of each shard's feed is read for one batch.
const eventsPerShard = 256

// copyEvaluations files the old feed, with each event at its old place, so that clients' cursors still work.
// The database's cursor is the checkpoint.
func (u *upgrade) copyEvaluations(ctx context.Context) error {
	total, err := u.old.countRecords(ctx)
	if err != nil {
		return err
	}
	done, err := history.CountFiled(ctx, u.db)
	if err != nil {
		return err
	}
	_, cursor, err := history.Position(ctx, u.db)
	if err != nil {
		return err
	}
	progress := rate.Sometimes{Interval: 2 * time.Second}
	for {
		progress.Do(func() { u.report(fmt.Sprintf("copied %d of %d evaluations", done, total)) })
		batch, err := u.old.batch(ctx, cursor)
		if err != nil || batch.Next == cursor {
			return err
		}
		if err := u.db.Write(ctx, func(tx *db.Tx) error { return history.Import(ctx, tx, batch) }); err != nil {
			return err
		}
		cursor, done = batch.Next, done+len(batch.Events)
	}
}

// batch reads the next events in order of time. It ends where a shard may have more than was read.
func (o old) batch(ctx context.Context, cursor store.FeedCursor) (*store.Batch, error) {
	var events []store.Event
	end := store.StreamID{Time: math.MaxInt64}
	for shard := range record.Shard(record.Shards) {
		after := "(" + cursor[shard].String()
		messages, err := o.redis.XRangeN(ctx, shardKey(shard, "feed"), after, "+", eventsPerShard).Result()
		if err != nil {
			return nil, err
		}
		for _, message := range messages {
			raw, _ := message.Values["id"].(string)
			event := store.Event{Record: record.Record{ID: idOf(raw)}}
			if _, err := fmt.Sscanf(message.ID, "%d-%d", &event.At.Time, &event.At.Sequence); err != nil {
				return nil, err
			}
			events = append(events, event)
		}
		if len(messages) == eventsPerShard && events[len(events)-1].At.Compare(end) < 0 {
			end = events[len(events)-1].At
		}
	}
	events = slices.DeleteFunc(events, func(event store.Event) bool { return event.At.Compare(end) > 0 })
	slices.SortFunc(events, func(a, b store.Event) int { return a.At.Compare(b.At) })
	return o.withRecords(ctx, cursor, events)
}

// withRecords takes as many of the events as make a batch of a bounded size.
func (o old) withRecords(ctx context.Context, cursor store.FeedCursor, events []store.Event) (*store.Batch, error) {
	const atOnce, batchBytes = 64, 16 << 20
	batch, size := &store.Batch{Next: cursor}, 0
	for some := range slices.Chunk(events, atOnce) {
		pipe, replies := o.redis.Pipeline(), make([]*redis.SliceCmd, len(some))
		for i, event := range some {
			replies[i] = pipe.HMGet(ctx, shardKey(event.ID.Shard(), "evaluations"), string(event.ID[:]))
		}
		_, err := pipe.Exec(ctx)
		if err != nil {
			return nil, err
		}
		for i, event := range some {
			batch.Next[event.ID.Shard()] = event.At
			data, found := replies[i].Val()[0].(string)
			if !found {
				continue
			}
			if event.Record, err = o.record(ctx, event.ID, data); err != nil {
				return nil, err
			}
			batch.Events, size = append(batch.Events, event), size+len(data)
		}
		if size > batchBytes {
			break
		}
	}
	return batch, nil
}

func (u *upgrade) copyReceipts(ctx context.Context) error {
	_, cursor, err := history.Position(ctx, u.db)
	for shard := record.Shard(0); shard < record.Shards && err == nil; shard++ {
		err = u.old.eachField(ctx, shardKey(shard, "idempotency"), func(keys, values []string) error {
			batch := &store.Batch{Next: cursor, Receipts: make([]store.Receipt, len(keys))}
			for i := range keys {
				receipt := &batch.Receipts[i]
				copy(receipt.Key[:], keys[i])
				receipt.Evaluations = []byte(values[i][copy(receipt.Fingerprint[:], values[i]):])
			}
			return u.db.Write(ctx, func(tx *db.Tx) error { return history.Import(ctx, tx, batch) })
		})
	}
	return err
}

// eachRecord gives visit all records of format 1, converted, some at a time. One may come twice.
func (o old) eachRecord(ctx context.Context, visit func([]record.Record) error) error {
	for shard := range record.Shard(record.Shards) {
		err := o.eachField(ctx, shardKey(shard, "evaluations"), func(ids, values []string) (err error) {
			records := make([]record.Record, len(ids))
			for i := range ids {
				if records[i], err = o.record(ctx, idOf(ids[i]), values[i]); err != nil {
					return err
				}
			}
			return visit(records)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// checkEvaluations goes by the records, where the copy went by the feed, and compares every byte.
// Those that the feed did not name are in flight, and stay in Redis.
func (u *upgrade) checkEvaluations(ctx context.Context) error {
	checked, progress := 0, rate.Sometimes{Interval: 2 * time.Second}
	err := u.old.eachRecord(ctx, func(records []record.Record) error {
		progress.Do(func() { u.report(fmt.Sprintf("checked %d evaluations", checked)) })
		checked += len(records)
		_, err := u.compare(ctx, records)
		return err
	})
	if err == nil {
		u.report(fmt.Sprintf("checked all %d evaluations", checked))
	}
	return err
}

func (u *upgrade) compare(ctx context.Context, records []record.Record) (unfiled []record.Record, err error) {
	ids := make([]record.ID, len(records))
	for i := range records {
		ids[i] = records[i].ID
	}
	copies, err := history.Filed(ctx, u.db, ids)
	if err != nil {
		return nil, err
	}
	for _, original := range records {
		if len(copies) == 0 || copies[0].ID != original.ID {
			unfiled = append(unfiled, original)
			continue
		}
		if !bytes.Equal(copies[0].Data, original.Data) {
			return nil, fmt.Errorf("the copy of evaluation %s differs from it", original.ID)
		}
		copies = copies[1:]
	}
	return unfiled, nil
}
