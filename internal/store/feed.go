package store

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/redis/go-redis/v9"
	"golang.org/x/sync/errgroup"

	"github.com/assay-engine/assay/internal/record"
)

// This file is the filer's side of Redis. Each shard's stream lists what the database is yet to get.

// Event is a finished evaluation with its place in the feed.
type Event struct {
	record.Record
	At StreamID
}

// Batch is a part of the feed, in order of time.
type Batch struct {
	Events   []Event
	Receipts []Receipt
	Next     FeedCursor
	CaughtUp bool
}

// A batch is large enough to share the cost of a commit, and small enough that no other write waits long for it.
const (
	entriesPerShard = 1024
	batchBytes      = 4 << 20
)

// FeedEnd is the cursor after the last entry that Redis holds. It is zero in a shard that holds none.
func (s *Store) FeedEnd(ctx context.Context) (cursor FeedCursor, err error) {
	replies, err := eachShard(ctx, s, func(pipe redis.Pipeliner, shard record.Shard) *redis.XMessageSliceCmd {
		return pipe.XRevRangeN(ctx, feedKey(shard), "+", "-", 1)
	})
	for shard, reply := range replies {
		for _, message := range reply.Val() {
			cursor[shard] = streamIDOf(message.ID)
		}
	}
	return cursor, err
}

type feedEntry struct {
	shard  record.Shard
	at     StreamID
	fields map[string]any
}

func (e feedEntry) field(name string) string {
	value, _ := e.fields[name].(string)
	return value
}

// Unfiled reads the next batch after a cursor. All of it would survive the promotion of a replica.
func (s *Store) Unfiled(ctx context.Context, cursor FeedCursor) (*Batch, error) {
	replies, err := eachShard(ctx, s, func(pipe redis.Pipeliner, shard record.Shard) *redis.XMessageSliceCmd {
		return pipe.XRangeN(ctx, feedKey(shard), cursor[shard].next(), "+", entriesPerShard)
	})
	if err != nil {
		return nil, err
	}
	batch := &Batch{Next: cursor, CaughtUp: true}
	var entries []feedEntry
	for shard, reply := range replies {
		for _, message := range reply.Val() {
			entries = append(entries, feedEntry{record.Shard(shard), streamIDOf(message.ID), message.Values})
		}
		batch.CaughtUp = batch.CaughtUp && len(reply.Val()) < entriesPerShard
	}
	slices.SortFunc(entries, func(a, b feedEntry) int { return a.at.Compare(b.at) })
	batch.take(entries)
	if err := s.fill(ctx, batch.Events); err != nil {
		return nil, err
	}
	var confirming errgroup.Group
	for shard := range record.Shard(record.Shards) {
		if batch.Next[shard] != cursor[shard] {
			confirming.Go(func() error { return s.Confirm(ctx, shard) })
		}
	}
	return batch, confirming.Wait()
}

// take adds as many entries as fit. The events are yet to get their data.
func (b *Batch) take(entries []feedEntry) {
	bytes := 0
	for _, entry := range entries {
		if bytes > batchBytes {
			b.CaughtUp = false
			return
		}
		b.Next[entry.shard] = entry.at
		if receipt := entry.field("receipt"); receipt != "" {
			key := strings.TrimPrefix(entry.field("key"), receiptKey(entry.shard, nil))
			b.Receipts, bytes = append(b.Receipts, receiptOf([]byte(key), receipt)), bytes+len(receipt)
			continue
		}
		size, _ := strconv.Atoi(entry.field("size"))
		b.Events, bytes = append(b.Events, Event{record.Record{ID: idOf(entry.field("id"))}, entry.at}), bytes+size
	}
}

// fill leaves an event with no data if its record is gone, which the filer then files as damaged.
func (s *Store) fill(ctx context.Context, events []Event) error {
	ids := make([]record.ID, len(events))
	for i := range events {
		ids[i] = events[i].ID
	}
	records, err := s.Records(ctx, ids)
	for i := range events {
		if len(records) > 0 && records[0].ID == events[i].ID {
			events[i].Record, records = records[0], records[1:]
		}
	}
	return err
}

var dropScript = script("drop")

// Drop removes the records and entries between two cursors. The database must have them safe.
func (s *Store) Drop(ctx context.Context, dropped, filed FeedCursor) error {
	var dropping errgroup.Group
	for shard := range record.Shard(record.Shards) {
		if filed[shard] == dropped[shard] {
			continue
		}
		keys := []string{feedKey(shard), recordsKey(shard), droppedKey(shard)}
		dropping.Go(func() error {
			for {
				count, err := dropScript.Run(ctx, s.redis, keys, filed[shard].String(), entriesPerShard, receiptLinger.Milliseconds()).Int()
				if err != nil || count < entriesPerShard {
					return err
				}
			}
		})
	}
	return dropping.Wait()
}
