package names

import (
	"cmp"
	"math/bits"
	"slices"
	"strings"
)

// pairing says that some adjacent words of one name are some of the other's.
type pairing struct {
	a, b     wordSet
	likeness int
}

// wordSet has a bit for each position in a name.
type wordSet uint64

func (s wordSet) has(i int) bool { return s&(1<<i) != 0 }

func (s wordSet) first() int { return bits.TrailingZeros64(uint64(s)) }

func (s wordSet) lowest() wordSet { return s & -s }

func (s wordSet) highest() wordSet { return 1 << bits.Len64(uint64(s)) >> 1 }

func (s wordSet) count() int { return bits.OnesCount64(uint64(s)) }

// Likeness of words, out of [whole].
const (
	sameMeaning   = 990
	sameSound     = 960
	sameName      = 930 // a nickname, or another romanization
	translation   = 760 // John and Juan
	abbreviation  = 900
	initial       = 720
	leastLikeness = 720
	leastJoined   = 850

	maxJoined = 3
)

// align pairs the words of two names in any order, the most alike first, each word at most once.
func (r rules) align(a, b *name, space []pairing) []pairing {
	candidates := space
	for i := range a.words {
		for j := range b.words {
			if likeness := r.wordLikeness(&a.words[i], &b.words[j]); likeness >= leastLikeness {
				candidates = append(candidates, pairing{1 << i, 1 << j, likeness})
			}
			if span, likeness := r.joinLikeness(a.words[i:], &b.words[j]); likeness >= leastJoined {
				candidates = append(candidates, pairing{span << i, 1 << j, likeness})
			}
			if span, likeness := r.joinLikeness(b.words[j:], &a.words[i]); likeness >= leastJoined {
				candidates = append(candidates, pairing{1 << i, span << j, likeness})
			}
		}
	}
	slices.SortStableFunc(candidates, func(x, y pairing) int { return cmp.Compare(y.likeness, x.likeness) })
	var usedA, usedB wordSet
	chosen := candidates[:0]
	for _, p := range candidates {
		if p.a&usedA == 0 && p.b&usedB == 0 {
			chosen, usedA, usedB = append(chosen, p), usedA|p.a, usedB|p.b
		}
	}
	return chosen
}

// anchored reports whether an anchor of one name is paired with one of the other, by more than its first letter.
// A match needs that, since it is how the index finds a name.
func anchored(a, b *name, pairs []pairing) bool {
	return slices.ContainsFunc(pairs, func(p pairing) bool {
		return p.a&a.anchors != 0 && p.b&b.anchors != 0 && !p.byInitial(a, b)
	})
}

func (p pairing) byInitial(a, b *name) bool {
	return p.a.count() == 1 && p.b.count() == 1 && a.words[p.a.first()].isInitial() != b.words[p.b.first()].isInitial()
}

// wordLikeness may pair only words that [word.keys] bring together, or a word with its initial.
func (r rules) wordLikeness(a, b *word) int {
	switch {
	case r == forPeople && a.isInitial() && b.isInitial() && initialLikeness(a, b)+initialLikeness(b, a) > 0:
		return initial + 1 // no better than the name that it stands for, which may come first
	case a.text == b.text:
		return whole
	case a.meaning != "" && a.meaning == b.meaning:
		return sameMeaning
	case a.meaning != "" && b.meaning != "" && a.class != distinctive && b.class != distinctive:
		return 0 // Iran is not Iraq
	case a.isDigits() || b.isDigits():
		return 0
	case r == forEither && (a.isInitial() || b.isInitial()):
		return max(forCompanies.wordLikeness(a, b), forPeople.wordLikeness(a, b))
	case r == forPeople && a.isInitial():
		return initialLikeness(a, b)
	case r == forPeople && b.isInitial():
		return initialLikeness(b, a)
	}
	likeness := r.spellingLikeness(a, b)
	if r >= forPeople && likeness < sameName {
		likeness = max(likeness, variantLikeness(a, b), sameStartLikeness(a, b))
	}
	if a.text[0] != b.text[0] {
		return likeness
	}
	return max(likeness, shortening(a, b), shortening(b, a))
}

// spellingLikeness forgives one typo in four letters, and more edits only in long words.
func (r rules) spellingLikeness(a, b *word) int {
	if r != runtime1 && a.text > b.text {
		a, b = b, a // the index must get the same answer from either side
	}
	length := int(max(a.length, b.length))
	switch {
	case a.has(unvowelled) != b.has(unvowelled):
		return consonantLikeness(a, b)
	case a.has(syllabic) && b.has(syllabic):
		return 0
	case a.sound == b.sound && !hasVowel(a.sound):
		return 0 // NPK is not NPC: initials are not pronounced
	case a.sound == b.sound:
		return max(leastLikeness, sameSound-120*max(0, 4-len(a.sound)))
	case a.has(syllabic) || b.has(syllabic):
		return syllableLikeness(a, b)
	case !a.census.near(b.census, uint8(length)) || length < 4 || min(a.length, b.length) < 3:
		return 0
	case r != runtime1 && !akin(a, b):
		return 0
	}
	distance, ok := editCost(a, b, length)
	if !ok {
		if r >= forPeople && a.text[0] == b.text[0] && length > 4 && oneSlipApart(a.sound, b.sound) {
			return leastLikeness
		}
		return 0
	}
	// Past the first edit, each costs more than the last.
	cost := max(distance, distance*(fullEdit+distance)/(2*fullEdit))
	likeness := min(sameSound, whole-cost*whole/(fullEdit*length))
	switch r {
	case forPeople:
		return amendForPeople(a, b, distance, likeness)
	case forEither:
		return max(likeness, amendForPeople(a, b, distance, likeness))
	default:
		return likeness
	}
}

// editCost is the lesser of the costs by sound and by letter, if words of this length may differ by that much.
func editCost(a, b *word, length int) (cost int, ok bool) {
	// In a short word a full edit must be a real typo: Juan and Ivan are only one apart by sound.
	limit, vowelChange := faintEdit, faintEdit
	if length > shortWord {
		limit = min(fullEdit+(length-4)*15, 230)
	}
	if length >= longWord && a.census == b.census {
		vowelChange = longWordVowel
	}
	cost = limit + 1
	if len(a.sound) <= len(b.sound)+3 && len(b.sound) <= len(a.sound)+3 {
		cost = soundDistance(a.sound, b.sound, vowelChange, limit)
	}
	if cost > min(limit, fullEdit) && oneSlipApart(a.text, b.text) {
		return fullEdit, true
	}
	return cost, cost <= limit
}

// shortening is the likeness of "J" to "John", "Refin." to "Refinery", and "Transp" or "Prtnrs" to a common word.
func shortening(short, long *word) int {
	if short.class != distinctive || short.length >= long.length {
		return 0
	}
	isPrefix, isCommon := strings.HasPrefix(long.text, short.text), long.class.isCommon()
	switch {
	case short.isInitial() && long.class == distinctive:
		return initial
	case short.has(dotted) && short.length >= 3 && isPrefix,
		isCommon && short.length >= 4 && isPrefix,
		isCommon && short.isContraction() && isSubsequence(short.text, long.text):
		return abbreviation
	default:
		return 0
	}
}

func (w *word) isContraction() bool { return w.length >= 4 && !hasVowel(w.text[1:]) }

func hasVowel(text string) bool { return strings.ContainsAny(text, "aeiou") }

func isSubsequence(short, long string) bool {
	for i := 0; i < len(long) && short != ""; i++ {
		if long[i] == short[0] {
			short = short[1:]
		}
	}
	return short == ""
}

// joinLikeness finds how many of the parts, written as one word, are most like the other word.
func (r rules) joinLikeness(parts []word, other *word) (span wordSet, likeness int) {
	ends := joinEnds(parts, other)
	for n := 2; ends != 0 && n <= maxJoined; n++ {
		if !ends.has(n - 1) {
			continue
		}
		joined := joinWords(parts[:n])
		if joined.text == other.text {
			return 1<<n - 1, sameMeaning
		}
		if parts[0].class == legalForm || parts[n-1].class == legalForm ||
			r != runtime1 && joinKeyOf(joined.sound) != joinKeyOf(other.sound) {
			continue
		}
		if alike := r.spellingLikeness(&joined, other); alike > likeness {
			span, likeness = 1<<n-1, alike
		}
	}
	return span, likeness
}

// joinEnds gives the parts that end a run of about the length and letters of the other word.
func joinEnds(parts []word, other *word) (ends wordSet) {
	slack := 2
	if other.has(unvowelled) != parts[0].has(unvowelled) {
		slack = 4
	}
	length, letters := int(parts[0].length), parts[0].census
	for n := 2; n <= min(maxJoined, len(parts)) && length < int(other.length); n++ {
		length, letters = length+int(parts[n-1].length), letters+parts[n-1].census
		gap := length - int(other.length)
		if gap >= -slack && gap <= slack && letters.near(other.census, other.length) && shareAnEnd(parts[:n], other) {
			ends |= 1 << (n - 1)
		}
	}
	return ends
}

// shareAnEnd spares the cost of joining words that both begin and end unlike the other.
func shareAnEnd(parts []word, other *word) bool {
	alike := func(x, y byte) bool { return familyOf(rune(x)) == familyOf(rune(y)) }
	last := parts[len(parts)-1].sound
	return alike(parts[0].sound[0], other.sound[0]) || alike(last[len(last)-1], other.sound[len(other.sound)-1])
}

func joinWords(parts []word) word {
	return spelled(word{text: runTogether(parts, every), marks: parts[0].marks & (unvowelled | syllabic)})
}
