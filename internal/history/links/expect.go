package links

import (
	"context"
	"maps"
	"slices"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/history/keys"
	"github.com/assay-engine/assay/internal/record"
)

// A round trip to a store costs as much as dozens of keys. So the first question of each kind also reads what the other
// expected evaluations will ask. That only fills the view's memory, and changes no answer.

// expected is the evaluations that are about to put their questions to a view.
type expected struct {
	askers    []*Asker
	keys      map[fieldOf][]record.Key
	documents [][]keys.Document // of each asker

	linksRead, ownersRead bool
}

type fieldOf struct {
	field   keys.Field
	company *score.Company
}

// Expect tells the view of evaluations that will ask about some fields.
func (v *View) Expect(ctx context.Context, askers []*Asker, fields []keys.Field) error {
	const mostKeys = 4096
	var wanted []record.Key
	v.expected = expected{keys: make(map[fieldOf][]record.Key, len(askers)*len(fields))}
	for i := 0; i < len(askers) && len(wanted) <= mostKeys; i++ {
		for _, field := range fields {
			own := field.Of(askers[i].Company)
			v.expected.keys[fieldOf{field, askers[i].Company}], wanted = own, append(wanted, own...)
		}
		v.expected.askers = askers[:i+1]
	}
	return v.registry.expect(ctx, wanted)
}

// keysOf is [keys.Field.Of], which the caller must not change.
func (e *expected) keysOf(field keys.Field, company *score.Company) []record.Key {
	if own, known := e.keys[fieldOf{field, company}]; known {
		return own
	}
	return field.Of(company)
}

// allDocuments gives each asker's, as far as an answer covers them.
func (e *expected) allDocuments() [][]keys.Document {
	for _, asker := range e.askers[len(e.documents):] {
		documents := keys.DocumentsOf(asker.Company)
		e.documents = append(e.documents, documents[:min(len(documents), maxDocuments)])
	}
	return e.documents
}

func (v *View) readExpectedLinks(ctx context.Context) error {
	if v.expected.linksRead || len(v.expected.askers) < 2 {
		return nil
	}
	v.expected.linksRead = true
	each := v.expected.allDocuments()
	if err := v.readHoldings(ctx, slices.Concat(each...)); err != nil {
		return err
	}
	neighbours := map[record.CompanyRef]bool{}
	for i := 0; i < len(each) && len(neighbours) < maxCompanies; i++ {
		own := map[record.CompanyRef]bool{record.RefOf(v.expected.askers[i].Key()): true}
		candidates, _ := v.candidates(new(Links), each[i], own)
		for _, ref := range candidates {
			neighbours[ref] = true
		}
	}
	return v.load(ctx, slices.Collect(maps.Keys(neighbours)))
}

// readExpectedOwners finds out which members are stored companies.
func (v *View) readExpectedOwners(ctx context.Context) error {
	if v.expected.ownersRead || len(v.expected.askers) < 2 {
		return nil
	}
	v.expected.ownersRead = true
	members := map[record.CompanyRef]bool{}
	for _, documents := range v.expected.allDocuments() {
		for i := 0; i < len(documents) && len(members) < maxCompanies; i++ {
			members[record.RefOf(documents[i].Identity)] = true
		}
	}
	return v.load(ctx, slices.Collect(maps.Keys(members)))
}
