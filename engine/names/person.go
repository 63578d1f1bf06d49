package names

import (
	"slices"
	"strings"
)

// What a pair of people's names loses, out of [whole].
const (
	initialCost    = 40 // for each name given by its initial
	droppedCost    = 25 // for each name that only one side has, up to maxDropped of them
	maxDropped     = 2
	firstDropped   = 85  // more, if that is the first given name
	surnameDropped = 110 // or the first surname
	lastDropped    = 30  // or the last word of a name without a comma
	unpairedCost   = 15  // if any word is unpaired, even a title or a particle

	loneLetters = 10 // a lone word that is shorter has too little to bear out a difference

	// Two names of fewer letters are too common to stand for someone whose first name or surname they leave out.
	tellingLetters = 12
)

func comparePeople(a, b *name) verdict {
	best := verdict{score: asPeople(a, b), rules: forPeople}
	// Words forgive their own typos. The whole spelling is for a slip that moves a space.
	if len(a.words) != len(b.words) && !initialsDiffer(a, b) {
		best = best.orBetter(verdict{bySpelling(a, b), forPeople, true})
	}
	best.score = unlessVague(a, b, best.score)
	return best
}

// personSide is how the words of one person's name fared.
type personSide struct {
	*name
	paired    wordSet
	shortened wordSet // paired with an initial
}

func (s *personSide) dropped() wordSet { return s.needed &^ s.paired }

// asPeople matches two names if all of one is in the other, and that is two names at least, or all of both.
func asPeople(a, b *name) int {
	var space [16]pairing
	pairs := forPeople.align(a, b, space[:0])
	x, y := personSide{name: a}, personSide{name: b}
	var full, initials, sameInitials, unlikeness, letters int
	for _, p := range pairs {
		x.paired, y.paired = x.paired|p.a, y.paired|p.b
		switch inA, inB := p.a&a.needed != 0, p.b&b.needed != 0; {
		case p.byInitial(a, b):
			if inA && inB {
				initials++
				x.shortened, y.shortened = x.shortened|p.a&a.anchors, y.shortened|p.b&b.anchors
			}
		case p.a.count() == 1 && a.words[p.a.first()].isInitial():
			sameInitials++
		case inA || inB:
			full, unlikeness = full+1, unlikeness+whole-p.likeness
			letters = int(max(a.words[p.a.first()].length, b.words[p.b.first()].length))
		}
	}
	if full == 0 {
		return 0
	}
	if x.dropped() != 0 {
		x, y = y, x
	}
	score := whole - unlikeness/(full+sameInitials) - initials*initialCost
	if initials += sameInitials; full == 1 && letters < loneLetters {
		score -= unlikeness * 2 / 3
	}
	if x.paired.count() < len(x.words) || y.paired.count() < len(y.words) {
		score -= unpairedCost
	}
	dropped := x.dropped().count() + y.dropped().count()
	if x.dropped() != 0 || dropped > 0 && (full+initials < 2 || !mayDrop(&y, &x)) ||
		!anchored(a, b, pairs) || generationsDiffer(a, b, pairs) {
		found := 2 * (full + initials)
		return max(0, score) * found / (found + dropped) * conflict / whole
	}
	if dropped > 0 {
		score -= y.costOfDropping() + unlikeness/full/4
	}
	return max(0, score)
}

// parts divides the needed words at the comma. The surnames are empty if the name does not say which they are.
func (n *name) parts() (surnames, given wordSet) {
	for i := range n.words {
		if n.words[i].has(afterComma) {
			given |= 1 << i & n.needed
		}
	}
	if given == 0 {
		return 0, n.needed
	}
	return n.needed &^ given, given
}

// mayDrop reports whether what is left of the longer name can still stand for it.
func mayDrop(longer, shorter *personSide) bool {
	// Chinese and Korean names have no middle names.
	if slices.ContainsFunc(longer.words, isSyllabic) || slices.ContainsFunc(shorter.words, isSyllabic) {
		return false
	}
	dropped, letters := longer.dropped(), 0
	for i := range longer.words {
		switch w := &longer.words[i]; {
		case dropped.has(i) && (w.class == common || w.class == numeral):
			return false
		case longer.paired.has(i):
			letters += int(w.length)
		}
	}
	if longer.costOfFirst() > 0 && letters < tellingLetters && shorter.needed.count() <= 2 {
		return false
	}
	if surnames, _ := longer.parts(); surnames != 0 && surnames&longer.paired&^longer.shortened == 0 {
		return false // Jose Antonio is not CORDERO, Jose Antonio
	}
	surnames, given := shorter.parts()
	if surnames != 0 {
		return surnames&^shorter.shortened != 0
	}
	// John Fitzgerald is not John F. Kennedy.
	return given.highest()&shorter.shortened == 0 || longer.needed.highest()&dropped&longer.anchors == 0
}

func isSyllabic(w word) bool { return w.has(syllabic) }

// costOfFirst is that of leaving out the first given name or the first surname. A paired title may stand for the first.
func (s *personSide) costOfFirst() int {
	surnames, given := s.parts()
	switch beforeGiven := given.lowest() >> 1 &^ surnames; {
	case s.dropped()&surnames.lowest() != 0:
		return surnameDropped
	case s.dropped()&given.lowest() != 0 && s.paired&beforeGiven == 0:
		return firstDropped
	default:
		return 0
	}
}

func (s *personSide) costOfDropping() int {
	cost := droppedCost*min(s.dropped().count(), maxDropped) + s.costOfFirst()
	if surnames, given := s.parts(); surnames == 0 && s.dropped()&given.highest() != 0 {
		cost += lastDropped
	}
	return cost
}

// generationsDiffer tells Nasser bin Khalid from Khalid bin Nasser, and from Khalid.
func generationsDiffer(a, b *name, pairs []pairing) bool {
	ownA, fathersA := a.lineage()
	ownB, fathersB := b.lineage()
	var ofOwnA, ofOwnB wordSet // the partners
	for _, p := range pairs {
		if p.a&ownA != 0 {
			ofOwnA = p.b
		}
		if p.b&ownB != 0 {
			ofOwnB = p.a
		}
	}
	aIsFather, bIsFather := ofOwnA != 0 && ofOwnA&^fathersB == 0, ofOwnB != 0 && ofOwnB&^fathersA == 0
	return aIsFather && (bIsFather || ofOwnB == 0 && ownB != 0) || bIsFather && ofOwnA == 0 && ownA != 0
}

// lineage gives the first given name, and the names that follow bin, ben, ibn or bint.
func (n *name) lineage() (own, fathers wordSet) {
	for i := 1; i < len(n.words); i++ {
		if n.words[i-1].meaning == "bin" {
			fathers |= 1 << i
		}
	}
	_, given := n.parts()
	return given.lowest() &^ fathers, fathers
}

// amendForPeople amends the likeness of two words that are some edits apart. People's names are short and close
// together, so more of their differences count, and some are forgiven only if all else agrees.
func amendForPeople(a, b *word, cost, likeness int) int {
	const otherStart = 80 // writers seldom mistake how a name begins
	length, isTypo := max(a.length, b.length), oneSlipApart(a.text, b.text)
	switch {
	case cost > fullEdit && min(a.length, b.length) < 5, cost >= fullEdit && a.has(unvowelled) && length < 5:
		return 0 // Bosh is not Habbosh
	case cost == fullEdit && len(a.sound) == len(b.sound) && length < 10 && !isTypo:
		return leastLikeness // another consonant, on top of another spelling
	case differInGender(a.text, b.text):
		return leastLikeness
	case familyOf(rune(a.sound[0])) == familyOf(rune(b.sound[0])):
		return likeness
	case isTypo:
		return max(leastLikeness, likeness-otherStart)
	case min(len(a.sound), len(b.sound)) > 3:
		return likeness - otherStart
	default:
		return 0
	}
}

// differInGender knows Maria from Mario. Lukashenka is Lukashenko.
func differInGender(a, b string) bool {
	stem, feminine := strings.CutSuffix(min(a, b), "a")
	return feminine && !strings.HasSuffix(stem, "k") && max(a, b) == stem+"o"
}

// startLetters is how many letters two words must begin with alike to pair by [sameStartLikeness].
const startLetters = 3

// sameStartLikeness forgives two edits after the start of a word. That is enough only if all else agrees.
func sameStartLikeness(a, b *word) int {
	if a.mayDifferLate() && b.mayDifferLate() && max(a.length, b.length) > 4 &&
		a.text[:startLetters] == b.text[:startLetters] && withinEdits(a.text, b.text, 2) {
		return leastLikeness
	}
	return 0
}

// mayDifferLate leaves out known given names: Maria is no misspelt Mark.
func (w *word) mayDifferLate() bool {
	return w.length > startLetters && int(w.length) == len(w.text) && !w.has(unvowelled|syllabic) && w.variants == 0
}

func withinEdits(a, b string, edits int) bool {
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	if a == "" || b == "" {
		return len(a)+len(b) <= edits
	}
	return edits > 0 &&
		(withinEdits(a[1:], b[1:], edits-1) || withinEdits(a[1:], b, edits-1) || withinEdits(a, b[1:], edits-1))
}

// initialsOf gives the letters that may stand for a word: Евгений is E. or Y.
func initialsOf(text string, m marks) [2]byte {
	others := otherInitials
	if m&respelled != 0 {
		others = wadeGilesInitials
	}
	for _, s := range others {
		if strings.HasPrefix(text, s.from) {
			return [2]byte{text[0], s.to[0]}
		}
	}
	return [2]byte{text[0], text[0]}
}

var (
	otherInitials     = []respelling{{"ye", "e"}, {"w", "v"}, {"iu", "y"}, {"ia", "y"}, {"kh", "h"}}
	wadeGilesInitials = []respelling{{"x", "h"}, {"z", "t"}, {"j", "c"}}
)

func initialLikeness(letter, w *word) int {
	switch initials := initialsOf(w.text, w.marks); {
	case letter.text[0] != initials[0] && letter.text[0] != initials[1]:
		return 0
	case w.class > common:
		return initial
	case w.has(afterComma):
		return initial + 2 // given names are shortened before surnames, and those before particles
	default:
		return initial + 1
	}
}

// initialsDiffer reports whether each name has an initial that the other lacks, which is then no typo.
func initialsDiffer(a, b *name) bool {
	hasOwn := func(n, other *name) bool {
		return slices.ContainsFunc(n.words, func(w word) bool {
			return w.isInitial() && !slices.ContainsFunc(other.words, func(o word) bool { return o.text == w.text })
		})
	}
	return hasOwn(a, b) && hasOwn(b, a)
}

// mayBePeople reports whether two names of unknown kind are worth comparing as people's.
// A word that may be a company's, as Banks or Sá may, takes some sign of a person to outweigh it.
func mayBePeople(a, b *readings) bool {
	return a.person.mayBePerson() && b.person.mayBePerson() &&
		(!a.company.isFirm && !b.company.isFirm || a.company.suggestsPerson() || b.company.suggestsPerson())
}

func (n *name) mayBePerson() bool {
	return !n.isFirm && n.needed != 0 && !slices.ContainsFunc(n.words, func(w word) bool { return w.class == numeral })
}

func (n *name) suggestsPerson() bool {
	return slices.ContainsFunc(n.words, func(w word) bool {
		return w.class == distinctive && (w.has(afterComma) || w.variants != 0 && w.length > 2) ||
			knownPeople().roles[w.text] == title
	})
}

// isPlain reports whether a company's name has no word that the rules for companies know better.
func (n *name) isPlain() bool {
	return !slices.ContainsFunc(n.words, func(w word) bool {
		return w.class != distinctive && w.class != particle && w.class != filler
	})
}
