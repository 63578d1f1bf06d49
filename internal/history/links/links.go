package links

import (
	"bytes"
	"cmp"
	"context"
	"slices"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/fault"
	"github.com/assay-engine/assay/internal/history/keys"
	"github.com/assay-engine/assay/internal/record"
)

const (
	// Crowd is the number of companies above which a document is reported and not followed.
	// A nominee director says little about any one of their companies, and following them would stall the search.
	Crowd = 100

	maxDocuments = 5000
	maxCompanies = 1000
)

// Link is a company and what leads to it.
type Link struct {
	Company
	Documents  []string `json:"documents"`
	Similarity float64  `json:"similarity,omitzero"` // of its name, among look-alikes
}

// Links is a company's neighbourhood.
type Links struct {
	Companies []Link   `json:"companies"`
	Crowded   []string `json:"crowded"`   // documents of more than Crowd companies
	Truncated bool     `json:"truncated"` // there is more than one answer covers, or an erasure hides its members

	// Unidentified counts the members that can link nothing, because their document is absent or a placeholder.
	Unidentified int `json:"unidentified,omitzero"`
}

// holding is the companies that have had a key, in order.
type holding []holder

type holder struct {
	ref       record.CompanyRef
	witnesses []record.ID // evaluations, or facts, that had the key
}

func holdingsOf(found []record.Keyed) map[record.Key]holding {
	slices.SortFunc(found, func(a, b record.Keyed) int { return bytes.Compare(a.Company[:], b.Company[:]) })
	holdings := map[record.Key]holding{}
	for _, each := range found {
		holders := holdings[each.Key]
		if len(holders) == 0 || holders[len(holders)-1].ref != each.Company {
			holders = append(holders, holder{ref: each.Company})
		}
		last := &holders[len(holders)-1]
		last.witnesses, holdings[each.Key] = append(last.witnesses, each.ID), holders
	}
	return holdings
}

// Links gives the companies that share a member with the asker's, in order of key.
func (v *View) Links(ctx context.Context, asker *Asker) (*Links, error) {
	if err := v.readExpectedLinks(ctx); err != nil {
		return nil, err
	}
	seen := map[record.CompanyRef]bool{record.RefOf(asker.Key()): true}
	links, err := v.following(ctx, asker, keys.DocumentsOf(asker.Company), seen)
	if err != nil {
		return nil, err
	}
	for member := range keys.Members(asker.Data, asker.Country) {
		if member.Identity() == "" {
			links.Unidentified++
		}
	}
	links.Truncated = links.Truncated || asker.erased
	return links, nil
}

// AskerFor gives a stored company, with its newest facts, to ask about under a policy.
func (v *View) AskerFor(ctx context.Context, key score.CompanyKey, policy string) (*Asker, error) {
	found, err := v.find(ctx, key)
	if err != nil {
		return nil, err
	}
	newest := found.summaries[0]
	snapshot, erased, err := v.registry.snapshot(ctx, newest)
	if err != nil {
		return nil, err
	}
	if snapshot == nil {
		snapshot = &score.Company{
			Subject: score.Subject{Name: newest.Name, NationalID: newest.NationalID, Country: newest.Country},
		}
	}
	return &Asker{snapshot, cmp.Or(policy, score.DefaultPolicy), score.Now(), newest.id, newest.facts(), erased}, nil
}

// Own gives the company of an asker that [View.AskerFor] gave, as others see it.
func (v *View) Own(asker *Asker) *Company {
	return new(v.parties[record.RefOf(asker.Key())].under(asker.Policy).Company)
}

func (v *View) find(ctx context.Context, key score.CompanyKey) (*party, error) {
	ref := record.RefOf(key)
	if err := v.load(ctx, []record.CompanyRef{ref}); err != nil {
		return nil, err
	}
	if v.parties[ref] == nil {
		return nil, fault.NotFound.Errorf("the company %q has no finished evaluation", key)
	}
	return v.parties[ref], nil
}

// following gives the companies that now list any of the documents. It skips those in seen, and adds the rest.
func (v *View) following(
	ctx context.Context, asker *Asker, documents []keys.Document, seen map[record.CompanyRef]bool,
) (*Links, error) {
	links := &Links{Truncated: len(documents) > maxDocuments}
	documents = documents[:min(len(documents), maxDocuments)]
	if err := v.readHoldings(ctx, documents); err != nil {
		return nil, err
	}
	candidates, shared := v.candidates(links, documents, seen)
	if err := v.load(ctx, candidates); err != nil {
		return nil, err
	}
	for _, document := range documents {
		if len(v.holdings[document.Key]) > Crowd {
			continue
		}
		for _, holder := range v.holdings[document.Key] {
			if _, wanted := shared[holder.ref]; !wanted {
				continue
			}
			lists, err := v.stillLists(ctx, holder, document)
			if err != nil {
				return nil, err
			}
			if lists {
				shared[holder.ref] = append(shared[holder.ref], document.Number())
			}
		}
	}
	links.Companies = make([]Link, 0, len(candidates))
	for _, ref := range candidates {
		if shared[ref] != nil {
			link := Link{Company: v.neighbour(v.parties[ref], asker), Documents: distinct(shared[ref])}
			seen[ref], links.Companies = true, append(links.Companies, link)
		}
	}
	slices.SortFunc(links.Companies, func(a, b Link) int { return cmp.Compare(a.Key, b.Key) })
	return links, nil
}

// candidates gives the companies that may be linked, as a list and as the keys of a map. It notes what it leaves out.
func (v *View) candidates(
	links *Links, documents []keys.Document, seen map[record.CompanyRef]bool,
) (candidates []record.CompanyRef, shared map[record.CompanyRef][]string) {
	shared = map[record.CompanyRef][]string{}
	for _, document := range documents {
		holders := v.holdings[document.Key]
		if len(holders) > Crowd {
			links.Crowded = append(links.Crowded, document.Number())
			continue
		}
		for _, holder := range holders {
			switch _, taken := shared[holder.ref]; {
			case taken || seen[holder.ref]:
			case len(candidates) == maxCompanies:
				links.Truncated = true
			default:
				candidates, shared[holder.ref] = append(candidates, holder.ref), nil
			}
		}
	}
	return candidates, shared
}

func (v *View) readHoldings(ctx context.Context, documents []keys.Document) error {
	documents = slices.Clone(documents)
	slices.SortFunc(documents, func(a, b keys.Document) int { return a.Key.Compare(b.Key) })
	documents = slices.DeleteFunc(slices.Compact(documents), func(document keys.Document) bool {
		_, known := v.holdings[document.Key]
		return known
	})
	if len(documents) == 0 {
		return nil
	}
	found, err := v.registry.holders(ctx, documents, Crowd+1)
	if err != nil {
		return err
	}
	holdings := holdingsOf(found)
	for _, document := range documents {
		v.holdings[document.Key] = holdings[document.Key]
	}
	return nil
}

// stillLists reports whether a company's newest facts have a document that it has had.
func (v *View) stillLists(ctx context.Context, holder holder, document keys.Document) (bool, error) {
	found := v.parties[holder.ref]
	if found == nil {
		return false, nil
	}
	newest := found.summaries[0]
	if slices.Contains(holder.witnesses, newest.id) || slices.Contains(holder.witnesses, newest.facts()) {
		return true, nil
	}
	documents, err := v.documentsOf(ctx, found)
	return slices.Contains(documents, document), err
}

func distinct(documents []string) []string {
	slices.Sort(documents)
	return slices.Compact(documents)
}
