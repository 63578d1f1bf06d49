package names

import (
	"hash/maphash"
	"iter"
	"sync"
)

// Index finds similar names in a list without scoring them all. It is safe for concurrent use.
//
// It keeps a record for each reading of each name: one, unless the name is of unknown kind and reads otherwise as a
// person's. The record for a person then follows that for a company. It does not keep the text of the names.
type Index struct {
	vocabulary vocabulary
	records    []record // with one more at the end, where the words of the last one stop
	words      []uint32 // the terms of all records
	flags      []flags  // one for each of words

	holders rows     // for each term, the records that have it
	leads   rows     // for each term, the records of which it is the rarest anchor
	byRun   postings // from the join key of a run of words to its record
	byText  postings // from a digest, or a slip key of a whole spelling, to its record

	searches sync.Pool
}

type record struct {
	digest        uint64
	start         uint32 // in words
	position      uint32
	spelled, core parity
	kind          Kind
	second        bool // it is the person's reading of the name before it
}

// flags are a word's [positionMarks], and whether it is needed.
type flags uint8

const isNeeded flags = 1 << 7

// NewIndex indexes a list of names of unknown kind.
func NewIndex(list []string) *Index {
	return NewIndexOf(func(yield func(string, Kind) bool) {
		for _, text := range list {
			if !yield(text, Unknown) {
				return
			}
		}
	})
}

// NewIndexOf indexes names, each with its kind. It reads them once, and their positions count from 0.
func NewIndexOf(list iter.Seq2[string, Kind]) *Index {
	x := &Index{}
	x.searches.New = func() any { return &search{Index: x} }
	terms := interner{&x.vocabulary, maphash.MakeSeed(), map[uint64]uint32{}}
	var position uint32
	for text, kind := range list {
		digest, company, person := read(text, kind)
		r := record{digest: digest, position: position, kind: kind}
		if kind == Person {
			company = person
		}
		x.add(r, company, &terms)
		if r.second = true; !sameSlice(company, person) {
			x.add(r, person, &terms)
		}
		position++
	}
	x.records = append(x.records, record{start: uint32(len(x.words))})
	x.records, x.words, x.flags = exact(x.records), exact(x.words), exact(x.flags)
	x.vocabulary.seal()
	x.fileByWords()
	x.fileBySpelling()
	return x
}

func (x *Index) add(r record, words []word, terms *interner) {
	r.start = uint32(len(x.words))
	for i := range words {
		w := &words[i]
		f := flags(w.marks & positionMarks)
		if w.class <= common {
			f |= isNeeded
		}
		x.words, x.flags = append(x.words, terms.id(*w)), append(x.flags, f)
		r.spelled ^= parityOf(w.text)
		if isCore(w) {
			r.core ^= parityOf(w.text)
		}
	}
	x.records = append(x.records, r)
}

func (x *Index) count() uint32 { return uint32(len(x.records) - 1) }

func (x *Index) termsOf(r uint32) []uint32 { return x.words[x.records[r].start:x.records[r+1].start] }

// appendWords gives the words of a record as they were read.
func (x *Index) appendWords(words []word, r uint32) []word {
	for i := x.records[r].start; i < x.records[r+1].start; i++ {
		w := x.vocabulary.word(x.words[i])
		w.marks |= marks(x.flags[i]) & positionMarks
		words = append(words, w)
	}
	return words
}

// eachName gives every record as a name, which lasts until the next.
func (x *Index) eachName(yield func(uint32, *name) bool) {
	var n name
	for r := range x.count() {
		if n = nameOf(x.appendWords(n.words[:0], r)); !yield(r, &n) {
			return
		}
	}
}

func (x *Index) fileByWords() {
	x.holders = newRows(len(x.vocabulary.terms), func(add func(term, r uint32)) {
		for r := range x.count() {
			for _, term := range x.termsOf(r) {
				add(term, r)
			}
		}
	})
	x.leads = newRows(len(x.vocabulary.terms), func(add func(term, r uint32)) {
		for r, n := range x.eachName {
			terms := x.termsOf(r)
			leads := n.leads(func(i int) int { return len(x.holders.at(terms[i])) })
			for i, term := range terms {
				if leads.has(i) {
					add(term, r)
				}
			}
		}
	})
}

// leads gives words of which one at least is paired in any match that pairs all that the name needs.
// That is any one anchor, so the cheapest, unless the anchors are only stand-ins. A vague name matches only itself.
func (n *name) leads(cost func(word int) int) wordSet {
	switch {
	case n.isVague():
		return 0
	case !n.hasOwnAnchors():
		return n.anchors
	}
	cheapest := n.anchors.first()
	for i := cheapest + 1; i < len(n.words); i++ {
		if n.anchors.has(i) && cost(i) < cost(cheapest) {
			cheapest = i
		}
	}
	return 1 << cheapest
}

func (n *name) hasOwnAnchors() bool {
	return n.anchors != 0 && n.needed.has(n.anchors.first()) && !n.words[n.anchors.first()].isInitial() &&
		n.anchors&^n.needed == 0
}

func (x *Index) fileBySpelling() {
	x.byRun = newPostings(len(x.records), 4, func(add func(key, uint32)) {
		for r, n := range x.eachName {
			eachRun(n.words, func(_ int, sound []byte) { add(joinKeyOf(string(sound)), r) })
		}
	})
	x.byText = newPostings(len(x.records), 5, func(add func(key, uint32)) {
		var keys []key
		for r, n := range x.eachName {
			n.spell()
			keys = n.appendTextKeys(keys[:0], x.records[r].digest, filing)
			for _, k := range keys {
				add(k, r)
			}
		}
	})
}

// appendTextKeys gives keys that a name shares with itself, and with all that [bySpelling] can match to it.
func (n *name) appendTextKeys(keys []key, digest uint64, slack int) []key {
	if n.isVague() || n.core == "" {
		return append(keys, digestKey^key(digest))
	}
	if n.core != n.spelled {
		keys = appendSlipKeys(keys, n.core, slack)
	}
	return appendSlipKeys(keys, n.spelled, slack)
}
