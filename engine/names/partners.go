package names

import "slices"

// partner is a term that pairs with some of the words sought.
type partner struct {
	term  uint32
	words wordSet
}

// closely is set among the words of a partner that is alike enough for a match. A score is an average over the pairs,
// so one at least must be. No name has so many words as to need this bit.
const closely wordSet = 1 << 63

// findPartners fills in the terms that pair with a word sought, or with a run of them.
func (s *search) findPartners(under rules) {
	s.partners, s.hasInitials = s.partners[:0], false
	for i := range s.sought.words {
		w := &s.sought.words[i]
		if w.isInitial() {
			s.hasInitials = true
			s.initials[w.text[0]] |= 1 << i
		}
		for _, p := range s.recall(w, under) {
			s.addPartner(p.term, p.words|1<<i)
		}
	}
	eachRun(s.sought.words, func(start int, k key) {
		s.vocabulary.byKey.each(k, func(id uint32) {
			term := s.vocabulary.word(id)
			for _, r := range [...]rules{forCompanies, forPeople} {
				if span, likeness := r.joinLikeness(s.sought.words[start:], &term); likeness >= leastJoined {
					s.addPartner(id, span<<start|closely)
				}
			}
		})
	})
}

// partnersOf gives the terms that pair with a word. They last until the next call.
func (s *search) partnersOf(w *word, under rules) []partner {
	s.ids = s.vocabulary.appendNear(s.ids[:0], w)
	slices.Sort(s.ids)
	s.ids = slices.Compact(s.ids)
	s.fetchSum += s.vocabulary.fetch(s.ids)
	s.ofWord = s.ofWord[:0]
	for _, id := range s.ids {
		term := s.vocabulary.word(id)
		switch likeness := under.wordLikeness(w, &term); {
		case likeness >= Match*whole:
			s.ofWord = append(s.ofWord, partner{id, closely})
		case likeness >= leastLikeness:
			s.ofWord = append(s.ofWord, partner{id, 0})
		}
	}
	return s.ofWord
}

func (s *search) addPartner(term uint32, words wordSet) {
	s.partners = append(s.partners, partner{term, words})
	s.pairs[term%pairSlots] |= words
}

// pairsOf gives the words sought that a term may pair with.
func (s *search) pairsOf(term uint32) wordSet {
	words := s.pairs[term%pairSlots]
	if s.hasInitials {
		letters := s.vocabulary.initials[term]
		words |= s.initials[letters[0]] | s.initials[letters[1]]
	}
	return words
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
