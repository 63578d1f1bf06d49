package names

import (
	"math/bits"
	"strings"
	"unicode/utf8"
)

// spellings merges the ways in which languages and romanizations write one sound. Capitals stand for sh, ch and zh.
var spellings = byFirstLetter(
	"shch", "S", "tsch", "C", "sch", "S", "tch", "C", "dzh", "i", "sh", "S", "ch", "C", "zh", "Z", "dj", "i",
	"kh", "h", "gh", "g", "ph", "f", "th", "t", "dh", "d", "ck", "k", "ts", "s", "tz", "s",
	"ce", "se", "ci", "si", "cy", "si", "c", "k", "q", "k", "x", "ks", "w", "v", "z", "s",
	"ou", "u", "oo", "u", "ee", "i", "ae", "a", "oe", "o", "ue", "u", "ye", "e", "y", "i", "j", "i",
)

type respelling struct{ from, to string }

func byFirstLetter(pairs ...string) (table [256][]respelling) {
	for i := 0; i < len(pairs); i += 2 {
		table[pairs[i][0]] = append(table[pairs[i][0]], respelling{pairs[i], pairs[i+1]})
	}
	return table
}

// soundOf spells a word so that Yevgeniy equals Evgenij, and Mueller equals Muller.
func soundOf(text string) string {
	sound := appendSound(make([]byte, 0, 32), text)
	if string(sound) == text {
		return text
	}
	return string(sound)
}

// appendSound takes the first of [spellings] that fits at each letter, and writes a doubled letter once.
func appendSound(sound []byte, text string) []byte {
	for text != "" {
		next := respelling{text[:1], text[:1]}
		for _, s := range spellings[text[0]] {
			if len(s.from) == 1 || len(text) > 1 && text[1] == s.from[1] && strings.HasPrefix(text, s.from) {
				next = s
				break
			}
		}
		for i := range len(next.to) {
			if letter := next.to[i]; len(sound) == 0 || letter != sound[len(sound)-1] || letter >= utf8.RuneSelf {
				sound = append(sound, letter)
			}
		}
		text = text[len(next.from):]
	}
	return sound
}

const vowel = 'a'

// families holds, for each letter of a sound, the first of the letters that are often written in its place.
var families = func() (table [utf8.RuneSelf]rune) {
	for r := range table {
		table[r] = rune(r)
	}
	for _, family := range []string{"aeiou", "kgh", "sSCZ", "td", "pb", "vf"} {
		for _, r := range family {
			table[r] = rune(family[0])
		}
	}
	return table
}()

func familyOf(r rune) rune {
	if r < utf8.RuneSelf {
		return families[r]
	}
	return r
}

// isFaint reports whether a letter comes and goes between spellings, as in Aleksandr, Alexander, Sara and Sarah.
func isFaint(r rune) bool { return r == 'h' || familyOf(r) == vowel }

// Costs of edits, in hundredths.
const (
	fullEdit  = 100
	faintEdit = 65

	// The consonants of a long word identify it, and Arabic and Persian write little else.
	longWordVowel = 35
	longWord      = 8

	shortWord = 5 // it takes one edit at most
)

func gapCost(r rune) int {
	if isFaint(r) {
		return faintEdit
	}
	return fullEdit
}

// soundDistance is the cost of the edits between two sounds, or some value above the limit.
func soundDistance(a, b []rune, vowelChange, limit int) int {
	var space [3 * 24]int
	width, cells := len(b)+1, space[:]
	if 3*width > len(cells) {
		cells = make([]int, 3*width)
	}
	older, above, row := cells[:width], cells[width:2*width], cells[2*width:3*width]
	for j, r := range b {
		row[j+1] = row[j] + gapCost(r)
	}
	for i, x := range a {
		older, above, row = above, row, older
		row[0] = above[0] + gapCost(x)
		least := row[0]
		for j, y := range b {
			cost := min(above[j]+changeCost(x, y, vowelChange), above[j+1]+gapCost(x), row[j]+gapCost(y))
			if i > 0 && j > 0 && x == b[j-1] && y == a[i-1] {
				cost = min(cost, older[j-1]+fullEdit)
			}
			row[j+1], least = cost, min(least, cost)
		}
		if least > limit {
			return least
		}
	}
	return row[len(b)]
}

func changeCost(x, y rune, vowelChange int) int {
	switch {
	case x == y:
		return 0
	case familyOf(x) != familyOf(y):
		return fullEdit
	case familyOf(x) == vowel:
		return vowelChange
	default:
		return faintEdit
	}
}

// oneSlipApart reports whether two texts are equal but for one letter added, changed, or swapped with the next.
func oneSlipApart(a, b string) bool {
	if len(a) > len(b)+utf8.UTFMax || len(b) > len(a)+utf8.UTFMax {
		return false
	}
	for a != "" || b != "" {
		x, i := utf8.DecodeRuneInString(a)
		y, j := utf8.DecodeRuneInString(b)
		if x != y {
			return a[i:] == b[j:] || a[i:] == b || a == b[j:] ||
				strings.HasPrefix(a[i:], b[:j]) && strings.HasPrefix(b[j:], a[:i]) && a[i+j:] == b[i+j:]
		}
		a, b = a[i:], b[j:]
	}
	return true
}

// census counts the firm letters of a sound by family, in four bits each. It rules out most pairs of words at a glance.
type census uint64

func censusOf(sound string) (c census) {
	for _, r := range sound {
		if !isFaint(r) {
			c += 1 << (familyOf(r) % 13 * 4)
		}
	}
	return c
}

// near reports whether the counts differ by no more than the full edits that words of this length may take.
func (c census) near(other census, length uint8) bool {
	differing := c ^ other
	differing |= differing >> 2
	differing |= differing >> 1
	families := bits.OnesCount64(uint64(differing) & 0x1111_1111_1111_1111)
	return families <= 2 || families <= 4 && length >= 11
}
