package names

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// word is a word of a name, or a phrase that the dictionary knows.
type word struct {
	text    string // folded and romanized
	sound   string
	meaning string // shared by synonyms; empty if the dictionary does not know the word
	census  census
	length  uint8 // in letters, at most 255
	class   class

	bracketed bool
	dotted    bool // a dot follows, as after an abbreviation
	acronym   bool // written with dots, as S.A. is
}

func (w *word) isDigits() bool { return w.class == numeral && w.text == w.meaning }

// name is a name made ready to compare.
type name struct {
	folded  string
	words   []word
	spelled string // every word, run together
	core    string // the same without legal forms and fillers

	isFirm bool // something in it shows that it is no person's name
}

func parse(text string) name {
	text = text[:min(len(text), maxInputBytes)]
	n := name{folded: strings.TrimSpace(Fold(symbols.Replace(text)))}
	raw := split(n.folded)
	n.spelled = runTogether(raw, func(w *word) bool { return w.text != "and" })
	n.words = classify(raw, known().corrected)
	if n.isVague() {
		n.words = classify(raw, func(text string) string { return text }) // Leverage Ltd is no typo for Beverage Ltd
	}
	n.words = joinNumbers(joinLetters(n.words))
	n.core = runTogether(n.words, func(w *word) bool { return w.class < filler })
	for i, w := range n.words {
		n.words[i] = spelled(w)
		n.isFirm = n.isFirm || w.class.isCommon() || w.class == legalForm || w.isDigits()
	}
	return n
}

func runTogether(words []word, keep func(*word) bool) string {
	text := make([]byte, 0, 64)
	for i := range words {
		if keep(&words[i]) {
			text = append(text, words[i].text...)
		}
	}
	return string(text)
}

func every(*word) bool { return true }

// classify looks the words up, and makes one word of each phrase that it finds.
func classify(raw []word, corrected func(string) string) []word {
	d := known()
	texts := make([]string, len(raw))
	for i, w := range raw {
		texts[i] = corrected(w.text)
	}
	tail := legalTail(texts)
	words := make([]word, 0, len(raw))
	for i := 0; i < len(raw); {
		s, span := d.forms.longest(texts[i:], func(s sense, span int) bool {
			inPlace := !s.onlyAtEnds || i == 0 && !s.onlyLast || i > 0 && raw[i].acronym
			return i >= tail || inPlace && !cutsInitials(texts, i) && !cutsInitials(texts, i+span)
		})
		if phrase, length := d.words.longest(texts[i:], func(sense, int) bool { return true }); length > span {
			s, span = phrase, length
		}
		w := raw[i]
		if span > 0 {
			w.text, w.class, w.meaning = runTogether(raw[i:i+span], every), s.class, s.meaning
		} else if singular := d.words.senses[strings.TrimSuffix(texts[i], "s")]; singular.class.isCommon() {
			w.class, w.meaning = singular.class, singular.meaning
		}
		words, i = append(words, w), i+max(span, 1)
	}
	return words
}

// legalTail finds where the legal forms that end a name begin, as in "Acme | S.A. de C.V.". It spares the first word.
func legalTail(texts []string) int {
	d := known()
	var reachesEnd [maxWords + 2]bool
	reachesEnd[len(texts)] = true
	tail := len(texts)
	for i := len(texts) - 1; i > 0; i-- {
		_, span := d.forms.longest(texts[i:], func(_ sense, span int) bool { return reachesEnd[i+span] })
		if span > 0 && !cutsInitials(texts, i) {
			tail = i
		}
		between := d.words.senses[texts[i]].class
		reachesEnd[i] = span > 0 || reachesEnd[i+1] && (between == filler || between == particle)
	}
	return tail
}

// cutsInitials reports whether a cut before texts[i] falls inside a run such as "U S A".
func cutsInitials(texts []string, i int) bool {
	return i > 0 && i < len(texts) && len(texts[i-1]) == 1 && len(texts[i]) == 1
}

// joinLetters makes one word of "A B C", and of a run of Chinese characters.
func joinLetters(words []word) []word {
	joined, inRun := words[:0], false
	for _, w := range words {
		isLetter := utf8.RuneCountInString(w.text) == 1 && w.class != legalForm && w.class != numeral
		if isLetter && inRun {
			last := &joined[len(joined)-1]
			*last = word{text: last.text + w.text, bracketed: last.bracketed}
		} else {
			joined = append(joined, w)
		}
		inRun = isLetter
	}
	return joined
}

var ordinalEndings = []string{"st", "nd", "rd", "th"}

// joinNumbers makes one word of "44th", "forty-four" and "two hundred".
func joinNumbers(words []word) []word {
	joined := words[:0]
	for _, w := range words {
		if len(joined) > 0 && joined[len(joined)-1].class == numeral {
			last := &joined[len(joined)-1]
			if meaning, ok := compound(last, &w); ok {
				last.text, last.meaning = last.text+w.text, meaning
				continue
			}
		}
		joined = append(joined, w)
	}
	return joined
}

func compound(first, second *word) (meaning string, ok bool) {
	if first.isDigits() {
		return first.meaning, slices.Contains(ordinalEndings, second.text)
	}
	if second.class != numeral || second.isDigits() {
		return "", false
	}
	a, _ := strconv.Atoi(first.meaning)
	b, _ := strconv.Atoi(second.meaning)
	if b >= 100 {
		return strconv.Itoa(a * b), a < 100
	}
	return strconv.Itoa(a + b), a >= 20 && a%10 == 0 && b < 10 || a >= 100 && a%100 == 0
}
