package links

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/assay-engine/assay/engine/names"
	"github.com/assay-engine/assay/internal/record"
)

const (
	// namesPerKey is how many companies are compared for each key of a name.
	namesPerKey = 500
	maxSimilar  = 100
)

// Similar gives the other companies whose names match one, the most alike first. The asker may have no company.
func (v *View) Similar(ctx context.Context, asker *Asker, name string) (*Links, error) {
	found, thorough, err := v.registry.named(ctx, name, namesPerKey+1)
	if err != nil {
		return nil, err
	}
	similar, candidates := &Links{Truncated: !thorough}, map[record.CompanyRef]bool{}
	for _, holders := range holdingsOf(found) {
		similar.Truncated = similar.Truncated || len(holders) > namesPerKey
		for _, holder := range holders[:min(len(holders), namesPerKey)] {
			candidates[holder.ref] = true
		}
	}
	if asker.Company != nil {
		delete(candidates, record.RefOf(asker.Key()))
	}
	if err := v.load(ctx, slices.Collect(maps.Keys(candidates))); err != nil {
		return nil, err
	}
	for ref := range candidates {
		if v.parties[ref] == nil {
			continue
		}
		newest := v.parties[ref].summaries[0].Company
		if similarity := names.SimilarityAs(name, newest.Name, names.Company); similarity >= names.Match {
			similar.Companies = append(similar.Companies, Link{Company: newest, Similarity: similarity})
		}
	}
	slices.SortFunc(similar.Companies, func(a, b Link) int {
		return cmp.Or(cmp.Compare(b.Similarity, a.Similarity), cmp.Compare(a.Key, b.Key))
	})
	if len(similar.Companies) > maxSimilar {
		similar.Companies, similar.Truncated = similar.Companies[:maxSimilar], true
	}
	for i := range similar.Companies {
		link := &similar.Companies[i]
		link.Company = v.neighbour(v.parties[record.RefOf(link.Key)], asker)
	}
	return similar, nil
}
