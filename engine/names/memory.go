package names

import (
	"hash/maphash"
	"math/bits"
	"sync/atomic"
)

// memory keeps the partners of the words that were last sought, since finding them is half of a search, and words
// such as Maria and Ltd keep coming. It knows a word by a 64-bit hash, whose seed nobody can know.
type memory struct {
	seed  maphash.Seed
	slots []slot
}

// slot holds two words that have partners, and two that have none. Those are most words, if the list is short,
// and as bare hashes they give the garbage collector nothing to follow.
type slot struct {
	paired   [2]atomic.Pointer[remembered]
	unpaired [2]atomic.Uint64
}

type remembered struct {
	hash     uint64
	partners []partner
}

// In slots. The usual memory comes to hold a few megabytes.
const usualMemory, largeMemory = 1 << 13, 1 << 17

// newMemory is smaller for a short list, whose words have few partners to find.
func newMemory(terms int) memory {
	return memory{maphash.MakeSeed(), make([]slot, min(usualMemory, 1<<bits.Len(uint(terms))))}
}

// RememberWords suits an index that is about to be asked a great many names. It may come to hold some tens of
// megabytes. Call it before the first search.
func (x *Index) RememberWords() { x.memory.slots = make([]slot, largeMemory) }

// recall is [search.partnersOf], from the index's memory if it is there. The word last used is first in its slot,
// so that one that keeps coming outlasts those that came once.
func (s *search) recall(w *word, under rules) []partner {
	type question struct {
		text, meaning string
		class         class
		marks         marks
		under         rules
	}
	// Where a word stands changes none of its partners.
	hash := maphash.Comparable(s.memory.seed, question{w.text, w.meaning, w.class, w.marks & wordMarks, under})
	at := &s.memory.slots[soundKey.withText(w.text).with(rune(under))%key(len(s.memory.slots))]
	for i := range 2 {
		if at.unpaired[i].Load() == hash {
			if i > 0 {
				at.unpaired[1].Store(at.unpaired[0].Swap(hash))
			}
			return nil
		}
		if known := at.paired[i].Load(); known != nil && known.hash == hash {
			if i > 0 {
				at.paired[1].Store(at.paired[0].Swap(known))
			}
			return known.partners
		}
	}
	partners := exact(s.partnersOf(w, under))
	if len(partners) == 0 {
		at.unpaired[1].Store(at.unpaired[0].Swap(hash))
	} else {
		at.paired[1].Store(at.paired[0].Swap(&remembered{hash, partners}))
	}
	return partners
}
