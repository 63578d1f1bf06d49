package names

import "sync/atomic"

// memory keeps the partners of the words that were last sought. Each word has one slot, which it takes from any other.
type memory [1 << 18]atomic.Pointer[remembered]

type remembered struct {
	word     word
	under    rules
	partners []partner
}

// RememberWords suits an index that is about to be asked a great many names, whose words will repeat: finding a word's
// partners is half of a search. It may come to hold some tens of megabytes. Call it before the first search.
func (x *Index) RememberWords() { x.memory = new(memory) }

// recall is [search.partnersOf], from the index's memory if it has one.
func (s *search) recall(w *word, under rules) []partner {
	if s.memory == nil {
		return s.partnersOf(w, under)
	}
	slot := &s.memory[soundKey.withText(w.text).with(rune(w.marks)).with(rune(under))%key(len(s.memory))]
	known := slot.Load()
	if known == nil || known.under != under || known.word != *w {
		known = &remembered{*w, under, exact(s.partnersOf(w, under))}
		slot.Store(known)
	}
	return known.partners
}
