package names

import (
	"slices"
	"strings"
)

// Pair is a part of one name and the part of the other that it was taken for. A part with no partner has "" for it.
// The words are folded and romanized.
type Pair struct {
	Sought string `json:"sought"`
	Listed string `json:"listed"`
	How    string `json:"how"` // such as "same", "initial" or "unpaired": docs/names.md has them all
}

// Explain says how the words of two names pair: in the order of the name sought, and then those left over.
// It costs about twice as much as [SimilarityAs], so ask it only of hits.
func Explain(sought, listed string, kind Kind) []Pair {
	x, y := parse(sought, kind), parse(listed, kind)
	v := compare(&x, &y, kind)
	a, b := &x.company, &y.company
	if v.rules == forPeople {
		a, b = &x.person, &y.person
	}
	if v.bySpelling {
		return []Pair{{a.textOf(^wordSet(0)), b.textOf(^wordSet(0)), "whole spelling"}}
	}
	var pairings []pairing
	if x.digest <= y.digest {
		pairings = v.rules.align(a, b, nil)
	} else {
		for _, p := range v.rules.align(b, a, nil) { // the order in which they were scored
			pairings = append(pairings, pairing{p.b, p.a, p.likeness})
		}
	}
	slices.SortFunc(pairings, func(p, q pairing) int { return p.a.first() - q.a.first() })
	var pairs []Pair
	var usedA, usedB wordSet
	for _, p := range pairings {
		pairs = append(pairs, Pair{a.textOf(p.a), b.textOf(p.b), p.how(a, b, v.rules)})
		usedA, usedB = usedA|p.a, usedB|p.b
	}
	if rest := a.textOf(^usedA); rest != "" {
		pairs = append(pairs, Pair{Sought: rest, How: "unpaired"})
	}
	if rest := b.textOf(^usedB); rest != "" {
		pairs = append(pairs, Pair{Listed: rest, How: "unpaired"})
	}
	return pairs
}

func (p pairing) how(a, b *name, r rules) string {
	x, y := &a.words[p.a.first()], &b.words[p.b.first()]
	switch {
	case p.a.count() > 1 || p.b.count() > 1:
		return "spacing"
	case x.text == y.text:
		return "same"
	case x.meaning != "" && x.meaning == y.meaning:
		return "synonym"
	case p.byInitial(a, b):
		return "initial"
	case x.has(unvowelled) != y.has(unvowelled):
		return "consonants"
	case x.sound == y.sound:
		return "sound"
	case p.likeness == r.spellingLikeness(x, y):
		return "spelling"
	case p.likeness == abbreviation:
		return "abbreviation"
	default:
		return "variant"
	}
}

func (n *name) textOf(set wordSet) string {
	var texts []string
	for i := range n.words {
		if set.has(i) {
			texts = append(texts, n.words[i].text)
		}
	}
	return strings.Join(texts, " ")
}
