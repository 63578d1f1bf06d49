package lists

import (
	"hash/maphash"
	"slices"
	"sync"

	"github.com/assay-engine/assay/engine/names"
)

// segment is entries that were packed and indexed together. It never changes.
type segment struct {
	data   string
	starts []int    // of each entry in data, and then the end
	ranks  []uint32 // each entry's place in the order of the list

	byID, byIdentifier hashIndex

	index func() nameIndex // built at the first search, since many lists are only looked up
}

// nameIndex indexes the names of all entries, laid end to end.
type nameIndex struct {
	*names.Index
	firsts []int32 // the position of each entry's first name
}

// segmentBuilder collects a segment's entries.
type segmentBuilder struct {
	segment
	buffer []byte
}

func (b *segmentBuilder) add(entry Entry, rank uint32) {
	position := len(b.ranks)
	b.starts, b.ranks = append(b.starts, len(b.buffer)), append(b.ranks, rank)
	b.buffer = entry.pack(b.buffer)
	b.byID.add(entry.ID, position)
	for _, key := range entry.keys() {
		b.byIdentifier.add(key, position)
	}
}

// finish copies each part, so that none keeps the spare room it grew with.
func (b *segmentBuilder) finish() *segment {
	s := &segment{
		data:         string(b.buffer),
		starts:       slices.Concat(b.starts, []int{len(b.buffer)}),
		ranks:        slices.Clone(b.ranks),
		byID:         b.byID.sorted(),
		byIdentifier: b.byIdentifier.sorted(),
	}
	s.index = sync.OnceValue(s.indexNames)
	return s
}

func (s *segment) packed(position int) string { return s.data[s.starts[position]:s.starts[position+1]] }

// head is an entry without its fields.
func (s *segment) head(position int) Entry {
	entry, _ := unpackHead(s.packed(position))
	return entry
}

func (s *segment) withID(id string) []int {
	return slices.DeleteFunc(s.byID.candidates(id), func(position int) bool { return place{s, position}.id() != id })
}

func (s *segment) withIdentifier(key string) []int {
	return slices.DeleteFunc(s.byIdentifier.candidates(key), func(position int) bool {
		return !slices.Contains(s.head(position).keys(), key)
	})
}

func (s *segment) indexNames() nameIndex {
	firsts, count := make([]int32, len(s.ranks)), int32(0)
	index := names.NewIndexOf(func(yield func(string, names.Kind) bool) {
		for position := range s.ranks {
			entry := s.head(position)
			firsts[position] = count
			for _, name := range entry.Names() {
				count++
				if !yield(name, entry.Kind.ofName()) {
					return
				}
			}
		}
	})
	return nameIndex{index, firsts}
}

// owner gives the position of the entry that has an indexed name, and which of its names that is.
func (x nameIndex) owner(name int) (position, nth int) {
	after, _ := slices.BinarySearch(x.firsts, int32(name+1))
	return after - 1, name - int(x.firsts[after-1])
}

func (s *segment) size() int {
	index := s.index()
	return len(s.data) + 8*(len(s.starts)+len(s.byID)+len(s.byIdentifier)) + 4*(len(s.ranks)+len(index.firsts)) +
		index.Size()
}

// hashIndex maps texts to positions in eight bytes each: half of an item is the text's hash, and half the position.
type hashIndex []uint64

var seed = maphash.MakeSeed()

func hashOf(text string) uint64 { return maphash.String(seed, text) << 32 }

func (h *hashIndex) add(text string, position int) { *h = append(*h, hashOf(text)|uint64(position)) }

func (h hashIndex) sorted() hashIndex {
	slices.Sort(h)
	return slices.Clone(slices.Compact(h))
}

// candidates may include the positions of another text with the same hash.
func (h hashIndex) candidates(text string) (positions []int) {
	hash := hashOf(text)
	for i, _ := slices.BinarySearch(h, hash); i < len(h) && h[i]>>32 == hash>>32; i++ {
		positions = append(positions, int(uint32(h[i])))
	}
	return positions
}
