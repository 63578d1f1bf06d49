package history

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"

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

// nameSearch gathers companies, the best matches first, and of equal ones the last evaluated.
type nameSearch struct {
	*History
	filter   Filter
	wanted   int
	seen     map[record.CompanyRef]bool
	found    []namedCompany
	examined int
}

type namedCompany struct {
	place place
	score *CompanyScore
}

// search finds the companies that have had a name with all the words. Order is nil for the best match first.
func (h *History) search(
	ctx context.Context, words []string, filter Filter, order *scoreOrder, paging db.Paging,
) (page db.Page[CompanyScore], err error) {
	skip, err := paging.Offset()
	if err != nil {
		return page, err
	}
	end := skip + paging.Size()
	s := &nameSearch{History: h, filter: filter, wanted: end + 1, seen: map[record.CompanyRef]bool{}}
	if order != nil {
		s.wanted = searchDepth + 1
	}
	if skip >= searchDepth {
		return page, errBroadSearch
	}
	if err := s.run(ctx, words); err != nil {
		return page, err
	}
	if order != nil && len(s.found) > searchDepth {
		return page, errBroadSearch
	}
	if order != nil {
		slices.SortFunc(s.found, func(a, b namedCompany) int { return order.compare(a.place, b.place) })
	}
	for _, company := range s.found[min(skip, len(s.found)):min(end, len(s.found))] {
		page.Items = append(page.Items, *company.score)
	}
	if len(s.found) > end {
		page.Next = new(strconv.Itoa(end))
	}
	return page, nil
}

// run asks for ever looser matches until it has enough.
func (s *nameSearch) run(ctx context.Context, words []string) error {
	var all db.Terms
	for _, word := range searchWords(words) {
		all = append(all, []string{wordTerm(word)})
	}
	start := []string{nameTerm(words) + "*"}
	var leading db.Terms // the name begins with the words; for one word, that would cost as much as all its matches
	if len(words) > 1 {
		leading = append(db.Terms{start}, all...)
	}
	for _, terms := range []db.Terms{{{nameTerm(words)}}, leading, all, {start}} {
		if err := s.add(ctx, terms); err != nil {
			return err
		}
	}
	// The last word may be unfinished. A prefix costs as much as all that it matches, so after several words,
	// of which the last is often a legal form, this is only for a search that has found nothing.
	if last := len(all) - 1; last == 0 || len(s.seen) == 0 {
		if err := s.add(ctx, append(all[:last:last], []string{all[last][0] + "*"})); err != nil {
			return err
		}
	}
	if len(s.seen) > 0 {
		return nil
	}
	return s.add(ctx, withTypos(searchWords(words)))
}

func (s *nameSearch) add(ctx context.Context, terms db.Terms) error {
	if len(s.found) >= s.wanted || terms == nil {
		return nil
	}
	return s.eachMatch(ctx, s.db, terms, func(seqs []int64) (bool, error) {
		if s.examined += len(seqs); s.examined > searchEffort {
			return false, errBroadSearch
		}
		matches, err := matchesOf(ctx, s.db, seqs)
		if err != nil {
			return false, err
		}
		var companies []record.CompanyRef
		for _, match := range matches {
			if !s.seen[match.Company] {
				s.seen[match.Company], companies = true, append(companies, match.Company)
			}
		}
		err = s.addCompanies(ctx, companies)
		return len(s.found) < s.wanted, err
	})
}

func (s *nameSearch) addCompanies(ctx context.Context, companies []record.CompanyRef) error {
	places, err := s.placesOf(ctx, s.filter.Policy, companies)
	if err != nil {
		return err
	}
	scores, err := s.scoresAt(ctx, slices.Collect(maps.Values(places)), s.filter)
	for _, company := range companies {
		if place := places[company]; scores[place.Seq] != nil {
			s.found = append(s.found, namedCompany{place, scores[place.Seq]})
		}
	}
	return err
}

// withTypos lets each of a few words have one slip. It gives nil if none of them may.
func withTypos(words []string) (terms db.Terms) {
	const mostWords = 8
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
			spellings = append(spellings, head+string(letter)+string(tail), head+string(letter)+string(tail[min(1, len(tail)):]))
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
