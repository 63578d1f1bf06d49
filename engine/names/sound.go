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

// letter is one of a sound's, with what every edit of it needs to know.
type letter struct {
	rune, family rune
	gap          int // the cost of adding or dropping it
}

func appendLetters(letters []letter, sound string) []letter {
	for _, r := range sound {
		letters = append(letters, letterOf(r))
	}
	return letters
}

func letterOf(r rune) letter { return letter{r, familyOf(r), gapCost(r)} }

func changeCost(x, y letter, vowelChange int) int {
	switch {
	case x.family != y.family:
		return fullEdit
	case x.rune == y.rune:
		return 0
	case x.family == vowel:
		return vowelChange
	default:
		return faintEdit
	}
}

// soundDistance is the cost of the edits between two sounds, or some value above the limit.
func soundDistance(first, second string, vowelChange, limit int) int {
	const usual = 16
	a, b := appendLetters(make([]letter, 0, usual), first), appendLetters(make([]letter, 0, usual), second)
	width, cells := len(b)+1, make([]int, 3*usual)
	if width > usual {
		cells = make([]int, 3*width)
	}
	older, above, row := cells[:width], cells[width:2*width], cells[2*width:3*width]
	for j, y := range b {
		row[j+1] = row[j] + y.gap
	}
	for i, x := range a {
		older, above, row = above, row, older
		left := above[0] + x.gap
		row[0] = left
		least := left
		for j, y := range b {
			left = min(above[j]+changeCost(x, y, vowelChange), above[j+1]+x.gap, left+y.gap)
			if i > 0 && j > 0 && x.rune == b[j-1].rune && y.rune == a[i-1].rune {
				left = min(left, older[j-1]+fullEdit)
			}
			row[j+1], least = left, min(least, left)
		}
		if least > limit {
			return least
		}
	}
	return row[len(b)]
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
