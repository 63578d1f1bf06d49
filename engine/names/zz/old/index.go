package names

import (
	"cmp"
	"slices"
	"sync"
)

// Index finds similar names in a list without scoring them all. It is safe for concurrent use.
type Index struct {
	names   []name
	anchors []uint8 // how many each name has

	terms  []term
	ofTerm postings // from the keys of a word to terms
	ofName postings // from the keys of a run of words, or of a whole spelling, to positions

	tallies sync.Pool
}

// term is an anchor, and the positions of the names that have it.
type term struct {
	word    *word
	holders []int32
}

// Hit is a name that was found: its position in the list, and its [Similarity] to the name sought.
type Hit struct {
	Position int
	Score    float64
}

// NewIndex indexes a list of names.
func NewIndex(list []string) *Index {
	x := &Index{names: make([]name, len(list)), anchors: make([]uint8, len(list))}
	x.tallies.New = func() any { return &tally{shared: make([]wordSet, len(list))} }
	termOf := map[word]int{}
	for position, text := range list {
		x.names[position] = parse(text)
		x.file(position, termOf)
	}
	x.ofTerm.seal()
	x.ofName.seal()
	return x
}

func (x *Index) file(position int, termOf map[word]int) {
	n := &x.names[position]
	x.anchors[position] = uint8(n.anchorCount())
	for w := range n.eachAnchor {
		id, seen := termOf[*w]
		if !seen {
			id = len(x.terms)
			termOf[*w], x.terms = id, append(x.terms, term{word: w})
			w.keys(func(k key) { x.ofTerm.add(k, id) })
		}
		x.terms[id].holders = append(x.terms[id].holders, int32(position))
	}
	for run, anchors := range n.eachRun {
		run.runKeys(func(k key) { x.ofName.add(k.ofRun(anchors.count() > 1), position) })
	}
	n.spellingKeys(0, func(k key) { x.ofName.add(k, position) })
}

// Search gives the names that score at least the threshold, best first and then in the order of the list.
// Below [Match] it finds only names that share a distinctive word with the one sought.
func (x *Index) Search(text string, threshold float64) []Hit {
	sought := parse(text)
	t := x.tallies.Get().(*tally)
	defer x.tallies.Put(t)
	x.gather(&sought, t)

	// Names that each have a word of their own do not match, so all the anchors of one of the two must be shared.
	needed := sought.anchorCount()
	if threshold < Match {
		needed = 1
	}
	var hits []Hit
	for _, position := range t.touched {
		if t.shared[position].count() >= min(needed, int(x.anchors[position])) {
			if score := similarity(&sought, &x.names[position]); score >= threshold {
				hits = append(hits, Hit{position, score})
			}
		}
		t.shared[position] = 0
	}
	t.touched = t.touched[:0]
	slices.SortFunc(hits, func(a, b Hit) int { return cmp.Or(cmp.Compare(b.Score, a.Score), a.Position-b.Position) })
	return hits
}

// gather tallies the names that have a word like one of those sought, or that are spelled nearly the same.
func (x *Index) gather(sought *name, t *tally) {
	for w, place := range sought.eachAnchor {
		x.gatherHolders(w, leastLikeness, place, t)
		w.keys(func(k key) {
			x.ofName.each(k.ofRun(false), func(position int) { t.add(position, place) })
			x.ofName.each(k.ofRun(true), func(position int) { t.add(position, allWords) })
		})
	}
	for run, anchors := range sought.eachRun {
		x.gatherHolders(run, leastJoined, anchors, t)
	}
	sought.spellingKeys(1, func(k key) {
		x.ofName.each(k, func(position int) {
			if sought.spelledNearly(&x.names[position]) {
				t.add(position, allWords)
			}
		})
	})
}

func (x *Index) gatherHolders(w *word, least int, place wordSet, t *tally) {
	var ids []int
	w.keys(func(k key) { x.ofTerm.each(k, func(id int) { ids = append(ids, id) }) })
	slices.Sort(ids)
	for _, id := range slices.Compact(ids) {
		if wordLikeness(w, x.terms[id].word) >= least {
			for _, position := range x.terms[id].holders {
				t.add(int(position), place)
			}
		}
	}
}

// tally holds, for each name of the list, which words of the name sought it shares.
type tally struct {
	shared  []wordSet
	touched []int
}

// allWords marks a name that is worth scoring whatever else it shares.
const allWords = ^wordSet(0)

func (t *tally) add(position int, words wordSet) {
	if t.shared[position] == 0 {
		t.touched = append(t.touched, position)
	}
	t.shared[position] |= words
}

// postings maps keys to numbers in eight bytes each: the key is the upper half of an item, and the items are sorted.
type postings []uint64

func (p *postings) add(k key, number int) { *p = append(*p, uint64(k)<<32|uint64(number)) }

func (p *postings) seal() {
	slices.Sort(*p)
	*p = slices.Clone(slices.Compact(*p))
}

func (p *postings) each(k key, do func(number int)) {
	start, _ := slices.BinarySearch(*p, uint64(k)<<32)
	for _, item := range (*p)[start:] {
		if key(item>>32) != k {
			break
		}
		do(int(uint32(item)))
	}
}
