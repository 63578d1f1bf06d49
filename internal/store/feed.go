package store

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/binary"
	"slices"
	"strconv"
	"strings"

	"github.com/redis/go-redis/v9"
)

// FeedCursor is a reader's place in the feed of finished evaluations: the last event read in each shard.
// Its zero value is the beginning, and the feed is never trimmed, so reading from there meets every evaluation.
type FeedCursor [Shards]streamID

type streamID struct{ time, sequence uint64 }

func streamIDOf(text string) (id streamID) {
	time, sequence, _ := strings.Cut(text, "-")
	id.time, _ = strconv.ParseUint(time, 10, 64)
	id.sequence, _ = strconv.ParseUint(sequence, 10, 64)
	return id
}

func (id streamID) next() string {
	return strconv.FormatUint(id.time, 10) + "-" + strconv.FormatUint(id.sequence+1, 10)
}

func (id streamID) compare(other streamID) int {
	return cmp.Or(cmp.Compare(id.time, other.time), cmp.Compare(id.sequence, other.sequence))
}

// Reached reports whether this cursor is at or past another in every shard.
func (c FeedCursor) Reached(other FeedCursor) bool {
	for shard := range c {
		if c[shard].compare(other[shard]) < 0 {
			return false
		}
	}
	return true
}

// MarshalText gives the cursor as the API shows it.
func (c FeedCursor) MarshalText() ([]byte, error) {
	var data []byte
	for _, id := range c {
		data = binary.AppendUvarint(binary.AppendUvarint(data, id.time), id.sequence)
	}
	return base64.RawURLEncoding.AppendEncode(nil, data), nil
}

// UnmarshalText is the reverse of MarshalText.
func (c *FeedCursor) UnmarshalText(text []byte) error {
	data, err := base64.RawURLEncoding.AppendDecode(nil, text)
	if err != nil {
		return errBadCursor
	}
	for shard := range c {
		for _, part := range []*uint64{&c[shard].time, &c[shard].sequence} {
			var size int
			if *part, size = binary.Uvarint(data); size <= 0 {
				return errBadCursor
			}
			data = data[size:]
		}
	}
	if len(data) > 0 {
		return errBadCursor
	}
	return nil
}

// Events gives up to limit evaluations that finished after a cursor, oldest first, and the cursor after them.
func (s *Store) Events(ctx context.Context, cursor FeedCursor, limit int) ([]ID, FeedCursor, error) {
	stretch, err := s.stretch(ctx, cursor, limit, limit)
	return stretch.IDs, stretch.Next, err
}

// Stretch is a part of the feed.
type Stretch struct {
	IDs      []ID
	Next     FeedCursor
	CaughtUp bool
}

// NextStretch is [Store.Events] for a follower. It keeps the order only within each shard, and so fetches
// far less that it must throw away.
func (s *Store) NextStretch(ctx context.Context, cursor FeedCursor) (Stretch, error) {
	const limit, perShard = 512, 128
	return s.stretch(ctx, cursor, limit, perShard)
}

func (s *Store) stretch(ctx context.Context, cursor FeedCursor, limit, perShard int) (Stretch, error) {
	replies, err := eachShard(ctx, s, func(pipe redis.Pipeliner, shard Shard) *redis.XMessageSliceCmd {
		return pipe.XRangeN(ctx, shard.feedKey(), cursor[shard].next(), "+", int64(perShard))
	})
	stretch := Stretch{Next: cursor, CaughtUp: true}
	if err != nil {
		return stretch, err
	}
	type event struct {
		at streamID
		id ID
	}
	var events []event
	for _, reply := range replies {
		for _, message := range reply.Val() {
			events = append(events, event{streamIDOf(message.ID), idOf(message.Values["id"].(string))})
		}
		stretch.CaughtUp = stretch.CaughtUp && len(reply.Val()) < perShard && len(events) <= limit
	}
	slices.SortFunc(events, func(a, b event) int { return a.at.compare(b.at) })
	for _, event := range events[:min(len(events), limit)] {
		stretch.IDs = append(stretch.IDs, event.id)
		stretch.Next[event.id.Shard()] = event.at
	}
	return stretch, nil
}

// FeedEnd is the cursor after the last event so far.
func (s *Store) FeedEnd(ctx context.Context) (cursor FeedCursor, err error) {
	replies, err := eachShard(ctx, s, func(pipe redis.Pipeliner, shard Shard) *redis.XMessageSliceCmd {
		return pipe.XRevRangeN(ctx, shard.feedKey(), "+", "-", 1)
	})
	for shard, reply := range replies {
		for _, message := range reply.Val() {
			cursor[shard] = streamIDOf(message.ID)
		}
	}
	return cursor, err
}
