package store

import (
	"bytes"
	"encoding/binary"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/fault"
)

// ID names an evaluation. It is a version 7 UUID, so IDs sort by time, and its last byte gives the shard.
type ID [16]byte

// NewID is later than every ID that this process made before.
func NewID(shard Shard) ID {
	id := ID(uuid.Must(uuid.NewV7()))
	id[15] = id[15]/Shards*Shards + byte(shard)
	return id
}

// ParseID reads an ID as the API shows it. Text that is no ID names no evaluation, and so is not found.
func ParseID(text string) (ID, error) {
	id, err := uuid.Parse(text)
	if err != nil {
		return ID{}, noEvaluation(text)
	}
	return ID(id), nil
}

// IDOf gives the ID of an evaluation that has been given one.
func IDOf(evaluation *score.Evaluation) ID { return ID(uuid.MustParse(evaluation.ID)) }

func noEvaluation(id string) error { return fault.NotFound.Errorf("there is no evaluation %q", id) }

// IDAt sorts before the IDs made at or after t, and after all others.
func IDAt(t time.Time) (id ID) {
	const last = 1<<48 - 1
	milliseconds := t.Add(time.Millisecond - 1).UnixMilli()
	binary.BigEndian.PutUint64(id[:], uint64(min(max(milliseconds, 1), last))<<16)
	return id
}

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

// raw is the ID as Redis holds it.
func (id ID) raw() string { return string(id[:]) }

func idOf(raw string) (id ID) {
	copy(id[:], raw)
	return id
}

func idsOf(raws []string) []ID {
	ids := make([]ID, len(raws))
	for i, raw := range raws {
		ids[i] = idOf(raw)
	}
	return ids
}

// packed puts IDs end to end, and unpacked is its reverse.
func packed(ids []ID) string { return strings.Join(rawIDs(ids), "") }

func unpacked(raw string) (ids []ID) {
	for ; raw != ""; raw = raw[len(ID{}):] {
		ids = append(ids, idOf(raw))
	}
	return ids
}

func rawIDs(ids []ID) []string {
	raws := make([]string, len(ids))
	for i, id := range ids {
		raws[i] = id.raw()
	}
	return raws
}

// ByShard groups IDs by their shard, in their order.
func ByShard(ids []ID) map[Shard][]ID {
	groups := map[Shard][]ID{}
	for _, id := range ids {
		groups[id.Shard()] = append(groups[id.Shard()], id)
	}
	return groups
}
