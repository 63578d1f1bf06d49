package links

import (
	"context"
	"slices"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/fault"
	"github.com/assay-engine/assay/internal/history"
	"github.com/assay-engine/assay/internal/record"
)

// MaxHops is the longest path that is looked for.
const MaxHops = 6

// Path is the outcome of a search.
type Path struct {
	Found bool `json:"found"`

	// Steps run from the first company to the second. The documents of each lead to it from the one before.
	Steps []Link `json:"steps"`

	Crowded []string `json:"crowded"` // documents that were met and not followed

	// Exhaustive is false when a bound cut the search short, so that a path, or a shorter one, may yet exist.
	Exhaustive bool `json:"exhaustive"`
}

// Between searches from both ends, and widens the narrower side each time.
func Between(ctx context.Context, h *history.History, from, to score.CompanyKey) (*Path, error) {
	near, err := sideOf(ctx, h, from)
	if err != nil {
		return nil, err
	}
	far, err := sideOf(ctx, h, to)
	if err != nil {
		return nil, err
	}
	path := &Path{Exhaustive: true}
	if from == to {
		path.Found, path.Steps = true, []Link{{Company: near.root.Company}}
		return path, nil
	}
	for hops := 1; ; hops++ {
		if path.Steps = join(near, far); path.Steps != nil {
			path.Found = true
			return path, nil
		}
		side := narrower(near, far, path.Exhaustive)
		if side == nil || hops == MaxHops {
			path.Exhaustive = path.Exhaustive && side == nil
			return path, nil
		}
		links, err := side.widen(ctx, h)
		if err != nil {
			return nil, err
		}
		path.Crowded = distinct(append(path.Crowded, links.Crowded...))
		path.Exhaustive = path.Exhaustive && !links.Truncated && len(links.Crowded) == 0
	}
}

// side is the part of the graph reached from one end.
type side struct {
	root      *node
	seen      map[record.CompanyRef]bool
	reachedBy map[string]*node // the nearest company that lists each document
	frontier  []string         // documents not yet followed
}

type node struct {
	Company
	previous *node
}

func sideOf(ctx context.Context, h *history.History, key score.CompanyKey) (*side, error) {
	if err := h.CatchUp(ctx); err != nil {
		return nil, err
	}
	ref := record.RefOf(key)
	companies, err := latest(ctx, h, []record.CompanyRef{ref})
	if err != nil {
		return nil, err
	}
	if len(companies) == 0 {
		return nil, fault.NotFound.Errorf("the company %q has no finished evaluation", key)
	}
	side := &side{
		root: &node{Company: companies[0]}, seen: map[record.CompanyRef]bool{ref: true}, reachedBy: map[string]*node{},
	}
	side.add(side.root)
	return side, nil
}

func (s *side) add(company *node) {
	for _, document := range company.documents {
		if s.reachedBy[document] == nil {
			s.reachedBy[document] = company
			s.frontier = append(s.frontier, document)
		}
	}
}

func (s *side) widen(ctx context.Context, h *history.History) (*Links, error) {
	links, err := following(ctx, h, distinct(s.frontier), s.seen)
	if err != nil {
		return nil, err
	}
	s.frontier = nil
	for _, link := range links.Companies {
		s.add(&node{Company: link.Company, previous: s.reachedBy[link.Documents[0]]})
	}
	return links, nil
}

// narrower gives the side to widen, or nil when that is no use. A side that has seen all it can reach
// settles the matter, unless it had to leave something out, which the other side may still run into.
func narrower(a, b *side, exhaustive bool) *side {
	if len(b.frontier) < len(a.frontier) {
		a, b = b, a
	}
	switch {
	case len(a.frontier) > 0:
		return a
	case len(b.frontier) > 0 && !exhaustive:
		return b
	}
	return nil
}

// join gives the shortest path through a document that both sides have reached, or nil.
func join(near, far *side) []Link {
	var best []Company
	var bestDocument string
	for document, company := range near.reachedBy {
		if far.reachedBy[document] == nil {
			continue
		}
		chain := company.toRoot()
		slices.Reverse(chain)
		chain = append(chain, far.reachedBy[document].toRoot()...)
		if best == nil || len(chain) < len(best) || len(chain) == len(best) && document < bestDocument {
			best, bestDocument = chain, document
		}
	}
	var steps []Link
	for i, company := range best {
		steps = append(steps, Link{Company: company})
		if i > 0 {
			steps[i].Documents = common(company.documents, best[i-1].documents)
		}
	}
	return steps
}

func (n *node) toRoot() (chain []Company) {
	for ; n != nil; n = n.previous {
		chain = append(chain, n.Company)
	}
	return chain
}
