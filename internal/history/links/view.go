// Package links answers how a company is connected to others: by shared members (links.go, path.go), by ownership
// (owners.go, aliases.go, shares.go), by name (similar.go) and by counted values (counts.go).
//
// Every question is put to a [View], which reads a registry of companies: the two stores (stored.go, pending.go),
// or a file in memory (memory.go, offline.go). expect.go lets a view read for many evaluations at once.
//
// A company has the members and the name of its newest facts, so a member who has left links nothing.
package links

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/history/keys"
	"github.com/assay-engine/assay/internal/record"
)

// Company is a company with its latest score.
type Company struct {
	Key        score.CompanyKey `json:"key"`
	Name       string           `json:"name"`
	NationalID string           `json:"national_id"`
	Country    string           `json:"country"`
	TrustScore float64          `json:"trust_score"`
	Complete   bool             `json:"complete"`
	Decision   score.Decision   `json:"decision,omitzero"`

	// Pending says that its evaluation has not finished. The score is then that of the runs that use no links.
	Pending bool `json:"pending"`

	// Unscored says that the score lacks a run that failed, timed out or is still waiting, and so clears nobody.
	Unscored bool `json:"unscored,omitzero"`

	EvaluationID string `json:"evaluation_id"`
}

// Asker is the evaluation for which a question is asked.
type Asker struct {
	*score.Company
	Policy string
	Now    time.Time
	ID     record.ID // zero if it is not stored, as for a draft
	Facts  record.ID // the submission that it repeats, or its own ID

	erased bool // its newest facts are, so Company is older ones or a bare name
}

// AskerOf takes a stored evaluation, and what its record decodes to.
func AskerOf(stored record.Record, evaluation *score.Evaluation, company *score.Company) *Asker {
	return &Asker{
		Company: company, Policy: evaluation.Policy, Now: evaluation.FixedTime(), ID: stored.ID, Facts: stored.Facts(),
	}
}

// registry is the companies that can be asked about.
type registry interface {
	// expect tells of keys that will be asked about, so that they can be read together.
	expect(ctx context.Context, wanted []record.Key) error

	// holders gives for each key at least limit of the companies that have had it, or all if there are fewer.
	// With each goes an evaluation, or the facts of one, that had it; or else the zero ID.
	holders(ctx context.Context, wanted []keys.Document, limit int) ([]record.Keyed, error)

	// named is holders for the keys of a name. It reports whether it could look for all of them.
	named(ctx context.Context, name string, limit int) (found []record.Keyed, thorough bool, err error)

	// submissions gives for each key those that had it, from one ID and before another: at least the first limit.
	submissions(ctx context.Context, field keys.Field, wanted []record.Key, from, before record.ID, limit int) (
		[]record.Keyed, error)

	// summaries gives at least the foremost evaluation of each company under each policy, finished or not.
	summaries(ctx context.Context, v *View, companies []record.CompanyRef) ([]*summary, error)

	// snapshot gives an evaluation's facts. If they are erased it gives the last that are left, or nil, and says so.
	snapshot(ctx context.Context, of *summary) (company *score.Company, erased bool, err error)
}

// summary is one evaluation of a company.
type summary struct {
	Company
	ref        record.CompanyRef
	id         record.ID
	policy     string
	precedence []byte
	waiting    bool // for a run that uses no links
}

func (s *summary) facts() record.ID { return record.ID(s.precedence) }

func (s *summary) setSubject(subject score.Subject) {
	subject = subject.Normalized()
	s.Key, s.Name, s.NationalID, s.Country = subject.Key(), subject.Name, subject.NationalID, subject.Country
}

// party is what a view knows of a company.
type party struct {
	summaries []*summary      // the foremost first
	documents []keys.Document // of the newest facts; nil until they are needed
}

// under gives the evaluation whose score counts: the foremost under a policy, or else under any.
func (p *party) under(policy string) *summary {
	return p.summaries[max(0, slices.IndexFunc(p.summaries, func(s *summary) bool { return s.policy == policy }))]
}

// View remembers what it has read, so evaluations that were all accepted before it was made can share one.
// It is not safe for concurrent use.
type View struct {
	registry registry
	past     bool // see [Stored.Past]

	expected expected
	holdings map[record.Key]holding
	parties  map[record.CompanyRef]*party // nil for a company that is not stored
	tallies  map[record.Key]*tally
	awaited  []record.ID
}

func newView(registry registry) *View {
	return &View{
		registry: registry, holdings: map[record.Key]holding{}, parties: map[record.CompanyRef]*party{},
		tallies: map[record.Key]*tally{},
	}
}

// Refusal is the failure of a question that is at fault itself. Any other error is an outage.
type Refusal struct{ error }

// Answer answers a script's request for which [score.Request.ReadsHistory] holds.
func (v *View) Answer(ctx context.Context, asker *Asker, request score.Request) (jsontext.Value, error) {
	var answer any
	var err error
	switch request.Kind {
	case score.Links:
		answer, err = v.Links(ctx, asker)
	case score.Owners:
		answer, err = v.Owners(ctx, asker)
	case score.Similar:
		answer, err = v.Similar(ctx, asker, request.Subject)
	case score.Count:
		answer, err = v.Count(ctx, asker, keys.Field(request.Target), request.Subject)
	default:
		err = Refusal{fmt.Errorf("world.%s is no question about stored companies", request.Kind)}
	}
	if err != nil {
		return nil, err
	}
	return json.Marshal(answer)
}

// TakeAwaited gives the neighbours in the answers since the last call whose scores are about to come.
func (v *View) TakeAwaited() (ids []record.ID) {
	ids, v.awaited = v.awaited, nil
	return ids
}

// neighbour gives a company as an answer has it.
func (v *View) neighbour(p *party, asker *Asker) Company {
	chosen := p.under(asker.Policy)
	if chosen.waiting {
		v.awaited = append(v.awaited, chosen.id)
	}
	return chosen.Company
}

// load reads the companies that the view does not know yet.
func (v *View) load(ctx context.Context, companies []record.CompanyRef) error {
	companies = slices.DeleteFunc(slices.Clone(companies), func(ref record.CompanyRef) bool {
		_, known := v.parties[ref]
		return known
	})
	if len(companies) == 0 {
		return nil
	}
	summaries, err := v.registry.summaries(ctx, v, companies)
	if err != nil {
		return err
	}
	if err := v.nameTombstones(ctx, summaries); err != nil {
		return err
	}
	// An evaluation that finished while it was read is there twice.
	slices.SortFunc(summaries, func(a, b *summary) int {
		if a.id == b.id && a.Pending != b.Pending {
			return map[bool]int{true: 1, false: -1}[a.Pending]
		}
		return bytes.Compare(b.precedence, a.precedence)
	})
	for _, ref := range companies {
		v.parties[ref] = nil
	}
	for _, found := range summaries {
		if found.Key == "" {
			continue
		}
		if v.parties[found.ref] == nil {
			v.parties[found.ref] = &party{}
		}
		v.parties[found.ref].summaries = append(v.parties[found.ref].summaries, found)
	}
	return nil
}

// nameTombstones gives one that has lost its subject, and not its score, the subject of the last snapshot that is left.
func (v *View) nameTombstones(ctx context.Context, summaries []*summary) error {
	for _, found := range summaries {
		if found.Key != "" {
			continue
		}
		snapshot, _, err := v.registry.snapshot(ctx, found)
		if err != nil {
			return err
		}
		if snapshot != nil {
			found.setSubject(snapshot.Subject)
		}
	}
	return nil
}

// documentsOf opens a record, which a view does only where the index cannot tell.
func (v *View) documentsOf(ctx context.Context, p *party) ([]keys.Document, error) {
	if p.documents != nil {
		return p.documents, nil
	}
	snapshot, _, err := v.registry.snapshot(ctx, p.summaries[0])
	if err != nil {
		return nil, err
	}
	if p.documents = []keys.Document{}; snapshot != nil {
		p.documents = append(p.documents, keys.DocumentsOf(snapshot)...)
	}
	return p.documents, nil
}
