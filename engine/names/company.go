package names

import "slices"

// Factors by which a score shrinks.
const (
	formOnOneSide  = 990
	differentForms = 970
	conflict       = 800 // each name has a word that the other lacks
	vague          = 600
)

// weights say how much a word of each class tells about who is meant.
var weights = [...]int{
	distinctive: 100, numeral: 100, place: 60, common: 50, structure: 25, particle: 20, filler: 2, legalForm: 0,
}

func (w *word) weight() int { return weightOf(w.class, len(w.text) == 1) }

func weightOf(c class, isLetter bool) int {
	if c == distinctive && isLetter {
		return weights[common]
	}
	return weights[c]
}

// isVague reports whether a name is no more than legal forms and one common word.
func (n *name) isVague() bool {
	telling := 0
	for i := range n.words {
		switch n.words[i].class {
		case distinctive, numeral, place:
			return false
		case common, structure, particle:
			telling++
		default:
		}
	}
	return telling < 2
}

// side is how the words of one name fared.
type side struct {
	paired, credit int // the weight of the paired words, and that times their likeness
	unpaired       int
	fullWords      int // paired words that could be a person's name
	distinctive    bool
	lacksPartner   bool // a word that matters is unpaired
}

func (n *name) weigh(pairs []pairing, own func(pairing) wordSet) (s side) {
	for i := range n.words {
		w := &n.words[i]
		at := slices.IndexFunc(pairs, func(p pairing) bool { return own(p).has(i) })
		if at < 0 {
			s.lacksPartner = s.lacksPartner || w.class <= common
			if w.has(bracketed) {
				s.unpaired += w.weight() / 2
			} else {
				s.unpaired += w.weight()
			}
			continue
		}
		s.paired += w.weight()
		s.credit += w.weight() * pairs[at].likeness
		s.distinctive = s.distinctive || w.class <= numeral && w.length > 2
		if w.class <= place && w.length > 1 {
			s.fullWords++
		}
	}
	return s
}

// byWords is the share of the two names' weight that is paired.
func (r rules) byWords(a, b *name) int {
	var space [16]pairing
	pairs := r.align(a, b, space[:0])
	x := a.weigh(pairs, func(p pairing) wordSet { return p.a })
	y := b.weigh(pairs, func(p pairing) wordSet { return p.b })
	if x.paired == 0 || y.paired == 0 {
		return 0
	}
	paired, credit, unpaired := x.paired+y.paired, x.credit+y.credit, x.unpaired+y.unpaired
	if max(x.paired, y.paired) <= weights[distinctive] {
		credit -= (paired*whole - credit) * 2 / 3 // a lone word has no other to bear it out
	}
	switch {
	case x.lacksPartner && y.lacksPartner, r != runtime1 && !anchored(a, b, pairs):
		return credit / (paired + unpaired) * conflict / whole
	case !a.isFirm && !b.isFirm && min(x.fullWords, y.fullWords) >= 2:
		unpaired = unpaired * 3 / 10 // people drop middle names and second surnames
	case !x.distinctive && !y.distinctive:
		unpaired *= 2 // common words tell firms apart only when all of them agree
	}
	return credit / (paired + unpaired) * formFactor(a, b) / whole
}

func formFactor(a, b *name) int {
	isForm := func(w word) bool { return w.class == legalForm }
	inA, inB := slices.ContainsFunc(a.words, isForm), slices.ContainsFunc(b.words, isForm)
	switch {
	case inA != inB:
		return formOnOneSide
	case disagree(a, b, legalForm):
		return differentForms
	default:
		return whole
	}
}

// within reports whether the other name has all that this one has of a class.
func (n *name) within(other *name, c class) bool {
	return !slices.ContainsFunc(n.words, func(w word) bool {
		return w.class == c && !slices.ContainsFunc(other.words, func(o word) bool { return o.meaning == w.meaning })
	})
}

// disagree reports whether each name has a word of the class that the other lacks.
func disagree(a, b *name, c class) bool { return !a.within(b, c) && !b.within(a, c) }
