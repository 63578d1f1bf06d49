// Package record is the form in which an evaluation is stored, the same in Redis, the database and backups.
//
//   - A [Record] is the bytes, and decodes as much of them as a reader needs. layout.go lists the fields in order,
//     and coder.go passes each to or from bytes.
//   - An [ID] names an evaluation, and a [CompanyRef] stands for a company where its name must not.
package record

import (
	"encoding/binary"
	"fmt"
	"slices"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/klauspost/compress/s2"

	"github.com/assay-engine/assay/engine/score"
)

// Version is the first byte of a record. A release that changes the layout raises it, and goes on reading the old ones.
const Version = 3

// UpgradedVersion is that of the records that came from format 1. They lack what policies and monitoring added.
const UpgradedVersion = 2

// Record is a version, a revision and a status, and then the facts, subject, summary and body of layout.go.
type Record struct {
	ID   ID
	Data []byte
}

const (
	revisionAt = 1
	statusAt   = revisionAt + 4
	headerSize = statusAt + 1
)

// Summary is all of a record but the snapshot, the runs, the algorithms that were not selected, and what the policy
// said beside its decision.
type Summary struct {
	*score.Evaluation

	// Subject is nil once the company has been erased. A tombstone keeps it if only a member was.
	Subject *score.Subject

	// Facts is the evaluation for which the snapshot was first submitted. It is zero if that is this one.
	Facts ID
}

var scratch = sync.Pool{New: func() any { return new([]byte) }}

// New encodes a whole evaluation.
func New(id ID, whole Summary) Record { return encode(id, 1, whole) }

// Revise gives the next revision of a record.
func (r Record) Revise(evaluation *score.Evaluation, subject *score.Subject) Record {
	revision := binary.BigEndian.Uint32(r.Data[revisionAt:])
	return encode(r.ID, revision+1, Summary{Evaluation: evaluation, Subject: subject, Facts: r.retried()})
}

// encode uses S2 because zstd, for records a fifth smaller, takes ten times as long.
func encode(id ID, revision uint32, whole Summary) Record {
	room := scratch.Get().(*[]byte)
	defer scratch.Put(room)
	header := binary.BigEndian.AppendUint32(append((*room)[:0], Version), revision)
	c := coder{data: append(header, byte(slices.Index(statuses, whole.Status)))}
	c.facts(&whole.Facts)
	optional(&c, &whole.Subject, (*coder).subject)
	c.summary(whole.Evaluation)
	plain := len(c.data)
	c.body(whole.Evaluation)
	*room = slices.Grow(c.data, s2.MaxEncodedLen(len(c.data)))
	packed := s2.Encode((*room)[len(c.data):cap(*room)], c.data[plain:])
	return Record{ID: id, Data: slices.Concat(c.data[:plain], packed)}
}

// Header changes with each revision, so a writer can tell by it whether another came first.
func (r Record) Header() []byte { return r.Data[:min(len(r.Data), headerSize)] }

func (r Record) hasHeader() bool {
	return len(r.Data) >= headerSize && r.Data[0] >= UpgradedVersion && r.Data[0] <= Version &&
		int(r.Data[statusAt]) < len(statuses)
}

// Status costs nothing to read. A record that has lost even this counts as timed out.
func (r Record) Status() score.Status {
	if !r.hasHeader() {
		return score.TimedOut
	}
	return statuses[r.Data[statusAt]]
}

// TimedOut closes a record that is too damaged to decode, and keeps what is left of it.
func (r Record) TimedOut() Record {
	closed := Record{ID: r.ID, Data: slices.Clone(r.Data)}
	if r.hasHeader() {
		closed.Data[statusAt] = byte(slices.Index(statuses, score.TimedOut))
	}
	return closed
}

func (r Record) reader() coder {
	if !r.hasHeader() {
		return coder{reading: true, damaged: true}
	}
	return coder{reading: true, upgraded: r.Data[0] == UpgradedVersion, data: r.Data[headerSize:]}
}

func (r Record) retried() (facts ID) {
	c := r.reader()
	c.facts(&facts)
	return facts
}

// Facts is the evaluation for which the snapshot was first submitted: this one, if it is a submission.
func (r Record) Facts() ID {
	if facts := r.retried(); !facts.IsZero() {
		return facts
	}
	return r.ID
}

// Precedence orders a company's finished evaluations, by its bytes: the greatest is the current one.
// Newer facts come first, and among those of the same facts the later evaluation. One that reuses the answers of
// another comes just after that, so it cannot undo a re-check that was under way. One that is set aside has none.
func (r Record) Precedence() []byte {
	facts := r.retried()
	if facts.IsZero() {
		return r.ID[:]
	}
	summary, _ := r.summary()
	if summary.SetAside {
		return nil
	}
	if asker, err := ParseID(summary.AnswersOf); err == nil {
		return slices.Concat(facts[:], asker[:], r.ID[:])
	}
	return slices.Concat(facts[:], r.ID[:])
}

// SetAside reports whether this is an incomplete re-check. It costs next to nothing for a submission.
func (r Record) SetAside() bool { return r.Precedence() == nil }

// Summary decodes the start of a record, at a cost that does not depend on the rest.
func (r Record) Summary() (Summary, error) {
	summary, c := r.summary()
	if c.damaged {
		return Summary{}, r.damaged()
	}
	return summary, nil
}

func (r Record) summary() (summary Summary, rest coder) {
	summary.Evaluation, rest = &score.Evaluation{ID: r.ID.String(), Status: r.Status()}, r.reader()
	rest.facts(&summary.Facts)
	optional(&rest, &summary.Subject, (*coder).subject)
	rest.summary(summary.Evaluation)
	return summary, rest
}

// Subject is empty for a record that names no company, or is damaged.
func (r Record) Subject() score.Subject {
	if summary, _ := r.Summary(); summary.Subject != nil {
		return *summary.Subject
	}
	return score.Subject{}
}

// Whole is [Record.Summary] with all of the evaluation.
func (r Record) Whole() (Summary, error) {
	whole, c := r.summary()
	var err error
	if c.data, err = s2.Decode(nil, c.data); err != nil || c.damaged {
		return Summary{}, r.damaged()
	}
	if c.body(whole.Evaluation); c.damaged {
		return Summary{}, r.damaged()
	}
	return whole, nil
}

// Evaluation decodes the record.
func (r Record) Evaluation() (*score.Evaluation, error) {
	whole, err := r.Whole()
	return whole.Evaluation, err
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
