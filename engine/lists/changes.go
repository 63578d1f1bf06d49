package lists

import "slices"

// Changes lead from one version of a list to the next. Entries are told apart by their ids.
type Changes struct {
	Added   []Entry  `json:"added,omitempty"`
	Changed []Entry  `json:"changed,omitempty"` // as they now are
	Removed []string `json:"removed,omitempty"` // ids
}

// Empty reports whether nothing changes.
func (c Changes) Empty() bool { return len(c.Added)+len(c.Changed)+len(c.Removed) == 0 }

// Diff gives the changes that make the list hold exactly these entries, whose ids must be distinct.
// Another order is no change. The list's own ids may be empty or repeat, as those of older releases do.
func (l *List) Diff(entries []Entry) (changes Changes) {
	accounted := make(map[string]bool, len(entries))
	var packed []byte
	for _, entry := range entries {
		accounted[entry.ID] = true
		packed = entry.pack(packed[:0])
		switch old := l.withID(entry.ID); {
		case len(old) == 0:
			changes.Added = append(changes.Added, entry)
		case len(old) > 1 || old[0].packed(old[0].position) != string(packed):
			changes.Changed = append(changes.Changed, entry)
		}
	}
	for _, p := range placesOf(l.layers) {
		if id := p.head(p.position).ID; !accounted[id] {
			accounted[id] = true
			changes.Removed = append(changes.Removed, id)
		}
	}
	return changes
}

// Apply gives the next version, which shares most of its memory with this one. A changed entry keeps its place in the
// order of the list, and added ones go to the end.
func (l *List) Apply(changes Changes) *List {
	next := &List{layers: slices.Clone(l.layers), nextRank: l.nextRank}
	var fresh segmentBuilder
	add := func(entry Entry) {
		fresh.add(entry, next.nextRank)
		next.nextRank++
	}
	gone := map[*segment][]int{}
	drop := func(id string) []place {
		places := l.withID(id)
		for _, p := range places {
			gone[p.segment] = append(gone[p.segment], p.position)
		}
		return places
	}
	for _, id := range changes.Removed {
		drop(id)
	}
	for _, entry := range changes.Changed {
		if old := drop(entry.ID); len(old) > 0 {
			fresh.add(entry, old[0].rank())
		} else {
			add(entry)
		}
	}
	for _, entry := range changes.Added {
		add(entry)
	}
	for i, layer := range next.layers {
		if positions := gone[layer.segment]; positions != nil {
			positions = append(positions, layer.gone...)
			slices.Sort(positions)
			next.layers[i].gone = slices.Compact(positions)
		}
	}
	next.push(&fresh)
	return next
}

// layerRatio is how much larger a layer stays than the next. It keeps the layers, which every search visits, few,
// while an entry is indexed again only a few times in its life.
const layerRatio = 4

// push ends the list with a new segment. That takes in the layers that are too small or mostly gone.
func (l *List) push(fresh *segmentBuilder) {
	keep := slices.IndexFunc(l.layers, func(layer layer) bool { return len(layer.gone) > layer.len() })
	if keep < 0 {
		keep = len(l.layers)
	}
	count := len(fresh.ranks) + (&List{layers: l.layers[keep:]}).Len()
	for keep > 0 && l.layers[keep-1].len() < layerRatio*count {
		keep--
		count += l.layers[keep].len()
	}
	for _, p := range placesOf(l.layers[keep:]) {
		fresh.add(p.entry(), p.rank())
	}
	l.layers = slices.Delete(l.layers, keep, len(l.layers))
	if count > 0 {
		l.layers = append(l.layers, layer{segment: fresh.finish()})
	}
}
