package names

import (
	"cmp"
	"math/bits"
	"slices"
	"strings"
	"unicode/utf8"
)

// pairing says that some adjacent words of one name are some of the other's.
type pairing struct {
	a, b     wordSet
	likeness int
}

// wordSet has a bit for each position in a name.
type wordSet uint64

func (s wordSet) has(i int) bool { return s&(1<<i) != 0 }

func (s wordSet) count() int { return bits.OnesCount64(uint64(s)) }

// Likeness of words, out of [whole].
const (
	sameMeaning   = 990
	sameSound     = 960
	abbreviation  = 900
	initial       = 720
	leastLikeness = 720
	leastJoined   = 850

	maxJoined = 3
)

// align pairs the words of two names in any order, the most alike first, each word at most once.
func align(a, b *name, space []pairing) []pairing {
	candidates := space
	for i := range a.words {
		for j := range b.words {
			if likeness := wordLikeness(&a.words[i], &b.words[j]); likeness >= leastLikeness {
				candidates = append(candidates, pairing{1 << i, 1 << j, likeness})
			}
			if span, likeness := joinLikeness(a.words[i:], &b.words[j]); likeness >= leastJoined {
				candidates = append(candidates, pairing{span << i, 1 << j, likeness})
			}
			if span, likeness := joinLikeness(b.words[j:], &a.words[i]); likeness >= leastJoined {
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

func wordLikeness(a, b *word) int {
	switch {
	case a.text == b.text:
		return whole
	case a.meaning != "" && a.meaning == b.meaning:
		return sameMeaning
	case a.meaning != "" && b.meaning != "" && a.class != distinctive && b.class != distinctive:
		return 0 // Iran is not Iraq
	case a.isDigits() || b.isDigits():
		return 0
	}
	if a.text[0] != b.text[0] {
		return spellingLikeness(a, b)
	}
	return max(spellingLikeness(a, b), shortening(a, b), shortening(b, a))
}

// spellingLikeness forgives one typo in four letters, and more edits only in long words.
func spellingLikeness(a, b *word) int {
	length := int(max(a.length, b.length))
	switch {
	case a.sound == b.sound && !hasVowel(a.sound):
		return 0 // NPK is not NPC: initials are not pronounced
	case a.sound == b.sound:
		return max(leastLikeness, sameSound-120*max(0, 4-len(a.sound)))
	case !a.census.near(b.census, uint8(length)) || length < 4 || min(a.length, b.length) < 3:
		return 0
	}
	distance, ok := editCost(a, b, length)
	if !ok {
		return 0
	}
	// Past the first edit, each costs more than the last.
	cost := max(distance, distance*(fullEdit+distance)/(2*fullEdit))
	return min(sameSound, whole-cost*whole/(fullEdit*length))
}

// editCost is the lesser of the costs by sound and by letter, if words of this length may differ by that much.
func editCost(a, b *word, length int) (cost int, ok bool) {
	// In a short word a full edit must be a real typo: Juan and Ivan are only one apart by sound.
	limit, vowelChange := faintEdit, faintEdit
	if length > 5 {
		limit = min(fullEdit+(length-4)*15, 230)
	}
	if length >= longWord && a.census == b.census {
		vowelChange = longWordVowel
	}
	cost = limit + 1
	if len(a.sound) <= len(b.sound)+3 && len(b.sound) <= len(a.sound)+3 {
		cost = soundDistance([]rune(a.sound), []rune(b.sound), vowelChange, limit)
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
	case len(short.text) == 1 && long.class == distinctive:
		return initial
	case short.dotted && short.length >= 3 && isPrefix,
		isCommon && short.length >= 4 && (isPrefix || !hasVowel(short.text[1:]) && isSubsequence(short.text, long.text)):
		return abbreviation
	default:
		return 0
	}
}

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
func joinLikeness(parts []word, other *word) (span wordSet, likeness int) {
	length, letters := int(parts[0].length), parts[0].census
	for n := 2; n <= min(maxJoined, len(parts)) && length < int(other.length); n++ {
		length, letters = length+int(parts[n-1].length), letters+parts[n-1].census
		if length < int(other.length)-2 || length > int(other.length)+2 || !letters.near(other.census, other.length) || !shareAnEnd(parts[:n], other) {
			continue
		}
		joined := joinWords(parts[:n])
		if joined.text == other.text {
			return 1<<n - 1, sameMeaning
		}
		if alike := spellingLikeness(&joined, other); alike > likeness && parts[0].class != legalForm && parts[n-1].class != legalForm {
			span, likeness = 1<<n-1, alike
		}
	}
	return span, likeness
}

// shareAnEnd spares the cost of joining words that both begin and end unlike the other.
func shareAnEnd(parts []word, other *word) bool {
	alike := func(x, y byte) bool { return familyOf(rune(x)) == familyOf(rune(y)) }
	last := parts[len(parts)-1].sound
	return alike(parts[0].sound[0], other.sound[0]) || alike(last[len(last)-1], other.sound[len(other.sound)-1])
}

func joinWords(parts []word) word {
	return spelled(word{text: runTogether(parts, every)})
}

// spelled fills in what follows from a word's text.
func spelled(w word) word {
	w.sound, w.length = soundOf(w.text), uint8(min(utf8.RuneCountInString(w.text), 255))
	w.census = censusOf(w.sound)
	return w
}
