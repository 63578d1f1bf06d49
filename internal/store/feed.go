package store

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"
	"golang.org/x/sync/errgroup"

	"github.com/assay-engine/assay/internal/fault"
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
	entriesPerShard   = 1024
	batchBytes        = 4 << 20 // as stored, which the feed tells
	batchDecodedBytes = 4 * batchBytes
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

// FilingBacklog is the entries of the feed that Redis still holds: finished evaluations, and idempotency keys.
type FilingBacklog struct {
	Count int64
	Age   time.Duration // of the oldest
}

// FilingBacklog reads it in one round trip.
func (s *Store) FilingBacklog(ctx context.Context) (backlog FilingBacklog, err error) {
	var lengths [record.Shards]*redis.IntCmd
	firsts, err := eachShard(ctx, s, func(pipe redis.Pipeliner, shard record.Shard) *redis.XMessageSliceCmd {
		lengths[shard] = pipe.XLen(ctx, feedKey(shard))
		return pipe.XRangeN(ctx, feedKey(shard), "-", "+", 1)
	})
	for shard, first := range firsts {
		backlog.Count += lengths[shard].Val()
		for _, message := range first.Val() {
			backlog.Age = max(backlog.Age, streamIDOf(message.ID).Age())
		}
	}
	return backlog, err
}

// Unfiled reads the next batch after a cursor. All of it would survive the promotion of a replica.
func (s *Store) Unfiled(ctx context.Context, cursor FeedCursor) (*Batch, error) {
	if err := s.resumeFeed(ctx, cursor); err != nil {
		return nil, err
	}
	var dropped [record.Shards]*redis.SliceCmd
	replies, err := eachShard(ctx, s, func(pipe redis.Pipeliner, shard record.Shard) *redis.XMessageSliceCmd {
		entries := pipe.XRangeN(ctx, feedKey(shard), cursor[shard].next(), "+", entriesPerShard)
		dropped[shard] = pipe.MGet(ctx, droppedKey(shard))
		return entries
	})
	if err != nil {
		return nil, err
	}
	batch := &Batch{Next: cursor, CaughtUp: true}
	var entries []feedEntry
	for shard, reply := range replies {
		if streamIDOf(valueOf(dropped[shard])).Compare(cursor[shard]) > 0 {
			return nil, errFeedChanged // another copy of the database has taken entries that this one lacks
		}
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
	batch.trim(cursor, entries)
	return batch, s.confirmFeed(ctx, cursor, batch.Next)
}

var errFeedChanged = fault.Outage("Redis's feed changed while it was being filed")

// confirmFeed makes sure that a replica has the entries between two cursors, and that they were not read from
// a master which has since been replaced by a replica that lacked them.
func (s *Store) confirmFeed(ctx context.Context, from, to FeedCursor) error {
	if from == to {
		return nil
	}
	var confirming errgroup.Group
	for shard := range record.Shard(record.Shards) {
		if to[shard] != from[shard] {
			confirming.Go(func() error { return s.Confirm(ctx, shard) })
		}
	}
	if err := confirming.Wait(); err != nil {
		return err
	}
	lacking, err := s.lacking(ctx, to)
	if err == nil && len(lacking) > 0 {
		return errFeedChanged
	}
	return err
}

// lacking gives the shards that neither hold the entry at a cursor nor have dropped it.
func (s *Store) lacking(ctx context.Context, cursor FeedCursor) (shards []record.Shard, err error) {
	var entries [record.Shards]*redis.XMessageSliceCmd
	dropped, err := eachShard(ctx, s, func(pipe redis.Pipeliner, shard record.Shard) *redis.SliceCmd {
		entries[shard] = pipe.XRange(ctx, feedKey(shard), cursor[shard].String(), cursor[shard].String())
		return pipe.MGet(ctx, droppedKey(shard))
	})
	if err != nil {
		return nil, err
	}
	for shard := range record.Shard(record.Shards) {
		if len(entries[shard].Val()) == 0 && streamIDOf(valueOf(dropped[shard])).Compare(cursor[shard]) < 0 {
			shards = append(shards, shard)
		}
	}
	return shards, nil
}

var resumeFeedScript = script("resume_feed")

// resumeFeed makes all that may be unfiled come after the database's cursor, in a Redis that is new or has lost writes.
func (s *Store) resumeFeed(ctx context.Context, filed FeedCursor) error {
	lacking, err := s.lacking(ctx, filed)
	if err != nil {
		return err
	}
	for _, shard := range lacking {
		in := invocation{keys: []string{feedKey(shard), droppedKey(shard)}, args: []any{filed[shard].String()}}
		if err := s.commit(ctx, resumeFeedScript, in).Err(); err != nil {
			return err
		}
	}
	return nil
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

// trim cuts a batch, taken from those entries after that cursor, whose records turn out to be too large once decoded.
func (b *Batch) trim(cursor FeedCursor, entries []feedEntry) {
	bytes := 0
	for i, event := range b.Events {
		if bytes > batchDecodedBytes {
			isEvent := func(entry feedEntry) bool { return entry.shard == event.ID.Shard() && entry.at == event.At }
			shorter := Batch{Next: cursor}
			shorter.take(entries[:slices.IndexFunc(entries, isEvent)])
			shorter.Events = b.Events[:i]
			*b = shorter
			return
		}
		bytes += event.Size()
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

var dropScript = script("keyed", "drop")

// Drop removes the records and entries between two cursors. The database must have them safe.
func (s *Store) Drop(ctx context.Context, dropped, filed FeedCursor) error {
	if dropped == filed {
		return nil
	}
	if err := s.resumeFeed(ctx, filed); err != nil {
		return err
	}
	var dropping errgroup.Group
	for shard := range record.Shard(record.Shards) {
		if filed[shard] == dropped[shard] {
			continue
		}
		keys := []string{feedKey(shard), recordsKey(shard), droppedKey(shard), keyListsKey(shard)}
		args := []any{filed[shard].String(), entriesPerShard, receiptLinger.Milliseconds()}
		dropping.Go(func() error {
			for {
				count, err := dropScript.Run(ctx, s.redis, keys, args...).Int()
				if err != nil || count < entriesPerShard {
					return err
				}
			}
		})
	}
	return dropping.Wait()
}
