package engine

import (
	"cmp"
	"slices"
)

// Report sums up comparisons. Its size does not depend on their number.
type Report struct {
	Examined int `json:"examined"`
	Counts
	Table      []Cell     `json:"table"` // the cells above zero, in the order of [Outcomes]
	TrustShift TrustShift `json:"trust_shift"`
}

// Counts has one count for each [ChangeKind].
type Counts struct {
	Changed       int `json:"changed"`
	Flipped       int `json:"flipped"`
	NewlySelected int `json:"newly_selected"`
	Dropped       int `json:"dropped"`
	Reweighted    int `json:"reweighted"`
	Failed        int `json:"failed"`
	NeedsLiveData int `json:"needs_live_data"`
}

// Cell is one cell of the before-and-after table.
type Cell struct {
	Transition
	Count int `json:"count"`
}

// TrustShift is how trust scores move. It leaves out the evaluations that need live data.
type TrustShift struct {
	Mean         float64      `json:"mean"`
	Distribution []ShiftCount `json:"distribution"` // from the greatest fall to the greatest rise
}

// ShiftCount is how many trust scores move by one amount.
type ShiftCount struct {
	Shift float64 `json:"shift"`
	Count int     `json:"count"`
}

// Of gives the count of a kind.
func (c Counts) Of(kind ChangeKind) int { return *c.field(kind) }

func (c *Counts) field(kind ChangeKind) *int {
	fields := [...]*int{&c.Changed, &c.Flipped, &c.NewlySelected, &c.Dropped, &c.Reweighted, &c.Failed, &c.NeedsLiveData}
	return fields[slices.Index(ChangeKinds, kind)]
}

// Add counts one comparison.
func (r *Report) Add(c *Comparison) {
	r.Examined++
	for _, kind := range ChangeKinds {
		if c.Is(kind) {
			*r.field(kind)++
		}
	}
	r.addCell(Cell{c.Transition, 1})
	if c.After != NeedsLiveData {
		r.TrustShift.add(ShiftCount{c.Shift, 1})
	}
}

// Merge adds all that another report has counted.
func (r *Report) Merge(other *Report) {
	r.Examined += other.Examined
	for _, kind := range ChangeKinds {
		*r.field(kind) += other.Of(kind)
	}
	for _, cell := range other.Table {
		r.addCell(cell)
	}
	for _, shifted := range other.TrustShift.Distribution {
		r.TrustShift.add(shifted)
	}
}

// Cell reads the before-and-after table.
func (r *Report) Cell(before, after Outcome) int {
	if i, found := r.findCell(Transition{before, after}); found {
		return r.Table[i].Count
	}
	return 0
}

func (r *Report) findCell(transition Transition) (int, bool) {
	place := func(t Transition) int {
		return slices.Index(Outcomes, t.Before)*len(Outcomes) + slices.Index(Outcomes, t.After)
	}
	return slices.BinarySearchFunc(r.Table, place(transition),
		func(cell Cell, wanted int) int { return place(cell.Transition) - wanted })
}

func (r *Report) addCell(cell Cell) {
	if i, found := r.findCell(cell.Transition); found {
		r.Table[i].Count += cell.Count
	} else {
		r.Table = slices.Insert(r.Table, i, cell)
	}
}

func (t *TrustShift) add(shifted ShiftCount) {
	byShift := func(a, b ShiftCount) int { return cmp.Compare(a.Shift, b.Shift) }
	if i, found := slices.BinarySearchFunc(t.Distribution, shifted, byShift); found {
		t.Distribution[i].Count += shifted.Count
	} else {
		t.Distribution = slices.Insert(t.Distribution, i, shifted)
	}
	var sum, count float64
	for _, each := range t.Distribution {
		sum, count = sum+each.Shift*float64(each.Count), count+float64(each.Count)
	}
	t.Mean = sixDecimals(sum / count)
}
