// Package links connects companies whose members share a document. A company counts as its current
// evaluation shows it, so a member who has left links nothing.
//
// [Of] gives one company's neighbours, and [Between] the shortest path from one company to another.
package links

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/history"
	"github.com/assay-engine/assay/internal/record"
)

const (
	// Crowd is the number of companies above which a document is reported and not followed.
	// A nominee director says little about any one of their companies, and following them would stall the search.
	Crowd = 100

	maxDocuments = 5000
	maxCompanies = 1000
)

// Company is a company with its latest score.
type Company struct {
	Key          score.CompanyKey `json:"key"`
	Name         string           `json:"name"`
	NationalID   string           `json:"national_id"`
	Country      string           `json:"country"`
	TrustScore   float64          `json:"trust_score"`
	Complete     bool             `json:"complete"`
	EvaluationID string           `json:"evaluation_id"`

	documents []string // all of its members'
}

// Link is a company and the documents that lead to it.
type Link struct {
	Company
	Documents []string `json:"documents"`
}

// Links is a company's neighbourhood.
type Links struct {
	Companies []Link   `json:"companies"`
	Crowded   []string `json:"crowded"`   // documents of more than Crowd companies
	Truncated bool     `json:"truncated"` // there are more documents or companies than one answer covers
}

// Of gives the companies linked to one, which need not be stored, in order of key.
func Of(ctx context.Context, h *history.History, company *score.Company) (*Links, error) {
	if err := h.CatchUp(ctx); err != nil {
		return nil, err
	}
	self := company.Key()
	return following(ctx, h, distinct(company.Documents()), map[record.CompanyRef]bool{record.RefOf(self): true})
}

// OfStored is [Of] for a company as it was last evaluated.
func OfStored(ctx context.Context, h *history.History, key score.CompanyKey) (*Links, error) {
	side, err := sideOf(ctx, h, key)
	if err != nil {
		return nil, err
	}
	return side.widen(ctx, h)
}

// following gives the companies that now list any of the sorted documents. It skips those in seen, and adds the rest.
func following(
	ctx context.Context, h *history.History, documents []string, seen map[record.CompanyRef]bool,
) (*Links, error) {
	links := &Links{Truncated: len(documents) > maxDocuments}
	documents = documents[:min(len(documents), maxDocuments)]
	candidates := map[record.CompanyRef]bool{}
	for _, document := range documents {
		refs, err := h.Holders(ctx, document, Crowd+1)
		if err != nil {
			return nil, err
		}
		if len(refs) > Crowd {
			links.Crowded = append(links.Crowded, document)
			continue
		}
		for _, ref := range refs {
			switch {
			case seen[ref] || candidates[ref]:
			case len(candidates) == maxCompanies:
				links.Truncated = true
			default:
				candidates[ref] = true
			}
		}
	}
	companies, err := latest(ctx, h, slices.Collect(maps.Keys(candidates)))
	for _, company := range companies {
		if shared := common(company.documents, documents); len(shared) > 0 {
			seen[record.RefOf(company.Key)] = true
			links.Companies = append(links.Companies, Link{Company: company, Documents: shared})
		}
	}
	slices.SortFunc(links.Companies, func(a, b Link) int { return cmp.Compare(a.Key, b.Key) })
	return links, err
}

// latest holds few records at a time, since only their documents and scores are wanted.
func latest(ctx context.Context, h *history.History, refs []record.CompanyRef) (companies []Company, err error) {
	const atOnce = 64
	for some := range slices.Chunk(refs, atOnce) {
		current, err := h.Current(ctx, score.DefaultPolicy, some)
		if err != nil {
			return nil, err
		}
		for ref, found := range current {
			company, err := companyOf(ctx, h, ref, found)
			if err != nil {
				return nil, err
			}
			if company != nil {
				companies = append(companies, *company)
			}
		}
	}
	return companies, nil
}

// companyOf gives nil if nothing names the company. A tombstone has lost its members and not its score,
// so they are taken from the last snapshot that is left.
func companyOf(
	ctx context.Context, h *history.History, ref record.CompanyRef, current record.Record,
) (*Company, error) {
	evaluation, snapshot, err := current.Open()
	if err != nil {
		return nil, err
	}
	subject := current.Subject()
	if snapshot == nil {
		_, err := h.Foremost(ctx, history.Filter{Company: &ref}, func(found record.Record) bool {
			if snapshot == nil {
				_, snapshot, _ = found.Open()
			}
			return snapshot != nil
		})
		if err != nil {
			return nil, err
		}
	}
	var documents []string
	if snapshot != nil {
		subject, documents = cmp.Or(subject, snapshot.Subject), distinct(snapshot.Documents())
	}
	if subject == (score.Subject{}) {
		return nil, nil
	}
	if code, known := score.CountryCode(subject.Country); known {
		subject.Country = code
	}
	return &Company{
		Key: subject.Key(), Name: subject.Name, NationalID: subject.NationalID, Country: subject.Country,
		TrustScore: evaluation.TrustScore, Complete: evaluation.Complete, EvaluationID: evaluation.ID, documents: documents,
	}, nil
}

func distinct(documents []string) []string {
	slices.Sort(documents)
	return slices.Compact(documents)
}

// common gives the documents that are also in a sorted list.
func common(documents, sorted []string) (both []string) {
	for _, document := range documents {
		if _, found := slices.BinarySearch(sorted, document); found {
			both = append(both, document)
		}
	}
	return both
}
