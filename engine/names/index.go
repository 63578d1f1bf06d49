package names

import (
	"cmp"
	"math/bits"
	"slices"
	"sync"
)

// Index finds similar names in a list without scoring them all. It is safe for concurrent use.
type Index struct {
	names    []name
	anchors  []uint8  // how many each name has
	postings []uint64 // a key in the upper half and a name's position in the lower, sorted
	tallies  sync.Pool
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
	for i, text := range list {
		n := &x.names[i]
		*n = parse(text)
		x.anchors[i] = uint8(n.anchors().count())
		file := func(k key) { x.postings = append(x.postings, uint64(k)<<32|uint64(i)) }
		n.wordKeys(func(k key, _ wordSet) { file(k) })
		n.spellingKeys(0, file)
	}
	slices.Sort(x.postings)
	x.postings = slices.Clone(slices.Compact(x.postings))
	return x
}

// tally holds, for each name of the list, which words of the name sought it shares a key with.
type tally struct {
	shared  []wordSet
	touched []int
}

// spelledAlike, in a tally, stands for all the words at once.
const spelledAlike = ^wordSet(0)

func (t *tally) add(position int, words wordSet) {
	if t.shared[position] == 0 {
		t.touched = append(t.touched, position)
	}
	t.shared[position] |= words
}

// Search gives the names that score at least the threshold, best first and then in the order of the list.
// Below [Match] it finds only names that share a distinctive word with the one sought.
func (x *Index) Search(text string, threshold float64) []Hit {
	sought := parse(text)
	t := x.tallies.Get().(*tally)
	defer x.tallies.Put(t)
	x.gather(&sought, t)

	// Names that each have a word of their own do not match, so one shared word is enough only where there is no other.
	needed := min(2, sought.anchors().count())
	if threshold < Match {
		needed = 1
	}
	var hits []Hit
	for _, position := range t.touched {
		if shared := t.shared[position].count(); shared >= needed || x.anchors[position] == 1 {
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

func (x *Index) gather(sought *name, t *tally) {
	sought.wordKeys(func(k key, words wordSet) {
		for _, posting := range x.filedUnder(k) {
			t.add(int(uint32(posting)), words)
		}
	})
	sought.spellingKeys(1, func(k key) {
		for _, posting := range x.filedUnder(k) {
			if position := int(uint32(posting)); sought.spelledNearly(&x.names[position]) {
				t.add(position, spelledAlike)
			}
		}
	})
}

func (x *Index) filedUnder(k key) []uint64 {
	start, _ := slices.BinarySearch(x.postings, uint64(k)<<32)
	end := start
	for end < len(x.postings) && key(x.postings[end]>>32) == k {
		end++
	}
	return x.postings[start:end]
}

func (s wordSet) count() int { return bits.OnesCount64(uint64(s)) }
