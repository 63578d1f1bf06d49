package links

import (
	"context"
	"slices"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/history/keys"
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

// Path finds the shortest chain of companies in which each shares a member with the next, is a member of it, or has
// it as one. It searches from both ends, and widens the narrower side each time.
func (v *View) Path(ctx context.Context, from, to score.CompanyKey, policy string) (*Path, error) {
	near, err := v.sideOf(ctx, from, policy)
	if err != nil {
		return nil, err
	}
	far, err := v.sideOf(ctx, to, policy)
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
		links, err := side.widen(ctx)
		if err != nil {
			return nil, err
		}
		path.Crowded = distinct(append(path.Crowded, links.Crowded...))
		path.Exhaustive = path.Exhaustive && !links.Truncated && len(links.Crowded) == 0
	}
}

// side is the part of the graph reached from one end.
type side struct {
	view      *View
	asker     *Asker
	root      *node
	seen      map[record.CompanyRef]bool
	reachedBy map[keys.Document]*node // the nearest company that has each document
	frontier  []keys.Document         // not yet followed
}

type node struct {
	Company
	documents []keys.Document // those of its members, and its own, by which others have it as a member
	previous  *node
}

func (v *View) sideOf(ctx context.Context, key score.CompanyKey, policy string) (*side, error) {
	found, err := v.find(ctx, key)
	if err != nil {
		return nil, err
	}
	s := &side{
		view: v, asker: &Asker{Policy: policy}, seen: map[record.CompanyRef]bool{record.RefOf(key): true},
		reachedBy: map[keys.Document]*node{},
	}
	s.root, err = s.add(ctx, found, nil)
	return s, err
}

// add takes a company that has one of the documents that were followed last, unless it is the root.
func (s *side) add(ctx context.Context, found *party, followed map[keys.Document]bool) (*node, error) {
	members, err := s.view.documentsOf(ctx, found)
	if err != nil {
		return nil, err
	}
	added := &node{Company: found.under(s.asker.Policy).Company, documents: slices.Clip(members)}
	if own := keys.DocumentOf(added.Key); !keys.IsPlaceholder(own.Number()) {
		added.documents = append(added.documents, own)
	}
	for _, document := range added.documents {
		if s.reachedBy[document] == nil {
			s.reachedBy[document], s.frontier = added, append(s.frontier, document)
		} else if followed[document] && added.previous == nil {
			added.previous = s.reachedBy[document]
		}
	}
	return added, nil
}

// widen goes on to the companies that list a document of the frontier, and to those whose own it is.
func (s *side) widen(ctx context.Context) (*Links, error) {
	links, err := s.view.following(ctx, s.asker, s.frontier, s.seen)
	if err != nil {
		return nil, err
	}
	var next []record.CompanyRef
	for _, link := range links.Companies {
		next = append(next, record.RefOf(link.Key))
	}
	followed := map[keys.Document]bool{}
	for _, document := range s.frontier[:min(len(s.frontier), maxDocuments)] {
		followed[document] = true
		if member := record.RefOf(document.Identity); !s.seen[member] {
			s.seen[member], next = true, append(next, member)
		}
	}
	if err := s.view.load(ctx, next); err != nil {
		return nil, err
	}
	s.frontier = nil
	for _, ref := range next {
		if found := s.view.parties[ref]; found != nil {
			if _, err := s.add(ctx, found, followed); err != nil {
				return nil, err
			}
		}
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
	var best []*node
	var bestDocument score.CompanyKey
	for document, company := range near.reachedBy {
		if far.reachedBy[document] == nil {
			continue
		}
		chain := company.toRoot()
		slices.Reverse(chain)
		chain = append(chain, far.reachedBy[document].toRoot()...)
		if best == nil || len(chain) < len(best) || len(chain) == len(best) && document.Identity < bestDocument {
			best, bestDocument = chain, document.Identity
		}
	}
	var steps []Link
	for i, company := range best {
		steps = append(steps, Link{Company: company.Company})
		if i > 0 {
			steps[i].Documents = common(company.documents, best[i-1].documents)
		}
	}
	return steps
}

func (n *node) toRoot() (chain []*node) {
	for ; n != nil; n = n.previous {
		chain = append(chain, n)
	}
	return chain
}

// common gives the numbers of the documents that are in both lists.
func common(some, others []keys.Document) (numbers []string) {
	among := make(map[keys.Document]bool, len(others))
	for _, document := range others {
		among[document] = true
	}
	for _, document := range some {
		if among[document] {
			numbers = append(numbers, document.Number())
		}
	}
	return distinct(numbers)
}
