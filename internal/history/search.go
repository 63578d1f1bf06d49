package history

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/record"
)

const (
	// searchDepth is how far a search can be paged, and how many matches it can put in order of score.
	searchDepth = 2000
	// searchEffort bounds the evaluations that one search examines.
	searchEffort = 200_000
	// shortestTypo is the shortest word in which a slip is forgiven.
	shortestTypo = 4
)

var errBroadSearch = score.Invalid("name", "matches too many companies: give more of it")

// finder gives companies to visit, the best matches first, and of equal ones the last evaluated.
type finder struct {
	*History
	visit    func([]record.CompanyRef) (more bool, err error)
	seen     map[record.CompanyRef]bool
	examined int
	done     bool
}

type namedCompany struct {
	place place
	score *CompanyScore
}

// search gives a page of the companies that are found. Order is nil for the best match first.
func (h *History) search(
	ctx context.Context, what sought, filter Filter, order *scoreOrder, paging db.Paging,
) (page db.Page[CompanyScore], err error) {
	skip, err := paging.Offset()
	if err != nil {
		return page, err
	}
	end := skip + paging.Size()
	wanted := end + 1
	if order != nil {
		wanted = searchDepth + 1
	}
	if skip >= searchDepth {
		return page, errBroadSearch
	}
	var found []namedCompany
	err = h.eachFound(ctx, what, func(companies []record.CompanyRef) (bool, error) {
		passed, err := h.passing(ctx, filter, companies)
		found = append(found, passed...)
		return len(found) < wanted, err
	})
	if err != nil {
		return page, err
	}
	if order != nil && len(found) > searchDepth {
		return page, errBroadSearch
	}
	if order != nil {
		slices.SortFunc(found, func(a, b namedCompany) int { return order.compare(a.place, b.place) })
	}
	for _, company := range found[min(skip, len(found)):min(end, len(found))] {
		page.Items = append(page.Items, *company.score)
	}
	if len(found) > end {
		page.Next = new(strconv.Itoa(end))
	}
	return page, nil
}

// eachFound finds the companies with a national id, and those that have had a name with all the words.
// It asks for ever looser matches until visit has enough.
func (h *History) eachFound(ctx context.Context, what sought, visit func([]record.CompanyRef) (bool, error)) error {
	if len(what.words) == 0 {
		return nil
	}
	f := &finder{History: h, visit: visit, seen: map[record.CompanyRef]bool{}}
	if terms := what.identifierTerms(); terms != nil {
		if err := f.add(ctx, db.Terms{terms}, what.identifies); err != nil {
			return err
		}
	}
	words := searchWords(what.words)
	var all db.Terms
	for _, word := range words {
		all = append(all, []string{wordTerm(word)})
	}
	for _, terms := range exactMatches(what.words, all) {
		if err := f.add(ctx, terms, nil); err != nil {
			return err
		}
	}
	// The last word may be unfinished. A prefix costs as much as all that it matches, so after several words,
	// of which the last is often a legal form, this is only for a search that has found nothing.
	if last := len(all) - 1; last == 0 || len(f.seen) == 0 {
		if err := f.add(ctx, append(all[:last:last], []string{all[last][0] + "*"}), nil); err != nil {
			return err
		}
	}
	if len(f.seen) > 0 {
		return nil
	}
	return f.add(ctx, withTypos(words), nil)
}

// exactMatches gives the queries for a name, best first. All is the query for each of its words.
func exactMatches(words []string, all db.Terms) []db.Terms {
	whole := nameTerm(words)
	start := []string{whole + "*"}
	leading := append(db.Terms{start}, all...)
	switch {
	case utf8.RuneCountInString(strings.Join(words, "")) > maxWordLetters: // its start alone tells too little
		return []db.Terms{leading, all}
	case len(words) == 1: // to ask whether it leads would cost as much as all its matches
		return []db.Terms{{{whole}}, all, {start}}
	}
	return []db.Terms{{{whole}}, leading, all, {start}}
}

// add visits the companies that match some terms. If accept is not nil, they must pass that too.
func (f *finder) add(ctx context.Context, terms db.Terms, accept func(record.CompanyRef) bool) error {
	if f.done || terms == nil {
		return nil
	}
	return f.eachMatch(ctx, f.db, terms, func(seqs []int64) (bool, error) {
		if f.examined += len(seqs); f.examined > searchEffort {
			return false, errBroadSearch
		}
		matches, err := matchesOf(ctx, f.db, seqs)
		if err != nil {
			return false, err
		}
		var companies []record.CompanyRef
		for _, match := range matches {
			if !f.seen[match.Company] && (accept == nil || accept(match.Company)) {
				f.seen[match.Company], companies = true, append(companies, match.Company)
			}
		}
		more, err := f.visit(companies)
		f.done = !more
		return more, err
	})
}

// passing gives, in their order, the companies whose current evaluations pass a filter.
func (h *History) passing(
	ctx context.Context, filter Filter, companies []record.CompanyRef,
) (found []namedCompany, err error) {
	places, err := h.placesOf(ctx, filter.Policy, companies)
	if err != nil {
		return nil, err
	}
	scores, err := h.scoresAt(ctx, slices.Collect(maps.Values(places)), filter)
	for _, company := range companies {
		if place := places[company]; scores[place.Seq] != nil {
			found = append(found, namedCompany{place, scores[place.Seq]})
		}
	}
	return found, err
}

// withTypos lets each of a few words have one slip. It gives nil if none of them may.
func withTypos(words []string) (terms db.Terms) {
	const mostWords = 16
	forgiven := false
	for _, word := range words {
		spellings := []string{word}
		if letters := []rune(word); len(letters) >= shortestTypo && !strings.ContainsFunc(word, unicode.IsDigit) {
			spellings, forgiven = slips(letters), true
		}
		for i := range spellings {
			spellings[i] = wordTerm(spellings[i])
		}
		terms = append(terms, spellings)
	}
	if !forgiven || len(words) > mostWords {
		return nil
	}
	return terms
}

// slips gives a word with one letter added, dropped, changed or swapped.
func slips(word []rune) (spellings []string) {
	alphabet := alphabetOf(word)
	for i := range len(word) + 1 {
		head, tail := string(word[:i]), word[i:]
		for _, letter := range alphabet {
			spellings = append(spellings, head+string(letter)+string(tail),
				head+string(letter)+string(tail[min(1, len(tail)):]))
		}
		if len(tail) > 0 {
			spellings = append(spellings, head+string(tail[1:]))
		}
		if len(tail) > 1 {
			spellings = append(spellings, head+string(tail[1])+string(tail[0])+string(tail[2:]))
		}
	}
	slices.Sort(spellings)
	return slices.Compact(spellings)
}

// alphabetOf is the letters that a slip may have taken the place of. For a script not listed, they are the word's own.
func alphabetOf(word []rune) []rune {
	for _, alphabet := range []string{"abcdefghijklmnopqrstuvwxyz", "абвгдежзиклмнопрстуфхцчшщъыьэюяіє", "αβγδεζηθικλμνξοπρστυφχψω"} {
		if strings.ContainsRune(alphabet, word[0]) {
			return []rune(alphabet)
		}
	}
	return word
}
