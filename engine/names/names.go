// Package names compares the names of companies and people, and finds them in long lists. See docs/names.md.
//
//   - fold.go, split.go and parse.go read text as a company's name, by dictionary.go and its two text files.
//   - people.go reads it as a person's, by people.txt and the scripts of romanize.go.
//   - sound.go measures edits, and align.go pairs the words of two names.
//   - company.go and person.go score a pair by its words, and spelling.go by its letters. names.go chooses among
//     them, and explain.go says why a pair scored as it did.
//   - index.go and vocabulary.go file a list under the keys of keys.go, in the tables of postings.go.
//     search.go picks from it the few names that are worth scoring, with partners.go, memory.go and bound.go.
//
// All arithmetic is on integers, so a score is the same on every processor. Stored decisions depend on these
// scores: the files in testdata pin them, and a change to them is a new script runtime.
package names

import (
	"hash/fnv"
	"slices"
)

// Match is the recommended threshold: names that score at least this are likely the same.
const Match = 0.85

// whole is a score of 1. Scores and factors are thousandths.
const whole = 1000

// Kind says whose names are compared.
type Kind uint8

// The kinds. Ships and aircraft are named as companies are.
const (
	Unknown Kind = iota
	Person
	Company
)

// rules choose how words pair.
type rules uint8

const (
	runtime1 rules = iota // those for companies, before every pairing had to be one that the index can find
	forCompanies
	forPeople
	forEither // pairs whatever the two above pair, which is all that a search needs to know
)

// Similarity scores two names of unknown kind from 0 to 1. It is symmetric, and 0 if either is blank.
func Similarity(a, b string) float64 { return SimilarityAs(a, b, Unknown) }

// SimilarityAs is [Similarity] for names of a stated kind.
func SimilarityAs(a, b string, kind Kind) float64 {
	x, y := parse(a, kind), parse(b, kind)
	return float64(compare(&x, &y, kind).score) / whole
}

// Runtime1Similarity is [Similarity] as script runtime 1 had it. It serves to replay that runtime's decisions.
func Runtime1Similarity(a, b string) float64 {
	a, b = foldName(a), foldName(b)
	if a == b && a != "" {
		return 1
	}
	read := func(folded string) *name {
		raw := split(folded)
		n := prepared(runtime1.companyWords(raw))
		n.spelled = runTogether(raw, func(w *word) bool { return w.text != "and" })
		return &n
	}
	x, y := read(min(a, b)), read(max(a, b))
	return float64(unlessVague(x, y, max(runtime1.byWords(x, y), bySpelling(x, y)))) / whole
}

// readings are a name read as a company's and as a person's. One that the kind rules out may be empty.
type readings struct {
	digest          uint64 // of the folded text, or 0 if that is blank
	company, person name
}

// read gives the words of each reading that the kind needs. They are the same slice where they do not differ.
func read(text string, kind Kind) (digest uint64, company, person []word) {
	folded := foldName(text)
	if folded == "" {
		return 0, nil, nil
	}
	hash := fnv.New64a()
	hash.Write([]byte(folded))
	raw := split(folded)
	company = forCompanies.companyWords(raw)
	if kind == Company || surelyCompany(company) {
		return hash.Sum64(), company, company
	}
	if person = personWords(raw); slices.EqualFunc(company, person, sameWord) {
		person = company
	}
	return hash.Sum64(), company, person
}

func sameWord(a, b word) bool {
	return a.text == b.text && a.meaning == b.meaning && a.class == b.class &&
		(a.marks^b.marks)&(positionMarks|wordMarks) == 0
}

func sameSlice(a, b []word) bool { return len(a) == len(b) && (len(a) == 0 || &a[0] == &b[0]) }

func parse(text string, kind Kind) readings {
	digest, company, person := read(text, kind)
	r := readings{digest: digest, company: prepared(company)}
	if r.person = r.company; !sameSlice(company, person) {
		r.person = prepared(person)
	}
	return r
}

// verdict is a score, and how it came about.
type verdict struct {
	score      int
	rules      rules
	bySpelling bool
}

func (v verdict) orBetter(other verdict) verdict {
	if other.score > v.score {
		return other
	}
	return v
}

func compare(a, b *readings, kind Kind) verdict {
	asPeople := kind == Person || kind == Unknown && mayBePeople(a, b)
	if a.digest == b.digest && a.digest != 0 {
		return verdict{score: whole, rules: forCompanies}
	}
	if a.digest > b.digest {
		a, b = b, a // ties between pairings then fall the same way in both directions
	}
	best := verdict{rules: forCompanies}
	if asPeople {
		best = comparePeople(&a.person, &b.person)
	}
	if kind == Person {
		return best
	}
	// Where nothing speaks of a company, the rules for people have the last word on how words pair.
	x, y := &a.company, &b.company
	plain := asPeople && x.isPlain() && y.isPlain()
	if !plain {
		best = best.orBetter(verdict{unlessVague(x, y, forCompanies.byWords(x, y)), forCompanies, false})
	}
	if !plain || !initialsDiffer(x, y) {
		best = best.orBetter(verdict{unlessVague(x, y, bySpelling(x, y)), forCompanies, true})
	}
	return best
}

func unlessVague(a, b *name, score int) int {
	if a.isVague() || b.isVague() {
		return score * vague / whole
	}
	return score
}
