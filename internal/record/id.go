package record

import (
	"bytes"
	"encoding/binary"
	"time"

	"github.com/google/uuid"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/fault"
)

// Shards is part of the stored format: an evaluation's ID names its shard.
const Shards = 16

// Shard is the part of Redis that holds an evaluation while it is in flight, and the part of the feed that tells of it.
type Shard int

// ID names an evaluation. It is a version 7 UUID, so IDs sort by time, and its last byte gives the shard.
type ID [16]byte

// NewID is later than every ID that this process made before.
func NewID(shard Shard) ID {
	id := ID(uuid.Must(uuid.NewV7()))
	id[15] = id[15]/Shards*Shards + byte(shard)
	return id
}

// NewIDBeside makes an ID for another evaluation of the request that first is of. They share some of their random bits.
func NewIDBeside(first ID) ID {
	id := NewID(first.Shard())
	copy(id[8:12], first[8:12])
	return id
}

// IsBeside reports whether two evaluations that were made at about the same time are of one request.
func (id ID) IsBeside(other ID) bool {
	return id.Shard() == other.Shard() && bytes.Equal(id[8:12], other[8:12])
}

// ParseID reads an ID as the API shows it. Text that is no ID names no evaluation, and so is not found.
func ParseID(text string) (ID, error) {
	id, err := uuid.Parse(text)
	if err != nil {
		return ID{}, NotFound(text)
	}
	return ID(id), nil
}

// IDOf gives the ID of an evaluation that has been given one.
func IDOf(evaluation *score.Evaluation) ID { return ID(uuid.MustParse(evaluation.ID)) }

// NotFound is the error for an id that names no evaluation.
func NotFound(id string) error { return fault.NotFound.Errorf("there is no evaluation %q", id) }

// IDAt sorts before the IDs made at or after t, and after all others.
func IDAt(t time.Time) (id ID) {
	const last = 1<<48 - 1
	milliseconds := t.Add(time.Millisecond - 1).UnixMilli()
	binary.BigEndian.PutUint64(id[:], uint64(min(max(milliseconds, 1), last))<<16)
	return id
}

// LastID sorts after all others.
var LastID = ID(bytes.Repeat([]byte{0xff}, len(ID{})))

// Time is when the ID was made, to the millisecond.
func (id ID) Time() time.Time {
	return time.UnixMilli(int64(binary.BigEndian.Uint64(id[:]) >> 16)).UTC()
}

// Shard holds the evaluation.
func (id ID) Shard() Shard { return Shard(id[15] % Shards) }

// Compare orders IDs from older to newer.
func (id ID) Compare(other ID) int { return bytes.Compare(id[:], other[:]) }

// IsZero reports whether this is no ID.
func (id ID) IsZero() bool { return id == ID{} }

func (id ID) String() string { return uuid.UUID(id).String() }

// MarshalText gives the ID as the API shows it.
func (id ID) MarshalText() ([]byte, error) { return uuid.UUID(id).MarshalText() }

// UnmarshalText is the reverse of MarshalText.
func (id *ID) UnmarshalText(text []byte) error { return (*uuid.UUID)(id).UnmarshalText(text) }

// ByShard groups IDs by their shard, in their order.
func ByShard(ids []ID) map[Shard][]ID {
	groups := map[Shard][]ID{}
	for _, id := range ids {
		groups[id.Shard()] = append(groups[id.Shard()], id)
	}
	return groups
}

// Pack puts IDs end to end.
func Pack(ids []ID) []byte {
	packed := make([]byte, 0, len(ids)*len(ID{}))
	for _, id := range ids {
		packed = append(packed, id[:]...)
	}
	return packed
}

// Unpack is the reverse of [Pack].
func Unpack(packed []byte) (ids []ID) {
	for ; len(packed) >= len(ID{}); packed = packed[len(ID{}):] {
		ids = append(ids, ID(packed))
	}
	return ids
}
