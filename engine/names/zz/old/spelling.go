package names

// bySpelling ignores where words begin and end, and so forgives one slip wherever it falls: in a space, a legal form
// or a short word. The less there is to the names, the more the slip costs.
func bySpelling(a, b *name) int {
	switch {
	case a.core == "" || b.core == "" || !a.spelledNearly(b):
		return 0
	case a.spelled == b.spelled:
		return sameMeaning
	case a.core == b.core:
		return sameMeaning * formFactor(a, b) / whole
	case disagree(a, b, place) || differInInitials(a, b):
		return 0
	}
	cost := slip
	if disagree(a, b, numeral) {
		cost = slipInNumber
	} else if formFactor(a, b) < whole && !oneSlipApart(a.spelled, b.spelled) {
		cost = slipAndForm
	}
	return min(sameSound, max(0, whole-cost/max(1, min(a.substance(), b.substance()))))
}

// These costs let a slip match in names of 5, 7 and 12 distinctive letters.
const (
	slip         = 70 * whole
	slipAndForm  = 100 * whole
	slipInNumber = 175 * whole
)

func (n *name) spelledNearly(other *name) bool {
	return oneSlipApart(n.spelled, other.spelled) || oneSlipApart(n.core, other.core)
}

// substance is the weight of a name's letters.
func (n *name) substance() (sum int) {
	for i := range n.words {
		sum += n.words[i].weight() * int(n.words[i].length)
	}
	return sum
}

// differInInitials reports whether all that is distinctive is a few letters, and they differ: ABC and ABD Holdings.
func differInInitials(a, b *name) bool {
	isDistinctive := func(w *word) bool { return w.class == distinctive }
	x, y := runTogether(a.words, isDistinctive), runTogether(b.words, isDistinctive)
	return x != y && x != "" && y != "" && max(len(x), len(y)) <= 3
}
