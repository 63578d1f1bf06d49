package console

import (
	"slices"

	"github.com/assay-engine/assay/engine"
	"github.com/assay-engine/assay/engine/lists"
	"github.com/assay-engine/assay/engine/names"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/history/links"
)

// listingsFor gives a function that names a live list on which a party is, or else "". It asks the lists that the
// policy's algorithms read, and passes over the matches that the company's evaluation shows as cleared.
func (c *console) listingsFor(r *request, asker *links.Asker) (func(links.Party) string, error) {
	evaluation, err := c.history.Evaluation(r.ctx, asker.ID.String())
	if err != nil {
		return nil, err
	}
	_, cleared := engine.MatchesOf(evaluation, asker.Company)
	release := c.queue.Catalog.Current()
	var used []string
	for _, algorithm := range release.AlgorithmsUnder(asker.Policy) {
		used = append(used, algorithm.Lists...)
	}
	slices.Sort(used)
	used = slices.Compact(used)
	return func(party links.Party) string {
		for _, name := range used {
			if list, uploaded := release.Lists[name]; uploaded && isOn(list, name, party, cleared) {
				return name
			}
		}
		return ""
	}, nil
}

func isOn(list engine.List, name string, party links.Party, cleared []engine.Match) bool {
	stands := func(entry lists.Entry, sought string) bool {
		return !slices.ContainsFunc(cleared, func(match engine.Match) bool {
			return match.List == name && match.Entry.ID == entry.ID &&
				score.FoldIdentifier(match.Sought) == score.FoldIdentifier(sought)
		})
	}
	for _, entry := range list.Lookup(party.Document) {
		foreign := entry.Kind != lists.Person && len(entry.Countries) > 0 && !slices.Contains(entry.Countries, party.Country)
		if !foreign && stands(entry, party.Document) {
			return true
		}
	}
	query := lists.Query{
		Name: party.Name, Kinds: []lists.Kind{lists.Person, lists.Company}, BirthDate: party.BirthDate,
		Threshold: names.Match, Limit: 1, Cleared: func(entry lists.Entry) bool { return !stands(entry, party.Name) },
	}
	if kind := lists.Kind(party.Kind); slices.Contains(query.Kinds, kind) {
		query.Kinds = []lists.Kind{kind}
	}
	found, err := list.Search(query)
	if err != nil { // a date that cannot be read rules nobody out
		query.BirthDate = ""
		found, _ = list.Search(query)
	}
	return len(found.Matches) > 0
}
