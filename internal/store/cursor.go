package store

import (
	"cmp"
	"encoding/base64"
	"encoding/binary"
	"strconv"
	"strings"
	"time"

	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/record"
)

// FeedCursor is a reader's place in the feed of finished evaluations: the last event read in each shard.
// Its zero value is the beginning. The database keeps each event's place, so a cursor never expires.
type FeedCursor [record.Shards]StreamID

// StreamID is an event's place in its shard, as Redis numbered it.
type StreamID struct{ Time, Sequence uint64 }

func streamIDOf(text string) (id StreamID) {
	time, sequence, _ := strings.Cut(text, "-")
	id.Time, _ = strconv.ParseUint(time, 10, 64)
	id.Sequence, _ = strconv.ParseUint(sequence, 10, 64)
	return id
}

func (id StreamID) String() string {
	return strconv.FormatUint(id.Time, 10) + "-" + strconv.FormatUint(id.Sequence, 10)
}

func (id StreamID) next() string {
	return StreamID{id.Time, id.Sequence + 1}.String()
}

// Age is how long ago the event was, as far as this machine's clock agrees with Redis's.
func (id StreamID) Age() time.Duration { return time.Since(time.UnixMilli(int64(id.Time))) }

// Compare orders events from earlier to later.
func (id StreamID) Compare(other StreamID) int {
	return cmp.Or(cmp.Compare(id.Time, other.Time), cmp.Compare(id.Sequence, other.Sequence))
}

// Reached reports whether this cursor is at or past another in every shard.
func (c FeedCursor) Reached(other FeedCursor) bool {
	for shard := range c {
		if c[shard].Compare(other[shard]) < 0 {
			return false
		}
	}
	return true
}

// Join is, in each shard, the later of two cursors.
func (c FeedCursor) Join(other FeedCursor) FeedCursor {
	for shard := range c {
		if c[shard].Compare(other[shard]) < 0 {
			c[shard] = other[shard]
		}
	}
	return c
}

// MarshalText gives the cursor as the API shows it.
func (c FeedCursor) MarshalText() ([]byte, error) {
	var data []byte
	for _, id := range c {
		data = binary.AppendUvarint(binary.AppendUvarint(data, id.Time), id.Sequence)
	}
	return base64.RawURLEncoding.AppendEncode(nil, data), nil
}

// UnmarshalText is the reverse of MarshalText.
func (c *FeedCursor) UnmarshalText(text []byte) error {
	data, err := base64.RawURLEncoding.AppendDecode(nil, text)
	if err != nil {
		return db.ErrBadCursor
	}
	for shard := range c {
		for _, part := range []*uint64{&c[shard].Time, &c[shard].Sequence} {
			var size int
			if *part, size = binary.Uvarint(data); size <= 0 {
				return db.ErrBadCursor
			}
			data = data[size:]
		}
	}
	if len(data) > 0 {
		return db.ErrBadCursor
	}
	return nil
}
