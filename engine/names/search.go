package names

import (
	"cmp"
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
	s.candidates = s.candidates[:0]
	if sameSlice(sought.company.words, sought.person.words) {
		s.gather(&sought.company, sought.digest, threshold, forCompanies, forPeople)
	} else {
		s.gather(&sought.company, sought.digest, threshold, forCompanies)
		s.gather(&sought.person, sought.digest, threshold, forPeople)
	}
	slices.Sort(s.candidates)
	var hits []Hit
	for _, r := range slices.Compact(s.candidates) {
		listed, as := s.readingsOf(r), cmp.Or(x.records[r].kind, kind)
		if score := float64(compare(&sought, &listed, as).score) / whole; score >= threshold {
			hits = append(hits, Hit{int(x.records[r].position), score, as})
		}
	}
	slices.SortFunc(hits, func(a, b Hit) int { return cmp.Or(cmp.Compare(b.Score, a.Score), a.Position-b.Position) })
	return hits
}

// search is the working memory of one search.
//
// Two names match by their whole spelling, or by their words. By words, one of the two has a partner for every word
// that it needs. If that is the name sought, the other holds a partner of its cheapest anchor. If it is the listed
// name, its lead is a partner of some word sought. So only those records are looked at, with those that have a run of
// words like a word sought, and most fall to [search.covers] without being scored.
type search struct {
	*Index
	candidates []uint32 // the first record of each name worth scoring

	partners []partner
	pairs    [1024]wordSet // for a term's number modulo the length, the words sought that it may pair with
	initials [256]wordSet  // for a letter, the initials sought
	ids      []uint32
	listed   [2][]word
}

// partner is a term that pairs with some of the words sought.
type partner struct {
	term  uint32
	words wordSet
}

func (s *search) gather(sought *name, digest uint64, threshold float64, under ...rules) {
	s.gatherBySpelling(sought, digest)
	if sought.isVague() && threshold >= Match {
		return
	}
	initials := s.findPartners(sought, under)
	wanted := sought.leads(s.costOf)
	if initials != 0 {
		wanted = sought.anchors // an initial may stand for a listed name's lead, but cannot make a match alone
	}
	var unchecked wordSet
	if threshold < Match {
		unchecked = sought.distinctiveAnchors()
	}
	for _, p := range s.partners {
		records := s.leads.at(p.term)
		if p.words&(wanted|unchecked) != 0 {
			records = s.holders.at(p.term)
		}
		for _, r := range records {
			if p.words&unchecked != 0 || s.covers(r, sought, initials != 0, 0, 0) {
				s.keep(r)
			}
		}
	}
	s.gatherByRuns(sought, initials != 0)
	for _, p := range s.partners {
		s.pairs[p.term%uint32(len(s.pairs))] = 0
	}
	if initials != 0 {
		clear(s.initials[:])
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
	spelled, core := parityOf(sought.spelled), parityOf(sought.core)
	for _, k := range sought.appendTextKeys(make([]key, 0, 18), digest, seeking) {
		s.byText.each(k, func(r uint32) {
			if listed := &s.records[r]; spelled.near(listed.spelled) || core.near(listed.core) {
				s.keep(r)
			}
		})
	}
}

// findPartners fills in the terms that pair with a word sought, or with a run of them. It gives the initials sought.
func (s *search) findPartners(sought *name, under []rules) (initials wordSet) {
	s.partners = s.partners[:0]
	for i := range sought.words {
		w := &sought.words[i]
		if w.isInitial() {
			initials, s.initials[w.text[0]] = initials|1<<i, s.initials[w.text[0]]|1<<i
		}
		s.ids = s.vocabulary.appendNear(s.ids[:0], w)
		slices.Sort(s.ids)
		for _, id := range slices.Compact(s.ids) {
			term := s.vocabulary.word(id)
			if slices.ContainsFunc(under, func(r rules) bool { return r.wordLikeness(w, &term) >= leastLikeness }) {
				s.addPartner(id, 1<<i)
			}
		}
	}
	eachRun(sought.words, func(start int, sound []byte) {
		s.vocabulary.byKey.each(skeletonKeyOf(string(sound)), func(id uint32) {
			term := s.vocabulary.word(id)
			for _, r := range under {
				if span, likeness := r.joinLikeness(sought.words[start:], &term); likeness >= leastJoined {
					s.addPartner(id, span<<start)
				}
			}
		})
	})
	return initials
}

func (s *search) addPartner(term uint32, words wordSet) {
	s.partners = append(s.partners, partner{term, words})
	s.pairs[term%uint32(len(s.pairs))] |= words
}

// costOf counts the records that hold a partner of a word sought.
func (s *search) costOf(word int) (records int) {
	for _, p := range s.partners {
		if p.words.has(word) {
			records += len(s.holders.at(p.term))
		}
	}
	return records
}

// gatherByRuns finds the records in which several words may be one of those sought.
func (s *search) gatherByRuns(sought *name, hasInitials bool) {
	s.ids = s.ids[:0]
	for i := range sought.words {
		s.byRun.each(joinKeyOf(sought.words[i].sound), func(r uint32) { s.ids = append(s.ids, r) })
	}
	slices.Sort(s.ids)
	for _, r := range slices.Compact(s.ids) {
		s.listed[0] = s.appendWords(s.listed[0][:0], r)
		var joined, parts wordSet
		for i := range sought.words {
			for j := range len(s.listed[0]) - 1 {
				if ends := joinEnds(s.listed[0][j:], &sought.words[i]); ends != 0 {
					joined, parts = joined|1<<i, parts|(2*ends.highest()-1)<<j
				}
			}
		}
		if joined != 0 && s.covers(r, sought, hasInitials, joined, parts) {
			s.keep(r)
		}
	}
}

// covers reports whether a record or the name sought may have a partner for every word that it needs.
// Some words of each may be known to have one.
func (s *search) covers(r uint32, sought *name, hasInitials bool, found, foundListed wordSet) bool {
	start, listedCovered := s.records[r].start, true
	for i, term := range s.termsOf(r) {
		words := s.pairs[term%uint32(len(s.pairs))]
		if hasInitials {
			letters := s.vocabulary.initials(term)
			words |= s.initials[letters[0]] | s.initials[letters[1]]
		}
		found |= words
		if words == 0 && s.flags[int(start)+i]&isNeeded != 0 && !foundListed.has(i) {
			listedCovered = false
		}
	}
	return listedCovered || sought.needed&^found == 0
}

// readingsOf gives the name whose first record is r. It lasts until the next call.
func (s *search) readingsOf(r uint32) readings {
	read := func(r uint32, space *[]word) name {
		*space = s.appendWords((*space)[:0], r)
		n := nameOf(*space)
		n.spell()
		return n
	}
	listed := readings{digest: s.records[r].digest, company: read(r, &s.listed[0])}
	if listed.person = listed.company; s.records[r+1].second {
		listed.person = read(r+1, &s.listed[1])
	}
	return listed
}
