package lists

import "slices"

// Difference is an entry that was added, changed or removed between two lists.
type Difference struct{ before, after place }

// Added reports whether only the later list has the entry.
func (d Difference) Added() bool { return d.before.segment == nil }

// Removed reports whether only the earlier list has it.
func (d Difference) Removed() bool { return d.after.segment == nil }

// Before is the entry as it was, or nil if it was added.
func (d Difference) Before() *Entry { return d.before.entryOrNil() }

// After is the entry as it is, or nil if it was removed.
func (d Difference) After() *Entry { return d.after.entryOrNil() }

func (p place) entryOrNil() *Entry {
	if p.segment == nil {
		return nil
	}
	return new(p.entry())
}

func (p place) id() string {
	in := unpacker(p.packed(p.position))
	return in.text()
}

// Compare gives what differs between any two lists, whose ids may be empty or repeat: first what was removed, then
// what was changed, then what was added, each in the order of its list. It is quick where they share memory.
func Compare(before, after *List) []Difference {
	was, is := before.apartFrom(after), after.apartFrom(before)
	was, is, _ = pairUp(was, is, func(p place) string { return p.packed(p.position) })
	was, is, changed := pairUp(was, is, place.id)
	differences := make([]Difference, 0, len(was)+len(changed)+len(is))
	for _, p := range was {
		differences = append(differences, Difference{before: p})
	}
	differences = append(differences, changed...)
	for _, p := range is {
		differences = append(differences, Difference{after: p})
	}
	return differences
}

// apartFrom gives the places that the other list does not share.
func (l *List) apartFrom(other *List) (places []place) {
	for _, mine := range l.layers {
		if i := slices.IndexFunc(other.layers, func(x layer) bool { return x.segment == mine.segment }); i >= 0 {
			for _, position := range other.layers[i].gone {
				if mine.has(position) {
					places = append(places, place{mine.segment, position})
				}
			}
		} else {
			places = append(places, placesOf([]layer{mine})...)
		}
	}
	slices.SortFunc(places, byRank)
	return places
}

// pairUp pairs places that have the same key, unless that is empty, and gives the rest of each side.
func pairUp(was, is []place, key func(place) string) (restWas, restIs []place, pairs []Difference) {
	waiting, paired := make(map[string][]int32, len(was)), make([]bool, len(was))
	for i, p := range was {
		waiting[key(p)] = append(waiting[key(p)], int32(i))
	}
	delete(waiting, "")
	for _, p := range is {
		if queue := waiting[key(p)]; len(queue) > 0 {
			waiting[key(p)], paired[queue[0]] = queue[1:], true
			pairs = append(pairs, Difference{was[queue[0]], p})
		} else {
			restIs = append(restIs, p)
		}
	}
	for i, p := range was {
		if !paired[i] {
			restWas = append(restWas, p)
		}
	}
	return restWas, restIs, pairs
}
