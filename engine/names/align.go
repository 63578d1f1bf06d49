package names

import (
	"cmp"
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
	return max(spellingLikeness(a, b), shortening(a, b), shortening(b, a))
}

// spellingLikeness forgives one typo in four letters, and more edits only in long words.
func spellingLikeness(a, b *word) int {
	length := int(max(a.length, b.length))
	if !a.letters.near(b.letters) || min(a.length, b.length) < 3 && a.sound != b.sound {
		return 0
	}
	if a.sound == b.sound {
		return max(leastLikeness, sameSound-120*max(0, 4-length))
	}
	if length < 4 || len(a.sound) > len(b.sound)+3 || len(b.sound) > len(a.sound)+3 {
		return 0
	}
	limit := min(fullEdit+max(0, length-4)*17, 230)
	distance := soundDistance([]rune(a.sound), []rune(b.sound), limit)
	if distance > fullEdit && oneSlipApart(a.text, b.text) {
		distance = fullEdit
	}
	if distance > limit {
		return 0
	}
	// Past the first edit, each costs more than the last.
	cost := max(distance, distance*(fullEdit+distance)/(2*fullEdit))
	return min(sameSound, whole-cost*whole/(fullEdit*length))
}

// shortening is the likeness of "J" to "John", and of "Constr." to "Constructora".
func shortening(short, long *word) int {
	switch {
	case short.class != distinctive || long.class > structure || !strings.HasPrefix(long.text, short.text):
		return 0
	case short.length == 1 && long.class == distinctive && len(short.text) == 1:
		return initial
	case short.dotted && short.length >= 3:
		return abbreviation
	default:
		return 0
	}
}

// joinLikeness finds how many of the parts, written as one word, are most like the other word.
func joinLikeness(parts []word, other *word) (span wordSet, likeness int) {
	length, letters := int(parts[0].length), parts[0].letters
	for n := 2; n <= min(maxJoined, len(parts)) && length < int(other.length); n++ {
		length, letters = length+int(parts[n-1].length), letters|parts[n-1].letters
		if length < int(other.length)-2 || length > int(other.length)+2 || !letters.near(other.letters) {
			continue
		}
		joined := joinWords(parts[:n])
		if joined.text == other.text {
			return 1<<n - 1, sameMeaning
		}
		if alike := spellingLikeness(&joined, other); alike > likeness {
			span, likeness = 1<<n-1, alike
		}
	}
	return span, likeness
}

func joinWords(parts []word) word {
	return spelled(word{text: runTogether(parts, func(*word) bool { return true })})
}

// spelled fills in what follows from a word's text.
func spelled(w word) word {
	w.sound, w.length = soundOf(w.text), uint8(min(utf8.RuneCountInString(w.text), 255))
	w.letters = lettersOf(w.sound)
	return w
}
