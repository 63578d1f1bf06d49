package names

import (
	"math/bits"
	"strings"
	"sync/atomic"
)

// memory keeps the partners of the words that were last sought, since finding them is half of a search, and words
// such as Maria and Ltd keep coming. Each word has two slots, and takes the first from any other.
type memory [][2]atomic.Pointer[remembered]

type remembered struct {
	word     word
	under    rules
	partners []partner
}

// In pairs of slots. The usual memory comes to hold a few megabytes.
const usualMemory, largeMemory = 1 << 13, 1 << 17

// newMemory is smaller for a short list, whose words have few partners to find.
func newMemory(terms int) memory { return make(memory, min(usualMemory, 1<<bits.Len(uint(terms)))) }

// RememberWords suits an index that is about to be asked a great many names. It may come to hold some tens of
// megabytes. Call it before the first search.
func (x *Index) RememberWords() { x.memory = make(memory, largeMemory) }

// recall is [search.partnersOf], from the index's memory if it is there.
func (s *search) recall(w *word, under rules) []partner {
	sought := *w
	sought.marks &= wordMarks // where a word stands changes none of its partners
	slots := &s.memory[soundKey.withText(w.text).with(rune(under))%key(len(s.memory))]
	for i := range slots {
		if known := slots[i].Load(); known != nil && known.under == under && known.word == sought {
			if i > 0 { // so that a word that keeps coming outlasts those that came once
				slots[1].Store(slots[0].Swap(known))
			}
			return known.partners
		}
	}
	// Copies, or the word would keep the whole name that it came from.
	sought.text, sought.sound = strings.Clone(w.text), strings.Clone(w.sound)
	known := &remembered{sought, under, exact(s.partnersOf(w, under))}
	slots[1].Store(slots[0].Swap(known))
	return known.partners
}
