package store

import (
	"context"
	_ "embed"
	"encoding/binary"
	"fmt"
	"slices"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/klauspost/compress/s2"
	"github.com/redis/go-redis/v9"

	"github.com/assay-engine/assay/engine/score"
)

// Record is an evaluation as Redis holds it: a revision, a status, and the API's JSON compressed.
type Record struct {
	ID   ID
	data []byte
}

const (
	revisionSize = 4
	headerSize   = revisionSize + 1
)

// statuses gives each status its byte in the header.
var statuses = []score.Status{score.Waiting, score.Processing, score.Processed, score.TimedOut}

// dictionary holds the text that all records share. Stored records depend on every byte of it: never edit it.
//
//go:embed record.dictionary
var dictionary []byte

// codec is S2 because zstd, for records a quarter smaller, takes five times as long to write and ten times to read.
var codec = s2.MakeDict(dictionary, nil)

// trusted spares the search for duplicate names in JSON that was checked on its way in.
var trusted = jsontext.AllowDuplicateNames(true)

var scratch = sync.Pool{New: func() any { return new([]byte) }}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// encode also gives the JSON, so that a reply need not encode it again.
func encode(id ID, revision uint32, evaluation *score.Evaluation) (Record, jsontext.Value, error) {
	text, err := json.Marshal(evaluation, trusted)
	if err != nil {
		return Record{}, nil, fmt.Errorf("encoding evaluation %s: %w", id, err)
	}
	room := scratch.Get().(*[]byte)
	defer scratch.Put(room)
	*room = codec.Encode((*room)[:cap(*room)], text)
	data := binary.BigEndian.AppendUint32(make([]byte, 0, headerSize+len(*room)), revision)
	data = append(data, byte(slices.Index(statuses, evaluation.Status)))
	return Record{ID: id, data: append(data, *room...)}, text, nil
}

func (r Record) revision() uint32 { return binary.BigEndian.Uint32(r.data) }

// Status costs nothing to read.
func (r Record) Status() score.Status { return statuses[r.data[revisionSize]] }

// JSON is the evaluation as the API gives it.
func (r Record) JSON() (jsontext.Value, error) { return r.unpack(nil) }

func (r Record) unpack(room []byte) ([]byte, error) {
	text, err := codec.Decode(room, r.data[headerSize:])
	if err != nil {
		return nil, fmt.Errorf("evaluation %s is damaged: %w", r.ID, err)
	}
	return text, nil
}

// Evaluation decodes the record.
func (r Record) Evaluation() (*score.Evaluation, error) {
	evaluation := new(score.Evaluation)
	return evaluation, r.decode(evaluation)
}

func (r Record) decode(target any) (err error) {
	room := scratch.Get().(*[]byte)
	defer scratch.Put(room)
	if *room, err = r.unpack(*room); err != nil {
		return err
	}
	return json.Unmarshal(*room, target, trusted)
}

// Records reads evaluations of any shards in one round trip. They keep their order; those that do not exist are left out.
func (s *Store) Records(ctx context.Context, ids []ID) ([]Record, error) {
	pipe := s.redis.Pipeline()
	replies := map[Shard]*redis.SliceCmd{}
	for shard, group := range ByShard(ids) {
		replies[shard] = pipe.HMGet(ctx, shard.recordsKey(), rawIDs(group)...)
	}
	if _, err := pipe.Exec(ctx); err != nil {
		return nil, err
	}
	records := make([]Record, 0, len(ids))
	var taken [Shards]int
	for _, id := range ids {
		if data, ok := replies[id.Shard()].Val()[taken[id.Shard()]].(string); ok {
			records = append(records, Record{ID: id, data: []byte(data)})
		}
		taken[id.Shard()]++
	}
	return records, nil
}

// Record reads one evaluation by the id that the API shows.
func (s *Store) Record(ctx context.Context, text string) (Record, error) {
	id, err := ParseID(text)
	if err != nil {
		return Record{}, err
	}
	records, err := s.Records(ctx, []ID{id})
	if err != nil {
		return Record{}, err
	}
	if len(records) == 0 {
		return Record{}, noEvaluation(text)
	}
	return records[0], nil
}

// Evaluation reads and decodes one evaluation.
func (s *Store) Evaluation(ctx context.Context, id string) (*score.Evaluation, error) {
	record, err := s.Record(ctx, id)
	if err != nil {
		return nil, err
	}
	return record.Evaluation()
}
