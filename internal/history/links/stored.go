package links

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/assay-engine/assay/engine"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/catalog"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/history"
	"github.com/assay-engine/assay/internal/history/keys"
	"github.com/assay-engine/assay/internal/record"
	"github.com/assay-engine/assay/internal/store"
)

// Stored gives views of the two stores. It is safe for concurrent use.
type Stored struct {
	history *history.History
	catalog *catalog.Catalog

	filled  atomic.Pointer[[]keys.Field]    // as last read; a field that is filled stays so
	settled *lru.Cache[record.ID, *summary] // of unfiled evaluations, which no run that is to come would change

	covering sync.Mutex
	covered  *lru.Cache[int, coverage] // by release
}

// coverage is the fields by which Redis finds all unfiled work that was accepted up to some release.
type coverage struct {
	fields []keys.Field
	reader *store.KeyReader
}

// NewStored makes one for a process.
func NewStored(h *history.History, c *catalog.Catalog) *Stored {
	s := &Stored{history: h, catalog: c}
	s.settled, _ = lru.New[record.ID, *summary](16_384)
	s.covered, _ = lru.New[int, coverage](32)
	s.filled.Store(new([]keys.Field))
	return s
}

// View sees every evaluation that has been accepted, by the fields that a release uses.
// By any other field it sees those that have finished.
func (s *Stored) View(ctx context.Context, release *engine.Release) (*View, error) {
	covered, err := s.cover(ctx, release)
	if err != nil {
		return nil, err
	}
	return newView(&stores{Stored: s, coverage: covered, unfiled: map[record.Key][]record.Keyed{}}), nil
}

// Past is a view for counting as of the time of a filed evaluation: it takes only those that came before it,
// and the others of its request.
func (s *Stored) Past() *View {
	v := newView(&stores{Stored: s, caughtUp: true})
	v.past = true
	return v
}

// cover indexes, once for each release that brings a new field, the work that earlier releases have left unfiled.
// Every shard refuses those releases by now, so no more can come.
func (s *Stored) cover(ctx context.Context, release *engine.Release) (covered coverage, err error) {
	fields := keys.FieldsOf(release.Algorithms...)
	if len(fields) == 0 {
		return coverage{}, nil
	}
	if known, ok := s.covered.Get(release.Number); ok && slices.Equal(known.fields, fields) {
		return known, nil
	}
	s.covering.Lock()
	defer s.covering.Unlock()
	for _, number := range []int{release.Number, release.Number - 1} {
		if known, ok := s.covered.Get(number); ok && slices.Equal(known.fields, fields) {
			s.covered.Add(release.Number, known)
			return known, nil
		}
	}
	covered.fields = fields
	if covered.reader, err = s.history.IndexUnfiled(ctx, fields); err == nil {
		s.covered.Add(release.Number, covered)
	}
	return covered, err
}

// IsFilled reports whether the database has indexed all history for a field.
func (s *Stored) IsFilled(ctx context.Context, field keys.Field) (bool, error) {
	if slices.Contains(*s.filled.Load(), field) {
		return true, nil
	}
	filled, err := s.history.FilledFields(ctx)
	if err != nil {
		return false, err
	}
	s.filled.Store(&filled)
	return slices.Contains(filled, field), nil
}

// stores is the registry of one view. Each of its reads asks Redis first, so nothing is missed by being filed meanwhile.
type stores struct {
	*Stored
	coverage
	unfiled  map[record.Key][]record.Keyed
	caughtUp bool
}

func (s *stores) expect(ctx context.Context, wanted []record.Key) error {
	wanted = slices.DeleteFunc(slices.Clone(wanted), func(key record.Key) bool {
		_, known := s.unfiled[key]
		return known
	})
	if s.reader == nil || len(wanted) == 0 {
		return nil
	}
	slices.SortFunc(wanted, record.Key.Compare)
	found, err := s.reader.Holders(ctx, slices.Compact(wanted))
	if err != nil {
		return err
	}
	for _, key := range wanted {
		s.unfiled[key] = nil
	}
	for _, each := range found {
		s.unfiled[each.Key] = append(s.unfiled[each.Key], each)
	}
	return nil
}

// inRedis has the filer catch up instead, for a field that Redis does not index.
func (s *stores) inRedis(ctx context.Context, field keys.Field, wanted []record.Key) (found []record.Keyed, err error) {
	if !slices.Contains(s.fields, field) {
		if !s.caughtUp {
			err = s.history.CatchUp(ctx)
			s.caughtUp = err == nil
		}
		return nil, err
	}
	if err := s.expect(ctx, wanted); err != nil {
		return nil, err
	}
	for _, key := range wanted {
		found = append(found, s.unfiled[key]...)
	}
	return found, nil
}

func (s *stores) holders(ctx context.Context, documents []keys.Document, limit int) ([]record.Keyed, error) {
	wanted := make([]record.Key, len(documents))
	for i, document := range documents {
		wanted[i] = document.Key
	}
	found, err := s.inRedis(ctx, keys.Documents, wanted)
	if err != nil {
		return nil, err
	}
	filled, err := s.IsFilled(ctx, keys.Documents)
	if err != nil {
		return nil, err
	}
	if filled {
		filed, err := s.history.Linked(ctx, wanted, limit)
		return append(found, filed...), err
	}
	// The inverted index always has the documents. It is slower, and knows no countries, so the records must be opened.
	for _, document := range documents {
		companies, err := s.history.Holders(ctx, document.Number(), limit)
		if err != nil {
			return nil, err
		}
		for _, company := range companies {
			found = append(found, record.Keyed{Key: document.Key, Company: company})
		}
	}
	return found, nil
}

func (s *stores) named(ctx context.Context, name string, limit int) (found []record.Keyed, thorough bool, err error) {
	wanted := keys.OfName(name)
	if found, err = s.inRedis(ctx, keys.Names, wanted); err != nil {
		return nil, false, err
	}
	filled, err := s.IsFilled(ctx, keys.Names)
	if err != nil {
		return nil, false, err
	}
	if filled {
		filed, err := s.history.Linked(ctx, wanted, limit)
		return append(found, filed...), slices.Contains(s.fields, keys.Names), err
	}
	// Until a script has asked for names to be indexed, the search by words must do.
	page, err := s.history.Companies(ctx, history.CompanyQuery{Name: name}, db.Paging{Limit: maxSimilar})
	if store.IsOutage(err) {
		return nil, false, err
	}
	for _, company := range page.Items {
		found = append(found, record.Keyed{Company: record.RefOf(company.Key)})
	}
	return found, false, nil
}

func (s *stores) submissions(
	ctx context.Context, field keys.Field, wanted []record.Key, from, before record.ID, limit int,
) ([]record.Keyed, error) {
	filled, err := s.IsFilled(ctx, field)
	if err != nil {
		return nil, err
	}
	if !filled {
		return nil, Refusal{fmt.Errorf("the field %q is counted once a version that declares it has been uploaded, "+
			"and its history has been read", field)}
	}
	found, err := s.inRedis(ctx, field, wanted)
	if err != nil {
		return nil, err
	}
	filed, err := s.history.Counted(ctx, wanted, from, before, limit)
	return append(found, filed...), err
}

func (s *stores) summaries(ctx context.Context, v *View, companies []record.CompanyRef) ([]*summary, error) {
	wanted := make([]record.Key, len(companies))
	for i, company := range companies {
		wanted[i] = keys.OfCompany(company)
	}
	unfiled, err := s.inRedis(ctx, keys.Documents, wanted)
	if err != nil {
		return nil, err
	}
	summaries, err := s.unfiledSummaries(ctx, v, unfiled)
	if err != nil {
		return nil, err
	}
	filed, err := s.history.CurrentSummaries(ctx, companies)
	declined := map[decidedUnder]bool{}
	for i := range filed {
		row := &filed[i]
		found := &summary{ref: row.Company, id: row.ID, policy: row.Policy, precedence: row.Precedence, Company: Company{
			TrustScore: row.TrustScore, Complete: row.Complete, Decision: row.Decision, Unscored: row.HasFault(),
			EvaluationID: row.ID.String(),
		}}
		if row.NationalID != "" {
			found.setSubject(row.Subject)
		}
		if summaries = append(summaries, found); row.Standing == score.Decline {
			declined[decidedUnder{row.Company, row.Policy}] = true
		}
	}
	for i, found := range summaries {
		// An analyst's decline stays in force whatever is evaluated later. Other views may share the summary.
		if found.Decision != "" && declined[decidedUnder{found.ref, found.policy}] {
			summaries[i] = new(*found)
			summaries[i].Decision = score.Decline
		}
	}
	return summaries, err
}

type decidedUnder struct {
	company record.CompanyRef
	policy  string
}

func (s *stores) snapshot(ctx context.Context, of *summary) (company *score.Company, erased bool, err error) {
	records, err := s.history.Records(ctx, []record.ID{of.id})
	if err != nil {
		return nil, false, err
	}
	for _, found := range records {
		if _, company, _ = found.Open(); company != nil {
			return company, false, nil
		}
	}
	company, err = s.history.LastSnapshot(ctx, of.ref)
	return company, true, err
}
