package engine

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// Report sums up comparisons. Its size does not depend on their number.
type Report struct {
	Examined int `json:"examined"`
	Counts
	Decisions  Table            `json:"decisions" doc:"The decisions before and after. Each evaluation is in one cell."`
	Table      Table            `json:"table" doc:"The outcomes before and after, of all the algorithms below."`
	Algorithms []AlgorithmTable `json:"algorithms" doc:"Those that the change touches, in order of name."`
	TrustShift TrustShift       `json:"trust_shift"`
}

// AlgorithmTable is the outcomes of one algorithm.
type AlgorithmTable struct {
	Name  string `json:"name"`
	Table Table  `json:"table"`
}

// Add counts one comparison.
func (r *Report) Add(c *Comparison) {
	r.Examined++
	for place := 0; c.Kinds>>place != 0; place++ {
		*r.at(place) += int(c.Kinds >> place & 1)
	}
	r.Decisions.add(Cell{c.Decision, 1})
	for i := range c.Runs {
		r.addRuns(c.Runs[i].Algorithm, Cell{c.Runs[i].Transition, 1})
	}
	if c.After.Unrecorded == nil {
		r.TrustShift.add(c.Shift, false, ShiftCount{c.Shift, 1})
	}
}

// Merge adds all that another report has counted.
func (r *Report) Merge(other *Report) {
	r.Examined += other.Examined
	for place := range ChangeKinds {
		*r.at(place) += *other.at(place)
	}
	for _, cell := range other.Decisions {
		r.Decisions.add(cell)
	}
	for _, algorithm := range other.Algorithms {
		for _, cell := range algorithm.Table {
			r.addRuns(algorithm.Name, cell)
		}
	}
	r.TrustShift.add(other.TrustShift.Sum, other.TrustShift.Rounded, other.TrustShift.Distribution...)
}

func (r *Report) addRuns(algorithm string, cell Cell) {
	i, found := slices.BinarySearchFunc(r.Algorithms, algorithm,
		func(table AlgorithmTable, name string) int { return strings.Compare(table.Name, name) })
	if !found {
		r.Algorithms = slices.Insert(r.Algorithms, i, AlgorithmTable{Name: algorithm})
	}
	r.Algorithms[i].Table.add(cell)
	r.Table.add(cell)
}

// Table has the cells of a before-and-after table that are above zero, in the order of [Outcomes].
type Table []Cell

// Cell is how many evaluations or runs had one outcome, and would have another or the same.
type Cell struct {
	Transition
	Count int `json:"count"`
}

// Cell reads the table.
func (t Table) Cell(before, after Outcome) int {
	if i := t.find(Transition{before, after}); i >= 0 {
		return t[i].Count
	}
	return 0
}

// Befores gives the rows that are not empty.
func (t Table) Befores() []Outcome { return t.outcomes(func(cell Cell) Outcome { return cell.Before }) }

// Afters gives the columns that are not empty.
func (t Table) Afters() []Outcome { return t.outcomes(func(cell Cell) Outcome { return cell.After }) }

func (t Table) outcomes(of func(Cell) Outcome) []Outcome {
	return slices.DeleteFunc(slices.Clone(Outcomes), func(outcome Outcome) bool {
		return !slices.ContainsFunc(t, func(cell Cell) bool { return of(cell) == outcome })
	})
}

func (t Table) find(transition Transition) int {
	return slices.IndexFunc(t, func(cell Cell) bool { return cell.Transition == transition })
}

func (t *Table) add(cell Cell) {
	if i := t.find(cell.Transition); i >= 0 {
		(*t)[i].Count += cell.Count
		return
	}
	place := func(c Cell) int {
		return slices.Index(Outcomes, c.Before)*len(Outcomes) + slices.Index(Outcomes, c.After)
	}
	*t = append(*t, cell)
	slices.SortFunc(*t, func(a, b Cell) int { return place(a) - place(b) })
}

// TrustShift is how trust scores move. It leaves out the evaluations that need live data.
type TrustShift struct {
	Mean         float64      `json:"mean"`
	Sum          float64      `json:"sum"`
	Distribution []ShiftCount `json:"distribution"` // from the greatest fall to the greatest rise

	Rounded bool `json:"rounded" doc:"The distribution has over 64 amounts, and gives each to one significant digit."`
}

// ShiftCount is how many trust scores move by one amount.
type ShiftCount struct {
	Shift float64 `json:"shift"`
	Count int     `json:"count"`
}

// maxExactShifts bounds a distribution, since with points every evaluation may move by an amount of its own.
const maxExactShifts = 64

// add takes shifts with their exact sum. The outcome does not depend on the order in which shifts come.
func (t *TrustShift) add(sum float64, rounded bool, shifts ...ShiftCount) {
	for _, shifted := range shifts {
		t.count(shifted)
	}
	if !t.Rounded && (rounded || len(t.Distribution) > maxExactShifts) {
		exact := t.Distribution
		t.Distribution, t.Rounded = nil, true
		for _, shifted := range exact {
			t.count(shifted)
		}
	}
	total := 0
	for _, each := range t.Distribution {
		total += each.Count
	}
	t.Sum = sixDecimals(t.Sum + sum)
	t.Mean = sixDecimals(t.Sum / float64(max(total, 1)))
}

func (t *TrustShift) count(shifted ShiftCount) {
	if t.Rounded {
		shifted.Shift, _ = strconv.ParseFloat(strconv.FormatFloat(shifted.Shift, 'e', 0, 64), 64)
	}
	byShift := func(a, b ShiftCount) int { return cmp.Compare(a.Shift, b.Shift) }
	if i, found := slices.BinarySearchFunc(t.Distribution, shifted, byShift); found {
		t.Distribution[i].Count += shifted.Count
	} else {
		t.Distribution = slices.Insert(t.Distribution, i, shifted)
	}
}
