package store

import (
	"context"
	"crypto/sha256"
	"slices"
	"strings"

	"github.com/redis/go-redis/v9"
)

// Contents sums up a backup.
type Contents struct {
	Evaluations int
	Open        int // of those, the unfinished
	Audit       AuditHead
}

// Export gives emit all that is stored, while writes go on. No part is read at the same moment as another, so
// each is read before what it refers to:
//
//  1. Webhooks, whose pending deliveries and cursors refer to the feed.
//  2. The control shard, as it was at one moment. Its checkpoints refer to the feed too.
//  3. The evaluations that are there by then, less any made under a later release.
//  4. The feed and the idempotency keys, cut down to those evaluations as they were read.
//
// It leaves out what expires, the indexes and jobs that [Restore] derives from the records, and the rows of
// leaderboards, which fill again from the feed. Any other key is copied as it is found.
func (s *Store) Export(ctx context.Context, emit func(Chunk) error) (Contents, error) {
	e := &export{Store: s, emit: func(chunk Chunk) error {
		if len(chunk.Rows) == 0 {
			return nil
		}
		return emit(chunk)
	}}
	for _, part := range []func(context.Context) error{e.webhooks, e.control, e.shards, e.rest} {
		if err := part(ctx); err != nil {
			return Contents{}, err
		}
	}
	return e.contents, nil
}

type export struct {
	*Store
	emit     func(Chunk) error
	release  int // the last that the copy of the control shard holds
	contents Contents
}

func (e *export) webhooks(ctx context.Context) error {
	hooks, err := e.Webhooks().All(ctx, "")
	for _, hook := range hooks {
		if err := e.webhook(ctx, hook.ID); err != nil {
			return err
		}
	}
	return err
}

// webhook leaves out the deliveries that became pending after its cursor was read, since the feed gives them again.
func (e *export) webhook(ctx context.Context, hook Follower) error {
	var chunks []Chunk
	keep := func(chunk Chunk) error {
		chunks = append(chunks, chunk)
		return nil
	}
	// A delivery moves both ways between pending and abandoned, and so could slip past a single read of each.
	for _, key := range append([]string{hook.progressKey(), hook.abandonedKey()}, hook.dataKeys()...) {
		kind, err := e.redis.Type(ctx, key).Result()
		if err == nil {
			err = e.copyKey(ctx, key, kind, keep)
		}
		if err != nil {
			return err
		}
	}
	later, err := e.eventsSince(ctx, hook, chunks)
	if err != nil {
		return err
	}
	for _, chunk := range chunks {
		if chunk.Key == hook.pendingKey() {
			chunk.Rows = slices.DeleteFunc(chunk.Rows, func(row []string) bool { return later[idOf(row[1])] })
		}
		if err := e.emit(chunk); err != nil {
			return err
		}
	}
	return nil
}

// eventsSince gives what a webhook may have read of the feed since its progress was copied.
func (e *export) eventsSince(ctx context.Context, hook Follower, copied []Chunk) (map[ID]bool, error) {
	receiver, err := e.Receivers().Find(ctx, string(hook))
	if err != nil || receiver == nil {
		return nil, err
	}
	cursor := receiver.Start
	for _, row := range rowsOf(copied, hook.progressKey()) {
		if row[0] == "cursor" && cursor.UnmarshalText([]byte(row[1])) != nil {
			return nil, errBadCursor
		}
	}
	now, err := e.Progress(ctx, hook)
	later := map[ID]bool{}
	for err == nil && !cursor.Reached(now.Cursor) {
		var ids []ID
		if ids, cursor, err = e.Events(ctx, cursor, chunkRows); len(ids) == 0 {
			break
		}
		for _, id := range ids {
			later[id] = true
		}
	}
	return later, err
}

func rowsOf(chunks []Chunk, key string) (rows [][]string) {
	for _, chunk := range chunks {
		if chunk.Key == key {
			rows = append(rows, chunk.Rows...)
		}
	}
	return rows
}

func (e *export) shards(ctx context.Context) error {
	end, err := e.TimelineEnd(ctx)
	for shard := Shard(0); shard < Shards && err == nil; shard++ {
		err = e.shard(ctx, shard, end)
	}
	return err
}

func (e *export) shard(ctx context.Context, shard Shard, end ID) error {
	finished, err := e.records(ctx, shard, end)
	if err != nil {
		return err
	}
	// One that was read while open will finish again, and enter the feed then.
	err = e.copyKey(ctx, shard.feedKey(), "stream", e.without(func(row []string) bool {
		return !finished[idOf(row[slices.Index(row, "id")+1])]
	}))
	if err != nil {
		return err
	}
	return e.copyKey(ctx, shard.idempotencyKey(), "hash", e.without(func(row []string) bool {
		for _, id := range unpacked(row[1][sha256.Size:]) {
			if _, copied := finished[id]; !copied {
				return true
			}
		}
		return false
	}))
}

func (e *export) without(unwanted func(row []string) bool) func(Chunk) error {
	return func(chunk Chunk) error {
		chunk.Rows = slices.DeleteFunc(chunk.Rows, unwanted)
		return e.emit(chunk)
	}
}

// records copies a shard's evaluations, and tells of each whether it had finished.
func (e *export) records(ctx context.Context, shard Shard, end ID) (map[ID]bool, error) {
	finished := map[ID]bool{}
	for after := (ID{}); ; {
		records, err := e.Scan(ctx, shard, after, end, chunkRows/2)
		if err != nil || len(records) == 0 {
			return finished, err
		}
		chunk := Chunk{Key: shard.recordsKey(), Type: evaluationsType}
		for _, record := range records {
			after = record.ID
			// A damaged record is copied as it is.
			if evaluation, err := record.Evaluation(); err == nil && evaluation.Release > e.release {
				continue
			}
			chunk.Rows = append(chunk.Rows, []string{record.ID.raw(), string(record.data)})
			finished[record.ID] = record.Status().Finished()
			if e.contents.Evaluations++; !finished[record.ID] {
				e.contents.Open++
			}
		}
		if err := e.emit(chunk); err != nil {
			return nil, err
		}
	}
}

func (e *export) rest(ctx context.Context) error {
	types, err := e.lastingKeys(ctx, everyKey, func(key string) bool {
		return !isRebuilt(key) && !strings.HasPrefix(key, Control.key("")) && !followerKey.MatchString(key)
	})
	for key, kind := range types {
		if err := e.copyKey(ctx, key, kind, e.emit); err != nil {
			return err
		}
	}
	return err
}

// TimelineEnd sorts after every evaluation so far, whatever the clock of the process that made it.
func (s *Store) TimelineEnd(ctx context.Context) (end ID, err error) {
	lasts, err := eachShard(ctx, s, func(pipe redis.Pipeliner, shard Shard) *redis.StringSliceCmd {
		return pipe.ZRange(ctx, shard.timelineKey(), -1, -1)
	})
	for _, last := range lasts {
		for _, raw := range last.Val() {
			end = slices.MaxFunc([]ID{end, idOf(raw)}, ID.Compare)
		}
	}
	// The random half of an ID begins with the bits 10, so this follows it and is no ID itself.
	end[8] = 0xff
	return end, err
}
