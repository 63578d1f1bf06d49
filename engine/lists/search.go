package lists

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/assay-engine/assay/engine/names"
)

const (
	defaultLimit = 10

	// MaxLimit is the most matches that one search gives.
	MaxLimit = 100
)

// Query is a search by name. Any other part may be left zero.
type Query struct {
	Name      string
	Kinds     []Kind // what the subject may be; entries known to be anything else are ruled out
	BirthDate string // entries whose dates of birth all clearly differ are ruled out
	Threshold float64
	Limit     int
	Offset    int // how many of the best matches to pass over

	// Cleared, if set, tells which entries to set aside. They take up none of the limit.
	Cleared func(Entry) bool
}

var (
	errThreshold = errors.New("the threshold of a search must be a number above 0 and at most 1")
	errLimit     = fmt.Errorf("the limit of a search must be a whole number from 1 to %d", MaxLimit)
	errOffset    = errors.New("the offset of a search must be a whole number, 0 or more")
	errKind      = errors.New(`the kind of a search must be "person", "company", "vessel", "aircraft" or a list`)
	errBirthDate = errors.New(`the birth_date of a search must be a string such as "1970", "1970-03" or "1970-03-25"`)
)

func (q Query) check() error {
	switch {
	case !(q.Threshold >= 0 && q.Threshold <= 1):
		return errThreshold
	case q.Limit < 0 || q.Limit > MaxLimit:
		return errLimit
	case q.Offset < 0:
		return errOffset
	case slices.ContainsFunc(q.Kinds, func(kind Kind) bool { return !slices.Contains(kinds, kind) }):
		return errKind
	case q.BirthDate != "" && !ValidBirthDate(q.BirthDate):
		return errBirthDate
	}
	return nil
}

// Found is one page of a search's matches.
type Found struct {
	Matches []Match
	Cleared []Match // whatever the page
	Total   int     // on all pages
	Next    int     // the offset of the next page, or 0 after the last
}

// Match is an entry that a search found.
type Match struct {
	Entry
	Score   float64 `json:"score"`
	Matched string  `json:"matched"` // the name or alias
	Why     string  `json:"why"`

	// A script's answer is a plain list, so each match of a search that was cut short says so.
	Truncated bool `json:"truncated,omitzero"`
	Total     int  `json:"total,omitzero"`
}

// candidate is an entry's best name, before the entry is unpacked whole.
type candidate struct {
	place
	hit     names.Hit
	matched string
	birth   agreement
}

// Search gives each matching entry once, best first. Ties keep the order of the list. An error is the query's fault.
func (l *List) Search(q Query) (Found, error) {
	if err := q.check(); err != nil {
		return Found{}, err
	}
	var candidates []candidate
	for _, layer := range l.layers {
		candidates = layer.search(q, candidates)
	}
	slices.SortFunc(candidates, func(a, b candidate) int {
		return cmp.Or(cmp.Compare(b.hit.Score, a.hit.Score), byRank(a.place, b.place))
	})
	var found Found
	candidates = slices.DeleteFunc(candidates, func(c candidate) bool {
		cleared := q.Cleared != nil && q.Cleared(c.entry().withFields())
		if cleared {
			found.Cleared = append(found.Cleared, c.match(q))
		}
		return cleared
	})
	found.Total = len(candidates)
	start := min(q.Offset, found.Total)
	end := min(start+cmp.Or(q.Limit, defaultLimit), found.Total)
	if end < found.Total {
		found.Next = end
	}
	for _, c := range candidates[start:end] {
		match := c.match(q)
		if found.Next > 0 {
			match.Truncated, match.Total = true, found.Total
		}
		found.Matches = append(found.Matches, match)
	}
	return found, nil
}

func (l layer) search(q Query, candidates []candidate) []candidate {
	stated := names.Unknown
	if len(q.Kinds) == 1 {
		stated = q.Kinds[0].ofName()
	}
	born, bornKnown := parsePeriod(q.BirthDate)
	index, seen := l.index(), map[int]bool{}
	for _, hit := range index.SearchAs(q.Name, stated, cmp.Or(q.Threshold, names.Match)) {
		position, nth := index.owner(hit.Position)
		if seen[position] || !l.has(position) {
			continue
		}
		seen[position] = true
		entry, birth := l.head(position), unknown
		if bornKnown {
			birth = born.compare(entry.BirthDates)
		}
		if birth != disagrees && (entry.Kind == "" || len(q.Kinds) == 0 || slices.Contains(q.Kinds, entry.Kind)) {
			candidates = append(candidates, candidate{place{l.segment, position}, hit, entry.Names()[nth], birth})
		}
	}
	return candidates
}

func (c candidate) match(q Query) Match {
	entry := c.entry().withFields()
	return Match{Entry: entry, Score: c.hit.Score, Matched: c.matched, Why: c.why(q, entry)}
}

// why is for people to read.
func (c candidate) why(q Query, entry Entry) string {
	which := "name"
	if c.matched != entry.Name {
		which = "alias"
	}
	parts := []string{"the " + which + likeness(names.Explain(q.Name, c.matched, c.hit.Kind))}
	if len(q.Kinds) == 1 && entry.Kind != "" {
		parts = append(parts, "the kind agrees")
	}
	switch {
	case c.birth == agrees:
		parts = append(parts, "the birth date agrees")
	case c.birth == near:
		parts = append(parts, "the birth date differs, but is close")
	case q.BirthDate != "":
		parts = append(parts, "the entry has no birth date to compare")
	}
	return strings.Join(parts, "; ")
}

// likeness names the words that are not simply the same in both names.
func likeness(pairs []names.Pair) string {
	var differences []string
	for _, pair := range pairs {
		switch {
		case pair.Sought == pair.Listed:
		case pair.Sought == "" || pair.Listed == "":
			differences = append(differences, fmt.Sprintf("%q (%s)", pair.Sought+pair.Listed, pair.How))
		default:
			differences = append(differences, fmt.Sprintf("%q for %q (%s)", pair.Sought, pair.Listed, pair.How))
		}
	}
	if differences == nil {
		return " has the same words"
	}
	return " is alike, with " + strings.Join(differences, ", ")
}
