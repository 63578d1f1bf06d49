package links

import (
	"context"
	"encoding/binary"
	"slices"
	"time"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/history/keys"
	"github.com/assay-engine/assay/internal/record"
)

// Memory is companies that no server stores: those of a file that is scored offline, or of an author's test.
// Once they have all been added, any number of views may read it at once.
type Memory struct {
	fields    []keys.Field
	byKey     map[record.Key][]record.Keyed
	byCompany map[record.CompanyRef]*summary
	snapshots map[record.ID]*score.Company

	score func(ctx context.Context, v *View, id record.ID) // if set, fills in a score when it is first needed
}

// NewMemory makes an empty one, which finds companies by some fields.
func NewMemory(fields []keys.Field) *Memory {
	return &Memory{
		fields: fields, byKey: map[record.Key][]record.Keyed{}, byCompany: map[record.CompanyRef]*summary{},
		snapshots: map[record.ID]*score.Company{},
	}
}

// Add takes a company as submitted at a time. It gives it as an asker, and as others will see it, which the caller
// may give a score.
func (m *Memory) Add(company *score.Company, at time.Time) (*Asker, *Company) {
	id := record.IDAt(at)
	binary.BigEndian.PutUint64(id[8:], uint64(len(m.snapshots)+1))
	added := &summary{ref: record.RefOf(company.Key()), id: id, precedence: id[:]}
	added.setSubject(company.Subject)
	if known := m.byCompany[added.ref]; known == nil || known.id.Compare(id) < 0 {
		m.byCompany[added.ref] = added
	}
	m.snapshots[id] = company
	for _, field := range m.fields {
		for _, key := range field.Of(company) {
			m.byKey[key] = append(m.byKey[key], record.Keyed{Key: key, ID: id, Company: added.ref})
		}
	}
	return &Asker{Company: company, Now: at, ID: id, Facts: id}, &added.Company
}

// View sees them all.
func (m *Memory) View() *View { return newView(m) }

func (m *Memory) expect(context.Context, []record.Key) error { return nil }

// first stops at a limit of companies, so that a nominee costs no more than it does on a server.
func (m *Memory) first(key record.Key, limit int) []record.Keyed {
	if len(m.byKey[key]) <= limit {
		return m.byKey[key]
	}
	companies := map[record.CompanyRef]bool{}
	for i, each := range m.byKey[key] {
		if companies[each.Company] = true; len(companies) == limit {
			return m.byKey[key][:i+1]
		}
	}
	return m.byKey[key]
}

func (m *Memory) holders(_ context.Context, documents []keys.Document, limit int) (found []record.Keyed, _ error) {
	for _, document := range documents {
		found = append(found, m.first(document.Key, limit)...)
	}
	return found, nil
}

func (m *Memory) named(_ context.Context, name string, limit int) (found []record.Keyed, thorough bool, _ error) {
	for _, key := range keys.OfName(name) {
		found = append(found, m.first(key, limit)...)
	}
	return found, slices.Contains(m.fields, keys.Names), nil
}

func (m *Memory) submissions(
	_ context.Context, _ keys.Field, wanted []record.Key, _, _ record.ID, limit int,
) (found []record.Keyed, _ error) {
	for _, key := range wanted {
		found = append(found, m.byKey[key][:min(len(m.byKey[key]), limit)]...)
	}
	return found, nil
}

func (m *Memory) summaries(ctx context.Context, v *View, companies []record.CompanyRef) (found []*summary, _ error) {
	for _, company := range companies {
		if known := m.byCompany[company]; known != nil {
			if m.score != nil {
				m.score(ctx, v, known.id)
			}
			found = append(found, known)
		}
	}
	return found, nil
}

func (m *Memory) snapshot(_ context.Context, of *summary) (*score.Company, bool, error) {
	return m.snapshots[of.id], false, nil
}
