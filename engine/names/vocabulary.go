package names

import (
	"hash/maphash"
	"slices"
	"strings"
)

// vocabulary holds each different word of a list once, and finds those that may pair with a word.
type vocabulary struct {
	terms    []term
	parities [][2]parity // of each term's text and sound
	initials [][2]byte
	letters  strings.Builder
	byKey    postings
}

// term is a word without pointers, which the collector need not read. Its three texts lie together in letters.
type term struct {
	census               census
	start                uint32
	skeleton             key
	text, sound, meaning uint16 // lengths
	variants             uint16
	marks                marks
	length               uint8
	class                class
}

func (v *vocabulary) word(id uint32) word {
	t := &v.terms[id]
	letters := v.letters.String()[t.start:]
	return word{
		text: letters[:t.text], sound: letters[t.text:][:t.sound], meaning: letters[t.text+t.sound:][:t.meaning],
		class: t.class, marks: t.marks, length: t.length, variants: t.variants, skeleton: t.skeleton, census: t.census,
	}
}

// fetch reads a little of some terms, for [search.fetched]. Its result only keeps the reads from being optimized away.
func (v *vocabulary) fetch(ids []uint32) (sum uint32) {
	letters := v.letters.String()
	for _, id := range ids {
		sum += uint32(letters[v.terms[id].start])
	}
	return sum
}

// interner gives each different word its number while a vocabulary is built.
type interner struct {
	*vocabulary
	seed maphash.Seed
	ids  map[uint64]uint32 // by hash; a word whose hash is taken has the next that is free
}

func (in *interner) id(written *word) uint32 {
	w := *written
	w.marks &= wordMarks
	hash := maphash.String(in.seed, w.text) + uint64(w.class)<<32 + uint64(w.marks)<<40
	for ; ; hash++ {
		id, taken := in.ids[hash]
		if !taken {
			in.ids[hash] = uint32(len(in.terms))
			in.add(spelled(w))
			return uint32(len(in.terms) - 1)
		}
		if sameWord(w, in.word(id)) {
			return id
		}
	}
}

func (v *vocabulary) add(w word) {
	v.terms = append(v.terms, term{
		start: uint32(v.letters.Len()), text: uint16(len(w.text)), sound: uint16(len(w.sound)),
		meaning: uint16(len(w.meaning)), class: w.class, marks: w.marks, length: w.length, variants: w.variants,
		skeleton: w.skeleton, census: w.census,
	})
	v.parities = append(v.parities, [2]parity{parityOf(w.text), parityOf(w.sound)})
	v.initials = append(v.initials, initialsOf(w.text, w.marks))
	for _, text := range [...]string{w.text, w.sound, w.meaning} {
		v.letters.WriteString(text)
	}
}

func (v *vocabulary) seal() {
	v.terms, v.parities, v.initials = exact(v.terms), exact(v.parities), exact(v.initials)
	var keysOf rows
	var keys []key
	for id := range uint32(len(v.terms)) {
		w := v.word(id)
		keys = w.keys(keys[:0], filing)
		for _, text := range w.typable() {
			if text != "" {
				keys = appendSlipKeys(keys, text, filing)
			}
		}
		slices.Sort(keys)
		for _, k := range slices.Compact(keys) {
			keysOf.add(uint32(k))
		}
		keysOf.endRow()
	}
	v.byKey = keysOf.asPostings()
}

// exact copies a slice to give back the room that append left.
func exact[T any](items []T) []T { return append(make([]T, 0, len(items)), items...) }

// typable gives the forms of a word in which a slip is forgiven. Either may be empty.
func (w *word) typable() (texts [2]string) {
	if w.length >= 3 && !w.isDigits() {
		if texts[0] = w.text; w.sound != w.text {
			texts[1] = w.sound
		}
	}
	return texts
}

// appendNear gives, among others, every term that [rules.wordLikeness] pairs with a word, unless that is an initial.
func (v *vocabulary) appendNear(ids []uint32, w *word) []uint32 {
	keys := make([]key, 0, 64)
	for _, k := range w.keys(keys, seeking) {
		v.byKey.each(k, func(id uint32) { ids = append(ids, id) })
	}
	for _, text := range w.typable() {
		if text == "" {
			continue
		}
		sought := parityOf(text)
		for _, k := range appendSlipKeys(keys, text, seeking) {
			v.byKey.each(k, func(id uint32) {
				if p := v.parities[id]; sought.near(p[0]) || sought.near(p[1]) {
					ids = append(ids, id)
				}
			})
		}
	}
	return ids
}
