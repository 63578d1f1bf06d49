package names

import (
	"cmp"
	"iter"
	"slices"
)

// Hit is a name that was found: its position in the list, and its score against the name sought.
type Hit struct {
	Position int
	Score    float64
	Kind     Kind // as which the two were compared: give it to [Explain]
}

// Search is [Index.SearchAs] for a name of unknown kind.
func (x *Index) Search(text string, threshold float64) []Hit {
	return x.SearchAs(text, Unknown, threshold)
}

// SearchAs gives the names that score at least the threshold, best first and then in the order of the list.
// It misses none that scores [Match] or more. Of those below, it finds the ones that share a distinctive word.
//
// Each pair is scored as [SimilarityAs] does: by the kind of the listed name, or if that is unknown by the one stated
// here. No name is left out for being of another kind.
func (x *Index) SearchAs(text string, kind Kind, threshold float64) []Hit {
	sought := parse(text, Unknown)
	if sought.digest == 0 {
		return nil
	}
	s := x.searches.Get().(*search)
	defer x.searches.Put(s)
	s.gatherFor(&sought, threshold)
	slices.Sort(s.candidates)
	var hits []Hit
	for r := range s.fetched(slices.Compact(s.candidates), true) {
		listed, as := s.readingsOf(r, &sought), cmp.Or(x.records[r].kind, kind)
		if score := float64(compare(&sought, &listed, as).score) / whole; score >= threshold {
			hits = append(hits, Hit{int(x.records[r].position), score, as})
		}
	}
	slices.SortFunc(hits, func(a, b Hit) int { return cmp.Or(cmp.Compare(b.Score, a.Score), a.Position-b.Position) })
	return hits
}

// MayMatch is false only if no name scores [Match] or more, as whatever kind. It scores none of them.
func (x *Index) MayMatch(text string) bool {
	sought := parse(text, Unknown)
	if sought.digest == 0 {
		return false
	}
	s := x.searches.Get().(*search)
	defer x.searches.Put(s)
	s.gatherFor(&sought, Match)
	return len(s.candidates) > 0
}

// search is the working memory of one search.
//
// Two names match by their whole spelling, or by their words. By words, one of the two has a partner for every word
// that it needs. If that is the name sought, the other holds a partner of its cheapest anchor. If it is the listed
// name, its lead is a partner of some word sought. So only those records are looked at, with those that have a run of
// words like a word sought, and most fall to [search.mayMatch] without being scored.
type search struct {
	*Index
	candidates []uint32 // the first record of each name worth scoring

	sought      *name
	soughtFlags []flags
	legalForms  wordSet
	hasInitials bool
	partners    []partner
	pairs       [pairSlots]wordSet // for a term's number modulo the length, the words sought that it may pair with
	initials    [256]wordSet       // for a letter, the initials sought

	unchecked []uint32 // records for mayMatch
	fetchSum  uint32   // see fetched
	marked    []uint64 // a bit for each record
	ids       []uint32
	ofWord    []partner
	listed    [2][]word
}

const pairSlots = 1 << 14

func (s *search) gatherFor(sought *readings, threshold float64) {
	s.candidates = s.candidates[:0]
	if sameSlice(sought.company.words, sought.person.words) {
		s.gather(&sought.company, sought.digest, threshold, forEither)
	} else {
		s.gather(&sought.company, sought.digest, threshold, forCompanies)
		s.gather(&sought.person, sought.digest, threshold, forPeople)
	}
}

func (s *search) gather(sought *name, digest uint64, threshold float64, under rules) {
	s.gatherBySpelling(sought, digest)
	isVague := sought.isVague()
	if isVague && threshold >= Match {
		return
	}
	s.sought, s.soughtFlags, s.legalForms = sought, s.soughtFlags[:0], 0
	for i := range sought.words {
		if sought.words[i].class == legalForm {
			s.legalForms |= 1 << i
		}
		s.soughtFlags = append(s.soughtFlags, flagsOf(sought, i, isVague))
	}
	s.findPartners(under)
	s.unchecked = s.unchecked[:0]
	s.gatherHolders()
	s.gatherLed()
	for r := range s.fetched(s.unchecked, false) {
		if s.mayMatch(r, 0, 0) {
			s.keep(r)
		}
	}
	s.gatherByRuns()
	if threshold < Match {
		for r := range s.holdersOf(sought.distinctiveAnchors()) {
			s.keep(r)
		}
	}
	for _, p := range s.partners {
		s.pairs[p.term%pairSlots] = 0
	}
	clear(s.initials[:])
}

// fetched gives the records, having read ahead a little of each, and of its terms if asked. The processor then
// waits for many at once. In a long list that waiting is most of a search.
func (s *search) fetched(records []uint32, withTerms bool) iter.Seq[uint32] {
	return func(yield func(uint32) bool) {
		for batch := range slices.Chunk(records, 64) {
			for _, r := range batch {
				if start := s.words.starts[r]; int(start) < len(s.flags) {
					s.fetchSum += s.words.items[start] + uint32(s.flags[start])
				}
			}
			for i := 0; withTerms && i < len(batch); i++ {
				s.fetchSum += s.vocabulary.fetch(s.words.at(batch[i]))
			}
			for _, r := range batch {
				if !yield(r) {
					return
				}
			}
		}
	}
}

// holdersOf gives the records that have a partner of one of some words sought. It may give one twice.
func (s *search) holdersOf(words wordSet) iter.Seq[uint32] {
	return func(yield func(uint32) bool) {
		for _, p := range s.partners {
			if p.words&words == 0 {
				continue
			}
			for _, r := range s.holders.at(p.term) {
				if !yield(r) {
					return
				}
			}
		}
	}
}

// gatherHolders finds the records that may have a partner for every word that the name sought needs.
func (s *search) gatherHolders() {
	// To check a record costs about as much as to mark this many.
	const marksPerCheck = 50
	first, second := leadsOf(s.soughtFlags, s.costOf)
	checks := s.costOf(first.first())
	sift := second != 0 && checks > marksPerCheck && s.costOf(second.first()) < marksPerCheck*checks
	if sift {
		clear(s.marked)
		for r := range s.holdersOf(second) {
			s.marked[r/64] |= 1 << (r % 64)
		}
	}
	for r := range s.holdersOf(first) {
		if !sift || s.marked[r/64]&(1<<(r%64)) != 0 {
			s.unchecked = append(s.unchecked, r)
		}
	}
}

// gatherLed finds the records that may have a partner for every word that they need.
func (s *search) gatherLed() {
	for _, p := range s.partners {
		for i := s.leads.starts[p.term]; i < s.leads.starts[p.term+1]; i++ {
			r, next := s.leads.items[i], s.seconds[i]
			if next == noTerm || s.pairsOf(next) != 0 {
				s.unchecked = append(s.unchecked, r)
			}
		}
	}
	if !s.hasInitials {
		return
	}
	// An initial may stand for the lead, but an anchor must then be paired besides.
	for r := range s.holdersOf(s.sought.anchors) {
		if letters := s.leadInitials[r]; s.initials[letters[0]]|s.initials[letters[1]] != 0 {
			s.unchecked = append(s.unchecked, r)
		}
	}
}

func (n *name) distinctiveAnchors() (set wordSet) {
	for i := range n.words {
		if n.anchors.has(i) && n.words[i].class <= numeral {
			set |= 1 << i
		}
	}
	return cmp.Or(set, n.anchors)
}

func (s *search) keep(r uint32) {
	if s.records[r].second {
		r--
	}
	s.candidates = append(s.candidates, r)
}

func (s *search) gatherBySpelling(sought *name, digest uint64) {
	for _, k := range sought.appendTextKeys(make([]key, 0, 32), digest, seeking) {
		s.byText.each(k, func(r uint32) {
			if s.records[r].mayBeSpelledAs(sought) {
				s.keep(r)
			}
		})
	}
}

// gatherByRuns finds the records in which several words may be one of those sought.
func (s *search) gatherByRuns() {
	sought := s.sought
	s.ids, s.unchecked = s.ids[:0], s.unchecked[:0]
	for i := range sought.words {
		found := &s.unchecked
		if sought.anchors.has(i) {
			found = &s.ids
		}
		for _, k := range sought.words[i].joinKeys() {
			s.byRun.each(k, func(r uint32) { *found = append(*found, r) })
		}
	}
	// A match pairs an anchor, so a run that is like some other word counts only beside one.
	pairsAnchor := func(term uint32) bool { return s.pairs[term%pairSlots]&sought.anchors != 0 }
	for r := range s.fetched(s.unchecked, false) {
		if slices.ContainsFunc(s.words.at(r), pairsAnchor) {
			s.ids = append(s.ids, r)
		}
	}
	slices.Sort(s.ids)
	for r := range s.fetched(slices.Compact(s.ids), true) {
		s.listed[0] = s.appendWords(s.listed[0][:0], r)
		var joined, parts wordSet
		for i := range sought.words {
			for j := range len(s.listed[0]) - 1 {
				if ends := joinEnds(s.listed[0][j:], &sought.words[i]); ends != 0 {
					joined, parts = joined|1<<i, parts|(2*ends.highest()-1)<<j
				}
			}
		}
		if joined != 0 && s.mayMatch(r, joined, parts) {
			s.keep(r)
		}
	}
}

// readingsOf gives the name whose first record is r. It lasts until the next call.
func (s *search) readingsOf(r uint32, sought *readings) readings {
	read := func(r uint32, space *[]word) name {
		*space = s.appendWords((*space)[:0], r)
		n := nameOf(*space)
		if s.records[r].mayBeSpelledAs(&sought.company) || s.records[r].mayBeSpelledAs(&sought.person) {
			n.spell()
		}
		return n
	}
	listed := readings{digest: s.records[r].digest, company: read(r, &s.listed[0])}
	if listed.person = listed.company; s.records[r+1].second {
		listed.person = read(r+1, &s.listed[1])
	}
	return listed
}
