package store

import (
	"context"
	"encoding/binary"
	"fmt"
	"slices"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/klauspost/compress/s2"
	"github.com/redis/go-redis/v9"

	"github.com/assay-engine/assay/engine/score"
)

// Record is an evaluation as Redis holds it: a revision, a status, and then the subject, heading and body of layout.go.
type Record struct {
	ID   ID
	data []byte
}

const (
	revisionSize = 4
	headerSize   = revisionSize + 1
)

var scratch = sync.Pool{New: func() any { return new([]byte) }}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// encode uses S2 because zstd, for records a fifth smaller, takes ten times as long.
func encode(id ID, revision uint32, evaluation *score.Evaluation, company *score.Company) Record {
	room := scratch.Get().(*[]byte)
	defer scratch.Put(room)
	c := coder{data: append(binary.BigEndian.AppendUint32((*room)[:0], revision), byte(slices.Index(statuses, evaluation.Status)))}
	if c.flag(!evaluation.Erased()) {
		c.subject(&company.Subject)
	}
	c.heading(evaluation)
	plain := len(c.data)
	c.body(evaluation)
	*room = slices.Grow(c.data, s2.MaxEncodedLen(len(c.data)))
	packed := s2.Encode((*room)[len(c.data):cap(*room)], c.data[plain:])
	return Record{ID: id, data: slices.Concat(c.data[:plain], packed)}
}

func (r Record) revision() uint32 { return binary.BigEndian.Uint32(r.data) }

// Status costs nothing to read.
func (r Record) Status() score.Status { return statuses[r.data[revisionSize]] }

// Heading decodes all but the snapshot, the runs and the algorithms that were not selected, at a cost that does not
// depend on them. The subject is nil if it has been erased.
func (r Record) Heading() (*score.Evaluation, *score.Subject, error) {
	evaluation, subject, c := r.heading()
	if c.damaged {
		return nil, nil, r.damaged()
	}
	return evaluation, subject, nil
}

func (r Record) heading() (evaluation *score.Evaluation, subject *score.Subject, rest coder) {
	evaluation, rest = &score.Evaluation{ID: r.ID.String(), Status: r.Status()}, coder{reading: true, data: r.data[headerSize:]}
	if rest.flag(false) {
		subject = new(score.Subject)
		rest.subject(subject)
	}
	rest.heading(evaluation)
	return evaluation, subject, rest
}

// Subject is empty for a record that is erased or damaged.
func (r Record) Subject() score.Subject {
	if _, subject, _ := r.Heading(); subject != nil {
		return *subject
	}
	return score.Subject{}
}

// Evaluation decodes the record.
func (r Record) Evaluation() (*score.Evaluation, error) {
	evaluation, _, c := r.heading()
	var err error
	c.data, err = s2.Decode(nil, c.data)
	if c.body(evaluation); err != nil || c.damaged {
		return nil, r.damaged()
	}
	return evaluation, nil
}

// Open decodes the record and its snapshot. The company is nil if it has been erased.
func (r Record) Open() (*score.Evaluation, *score.Company, error) {
	evaluation, err := r.Evaluation()
	if err != nil || evaluation.Erased() {
		return evaluation, nil, err
	}
	company, err := score.ParseCompany(evaluation.Company)
	if err != nil {
		return nil, nil, r.damaged()
	}
	return evaluation, company, nil
}

func (r Record) damaged() error { return fmt.Errorf("evaluation %s is damaged", r.ID) }

// JSON is the evaluation as the API gives it.
func (r Record) JSON() (jsontext.Value, error) {
	evaluation, err := r.Evaluation()
	if err != nil {
		return nil, err
	}
	return evaluation.JSON()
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
