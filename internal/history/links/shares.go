package links

import (
	"cmp"
	"math"
	"slices"
)

func rounded(share float64) float64 { return math.Round(share*1e6) / 1e6 }

// workOutShares lets the whole of the company flow up the holdings. What goes round a cycle comes back smaller each
// time, and what never leaves one belongs to nobody who is known.
func (o *Owners) workOutShares() {
	const mostRounds, negligible = 2000, 1e-9
	declared := make([]float64, len(o.Parties)+1)
	for _, holding := range o.Holdings {
		if holding.Share != nil {
			declared[holding.Owned] += *holding.Share
		}
	}
	reached, moving := make([]float64, len(declared)), make([]float64, len(declared))
	next := make([]float64, len(declared))
	moving[1] = 100
	for round, left := 0, 100.0; round < mostRounds && left > negligible; round++ {
		left = 0
		for _, holding := range o.Holdings {
			if holding.Share != nil {
				// Shares that add up to more than the whole are scaled down.
				passed := moving[holding.Owned] * *holding.Share / max(declared[holding.Owned], 100)
				next[holding.Owner] += passed
				reached[holding.Owner] += passed
				left += passed
			}
		}
		moving, next = next, moving
		clear(next)
	}
	reached[1], o.UnknownShare = 100, 100
	for i := range o.Parties {
		party := &o.Parties[i]
		if party.Share = rounded(min(reached[party.ID], 100)); party.Kind == companyKind {
			party.Undeclared = rounded(max(100-declared[party.ID], 0))
		} else if party.Share > 0 {
			o.Ultimate, o.UnknownShare = append(o.Ultimate, *party), o.UnknownShare-reached[party.ID]
		}
	}
	slices.SortStableFunc(o.Ultimate, func(a, b Party) int { return cmp.Compare(b.Share, a.Share) })
	o.UnknownShare, o.Cyclic = rounded(max(o.UnknownShare, 0)), o.hasCycle()
}

// hasCycle takes away the parties that hold nothing, for as long as there are any.
func (o *Owners) hasCycle() bool {
	holds, membersOf := make([]int, len(o.Parties)+1), map[int][]int{}
	for _, holding := range o.Holdings {
		holds[holding.Owner]++
		membersOf[holding.Owned] = append(membersOf[holding.Owned], holding.Owner)
	}
	if holds[1] > 0 {
		return true
	}
	taken := []int{1}
	for i := 0; i < len(taken); i++ {
		for _, owner := range membersOf[taken[i]] {
			if holds[owner]--; holds[owner] == 0 {
				taken = append(taken, owner)
			}
		}
	}
	return len(taken) < len(o.Parties)
}
