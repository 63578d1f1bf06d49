// Package lists holds a watch list in memory, and answers the look-ups and searches that scripts make of it.
// See docs/lists.md.
//
//   - entry.go has [Entry] and its packed form, and birth.go compares dates of birth.
//   - segment.go packs and indexes entries. A [List] is a few segments, which its versions share.
//   - changes.go finds the difference between two versions, and derives one from the other.
//     compare.go sets any two side by side, and update.go tells which questions they answer differently.
//   - search.go finds entries by name, and options.go reads a script's options for that.
//     misses.go spares a search that has just found nothing.
package lists

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"sync/atomic"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay-engine/assay/engine/score"
)

// List is an immutable list of entries. It is safe for concurrent use.
type List struct {
	layers   []layer // oldest first
	nextRank uint32
	misses   atomic.Pointer[misses]
}

// layer is a segment as one version of the list sees it.
type layer struct {
	*segment
	gone []int // the sorted positions of the entries that this version has removed or replaced
}

func (l layer) len() int { return len(l.ranks) - len(l.gone) }

func (l layer) has(position int) bool {
	_, gone := slices.BinarySearch(l.gone, position)
	return !gone
}

// place is where an entry is kept.
type place struct {
	*segment
	position int
}

func (p place) entry() Entry { return unpack(p.packed(p.position)) }
func (p place) rank() uint32 { return p.ranks[p.position] }

func byRank(a, b place) int { return cmp.Compare(a.rank(), b.rank()) }

// New makes a list. It copies the entries.
func New(entries []Entry) *List { return Collect(slices.Values(entries)) }

// Collect is [New] for entries that need not all be in memory at once.
func Collect(entries iter.Seq[Entry]) *List {
	list := new(List)
	var fresh segmentBuilder
	for entry := range entries {
		fresh.add(entry, list.nextRank)
		list.nextRank++
	}
	list.push(&fresh)
	return list
}

// Len counts the entries.
func (l *List) Len() (count int) {
	for _, layer := range l.layers {
		count += layer.len()
	}
	return count
}

// All gives the entries in the order of the list. [New] makes of them a list that answers as this one does.
func (l *List) All() iter.Seq[Entry] { return l.From(0) }

// From is [List.All] without the first so many.
func (l *List) From(offset int) iter.Seq[Entry] {
	return func(yield func(Entry) bool) {
		places := placesOf(l.layers)
		for _, p := range places[min(offset, len(places)):] {
			if !yield(p.entry()) {
				return
			}
		}
	}
}

func placesOf(layers []layer) (places []place) {
	for _, layer := range layers {
		places = slices.Grow(places, layer.len())
		for position := range layer.ranks {
			if layer.has(position) {
				places = append(places, place{layer.segment, position})
			}
		}
	}
	slices.SortFunc(places, byRank)
	return places
}

// Get gives the first entry with an id.
func (l *List) Get(id string) (Entry, bool) {
	places := l.withID(id)
	if len(places) == 0 {
		return Entry{}, false
	}
	return places[0].entry(), true
}

func (l *List) withID(id string) []place {
	return l.find(func(s *segment) []int { return s.withID(id) })
}

// find gives, in the order of the list, those of each segment's positions that this version has.
func (l *List) find(positions func(*segment) []int) (places []place) {
	for _, layer := range l.layers {
		for _, position := range positions(layer.segment) {
			if layer.has(position) {
				places = append(places, place{layer.segment, position})
			}
		}
	}
	slices.SortFunc(places, byRank)
	return places
}

// Lookup gives the entries that hold an identifier, whatever its case and punctuation, in the order of the list.
func (l *List) Lookup(identifier string) (found []Entry) {
	key := score.FoldIdentifier(identifier)
	for _, p := range l.find(func(s *segment) []int { return s.withIdentifier(key) }) {
		found = append(found, p.entry().withFields())
	}
	return found
}

// Prepare builds the index of names, which the first search would otherwise wait for.
func (l *List) Prepare() {
	for _, layer := range l.layers {
		layer.index()
	}
}

// Size is the bytes that some lists hold together: what versions share is counted once. It prepares them.
func Size(lists ...*List) (bytes int) {
	counted := map[*segment]bool{}
	for _, list := range lists {
		for _, layer := range list.layers {
			bytes += 8 * len(layer.gone)
			if !counted[layer.segment] {
				counted[layer.segment] = true
				bytes += layer.size()
			}
		}
	}
	return bytes
}

// Answer serves [score.Lookup] and [score.Search] with a JSON list of entries.
func (l *List) Answer(request score.Request) (jsontext.Value, error) {
	answer, _, err := l.AnswerWithout(request, nil)
	return answer, err
}

// AnswerWithout is [List.Answer] as if the list lacked the entries that are cleared, which it gives apart, or nil.
func (l *List) AnswerWithout(request score.Request, cleared func(Entry) bool) (answer, left jsontext.Value, err error) {
	switch request.Kind {
	case score.Lookup:
		var kept, leftOut []Entry
		for _, entry := range l.Lookup(request.Subject) {
			if cleared != nil && cleared(entry) {
				leftOut = append(leftOut, entry)
			} else {
				kept = append(kept, entry)
			}
		}
		return marshalHits(kept, leftOut)
	case score.Search:
		slot, missed := l.missOf(request)
		if slot.Load() == missed {
			return marshalHits[Match](nil, nil)
		}
		query, err := parseOptions(request.Params)
		if err != nil {
			return nil, nil, err
		}
		query.Name, query.Cleared = request.Subject, cleared
		found, err := l.Search(query)
		if err != nil {
			return nil, nil, err
		}
		if found.Total == 0 && found.Cleared == nil {
			slot.Store(missed)
		}
		return marshalHits(found.Matches, found.Cleared)
	default:
		return nil, nil, fmt.Errorf("a list answers lookup and search, not %s", request.Kind)
	}
}

func marshalHits[Hit any](kept, leftOut []Hit) (answer, left jsontext.Value, err error) {
	if kept == nil && leftOut == nil {
		return jsontext.Value("[]"), nil, nil
	}
	if answer, err = json.Marshal(kept); err != nil || leftOut == nil {
		return answer, nil, err
	}
	left, err = json.Marshal(leftOut)
	return answer, left, err
}
