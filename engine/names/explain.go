package names

import "strings"

// Pair is a part of one name and the part of the other that it was taken for. A part with no partner has "" for it.
// The words are folded and romanized.
type Pair struct {
	Sought string `json:"sought"`
	Listed string `json:"listed"`
	How    string `json:"how"` // such as "same", "initial" or "unpaired": docs/names.md has them all
}

// Explain says how the words of two names pair. It costs about as much as [SimilarityAs], so ask it only of hits.
func Explain(sought, listed string, kind Kind) []Pair {
	a, b := parseAs(sought, kind), parseAs(listed, kind)
	var pairs []Pair
	var usedA, usedB wordSet
	for _, p := range align(&a, &b, nil) {
		how := "spelling"
		if p.likeness == whole {
			how = "same"
		}
		pairs, usedA, usedB = append(pairs, Pair{a.textOf(p.a), b.textOf(p.b), how}), usedA|p.a, usedB|p.b
	}
	if rest := (Pair{a.textOf(^usedA), b.textOf(^usedB), "unpaired"}); rest.Sought != "" || rest.Listed != "" {
		pairs = append(pairs, rest)
	}
	return pairs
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
