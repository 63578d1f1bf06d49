package names

import (
	"hash/maphash"
	"iter"
	"math"
	"sync"
)

// Index finds similar names in a list without scoring them all. It is safe for concurrent use.
//
// It keeps a record for each reading of each name: one, unless the name is of unknown kind and reads otherwise as a
// person's. The record for a person then follows that for a company. It does not keep the text of the names.
type Index struct {
	vocabulary vocabulary
	records    []record // with an empty one at the end
	words      rows     // for each record, its terms
	flags      []flags  // one for each item of words

	holders      rows      // for each term, the records that have it
	leads        rows      // for each term, the records that it leads: see [leadsOf]
	seconds      []uint32  // for each item of leads, the record's next anchor, or noTerm
	leadInitials [][2]byte // for each record, those of its lead
	byRun        postings  // from the join key of a run of words to its record
	byText       postings  // from a digest, or a slip key of a whole spelling, to its record

	searches sync.Pool
	memory   memory
}

const noTerm = math.MaxUint32

type record struct {
	digest   uint64
	position uint32
	parities [2]parity
	kind     Kind
	second   bool // it is the person's reading of the name before it
}

// mayBeSpelledAs is false if [bySpelling] would give 0.
func (r *record) mayBeSpelledAs(n *name) bool {
	return r.parities[0].near(n.parities[0]) || r.parities[1].near(n.parities[1])
}

// flags are what a search must know of a listed word without looking it up: its [positionMarks], these, and its class.
type flags uint8

const (
	isLetter flags = 1 << (iota + 2)
	mayLead        // it is an anchor of a name that is not vague
	standsIn       // and only for want of a better one

	classShift = iota + 2
)

func flagsOf(n *name, i int, isVague bool) flags {
	w := &n.words[i]
	f := flags(w.marks&positionMarks) | flags(w.class)<<classShift
	if len(w.text) == 1 {
		f |= isLetter
	}
	if n.anchors.has(i) && !isVague {
		f |= mayLead
	}
	if !n.needed.has(i) || w.isInitial() {
		f |= standsIn
	}
	return f
}

func (f flags) class() class { return class(f >> classShift) }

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
	b := builder{Index: &Index{}}
	b.terms = interner{&b.vocabulary, maphash.MakeSeed(), map[uint64]uint32{}}
	var position uint32
	for text, kind := range list {
		digest, company, person := read(text, kind)
		r := record{digest: digest, position: position, kind: kind}
		if kind == Person {
			company = person
		}
		b.add(r, company)
		if r.second = true; !sameSlice(company, person) {
			b.add(r, person)
		}
		position++
	}
	return b.finish()
}

// builder is an index while its names are read.
type builder struct {
	*Index
	terms             interner
	runKeys, textKeys rows // for each record
	keys              []key
}

func (b *builder) add(r record, words []word) {
	n := nameOf(words)
	n.spell()
	r.parities = n.parities
	b.records = append(b.records, r)
	isVague := n.isVague()
	for i := range words {
		b.words.add(b.terms.id(&words[i]))
		b.flags = append(b.flags, flagsOf(&n, i, isVague))
	}
	eachRun(words, func(_ int, k key) { b.runKeys.add(uint32(k)) })
	b.keys = n.appendTextKeys(b.keys[:0], r.digest, filing)
	for _, k := range b.keys {
		b.textKeys.add(uint32(k))
	}
	b.words.endRow()
	b.runKeys.endRow()
	b.textKeys.endRow()
}

// finish lets go of each of the builder's tables as soon as it can, to keep the peak of memory low.
func (b *builder) finish() *Index {
	x := b.Index
	b.terms.ids = nil
	x.byRun, b.runKeys = b.runKeys.asPostings(), rows{}
	x.byText, b.textKeys = b.textKeys.asPostings(), rows{}
	x.records, x.flags = exact(append(x.records, record{})), exact(x.flags)
	x.words = rows{exact(x.words.starts), exact(x.words.items)}
	x.vocabulary.seal()
	x.holders = newRows(len(x.vocabulary.terms), x.words.each)
	x.fileLeads()
	x.memory = newMemory(len(x.vocabulary.terms))
	x.searches.New = func() any { return &search{Index: x, marked: make([]uint64, len(x.records)/64+1)} }
	return x
}

func (x *Index) fileLeads() {
	x.leadInitials = make([][2]byte, x.words.count())
	seconds := make([]uint32, x.words.count())
	var leads rows
	for r := range x.words.count() {
		terms := x.words.at(r)
		first, second := leadsOf(x.flagsAt(r), func(i int) int { return len(x.holders.at(terms[i])) })
		for i, term := range terms {
			if first.has(i) {
				leads.add(term)
				x.leadInitials[r] = x.vocabulary.initials[term]
			}
		}
		leads.endRow()
		if seconds[r] = noTerm; second != 0 {
			seconds[r] = terms[second.first()]
		}
	}
	x.leads = newRows(len(x.vocabulary.terms), leads.each)
	x.seconds = make([]uint32, len(x.leads.items))
	for i, r := range x.leads.items {
		x.seconds[i] = seconds[r]
	}
}

// leadsOf gives words of which one at least is paired in any match that pairs all that the name needs.
// That is any one anchor, so the cheapest, unless the anchors are stand-ins. A vague name matches only itself.
// The next cheapest anchor, if there is one, must be paired as well.
func leadsOf(words []flags, cost func(word int) int) (leads, next wordSet) {
	least, nextLeast := math.MaxInt, math.MaxInt
	for i, f := range words {
		if f&mayLead == 0 {
			continue
		}
		switch c := cost(i); {
		case f&standsIn != 0:
			leads |= 1 << i
		case c < least:
			leads, least, next, nextLeast = 1<<i, c, leads, least
		case c < nextLeast:
			next, nextLeast = 1<<i, c
		}
	}
	return leads, next
}

func (x *Index) flagsAt(r uint32) []flags { return x.flags[x.words.starts[r]:x.words.starts[r+1]] }

// appendWords gives the words of a record as they were read.
func (x *Index) appendWords(words []word, r uint32) []word {
	flags := x.flagsAt(r)
	for i, term := range x.words.at(r) {
		w := x.vocabulary.word(term)
		w.marks |= marks(flags[i]) & positionMarks
		words = append(words, w)
	}
	return words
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
