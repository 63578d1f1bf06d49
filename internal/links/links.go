// Package links connects companies whose members share a document. A company counts as its newest finished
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
	"github.com/assay-engine/assay/internal/store"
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
func Of(ctx context.Context, s *store.Store, company *score.Company) (*Links, error) {
	self := company.Key()
	return following(ctx, s, distinct(company.Documents()), map[record.CompanyRef]bool{record.RefOf(self): true})
}

// OfStored is [Of] for a company as it was last evaluated.
func OfStored(ctx context.Context, s *store.Store, key score.CompanyKey) (*Links, error) {
	side, err := sideOf(ctx, s, key)
	if err != nil {
		return nil, err
	}
	return side.widen(ctx, s)
}

// following gives the companies that now list any of the sorted documents. It skips those in seen, and adds the rest.
func following(ctx context.Context, s *store.Store, documents []string, seen map[record.CompanyRef]bool) (*Links, error) {
	links := &Links{Truncated: len(documents) > maxDocuments}
	documents = documents[:min(len(documents), maxDocuments)]
	holders, err := s.Holders(ctx, documents, Crowd+1)
	if err != nil {
		return nil, err
	}
	candidates := map[record.CompanyRef]bool{}
	for i, refs := range holders {
		if len(refs) > Crowd {
			links.Crowded = append(links.Crowded, documents[i])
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
	companies, err := latest(ctx, s, slices.Collect(maps.Keys(candidates)))
	for _, company := range companies {
		if shared := common(company.documents, documents); len(shared) > 0 {
			seen[record.RefOf(company.Key)] = true
			links.Companies = append(links.Companies, Link{Company: company, Documents: shared})
		}
	}
	slices.SortFunc(links.Companies, func(a, b Link) int { return cmp.Compare(a.Key, b.Key) })
	return links, err
}

func latest(ctx context.Context, s *store.Store, refs []record.CompanyRef) ([]Company, error) {
	records, err := s.Latest(ctx, refs)
	if err != nil {
		return nil, err
	}
	var companies []Company
	for _, rec := range records {
		evaluation, company, err := rec.Open()
		if err != nil {
			return nil, err
		}
		if company == nil { // erased
			continue
		}
		companies = append(companies, Company{
			Key: company.Key(), Name: company.Name, NationalID: company.NationalID, Country: company.Country,
			TrustScore: evaluation.TrustScore, Complete: evaluation.Complete, EvaluationID: evaluation.ID,
			documents: distinct(company.Documents()),
		})
	}
	return companies, nil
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
