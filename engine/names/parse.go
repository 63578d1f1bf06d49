package names

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// word is a word of a name, or a phrase that the dictionary knows.
type word struct {
	text    string // folded and romanized
	meaning string // shared by synonyms; empty if the dictionary does not know the word
	class   class
	marks   marks

	// These follow from the text: see [spelled].
	length   uint8  // in letters, at most 255
	variants uint16 // an index into [people.variants]
	skeleton key
	sound    string
	census   census
}

// marks say how a word was written.
type marks uint16

const (
	bracketed  marks = 1 << iota
	afterComma       // somewhere after one, as the given names are in "PUTIN, Vladimir"

	dotted     // a dot follows, as after an abbreviation
	inCode     // a letter that touches a number, and so is no initial
	unvowelled // romanized from Arabic script, which leaves out short vowels
	syllabic   // romanized from Chinese or Korean, where one letter makes another name
	respelled  // from Wade-Giles to pinyin

	// Only parsing reads these.
	acronym  // written with dots, as S.A. is
	attached // at most dots and hyphens part it from the word before
	touching // nothing does

	positionMarks = bracketed | afterComma
	wordMarks     = dotted | inCode | unvowelled | syllabic | respelled
)

func (w *word) has(m marks) bool { return w.marks&m != 0 }

func (w *word) isDigits() bool { return w.class == numeral && w.text == w.meaning }

func (w *word) isInitial() bool { return len(w.text) == 1 && w.class == distinctive && !w.has(inCode) }

// spelled fills in what follows from a word's text.
func spelled(w word) word {
	w.sound, w.length = soundOf(w.text), uint8(min(utf8.RuneCountInString(w.text), 255))
	w.census, w.skeleton = censusOf(w.sound), skeletonKeyOf(w.sound)
	w.variants = knownPeople().variantsOf[variantName(w.text, w.sound)]
	return w
}

// name is one reading of a name, ready to compare.
type name struct {
	words   []word
	spelled string // every word, run together
	core    string // the same without legal forms and fillers

	parities [2]parity // of spelled and core

	needed  wordSet // the words that say who is meant
	anchors wordSet // the needed words but initials; failing those, all but legal forms
	isFirm  bool    // something in it shows that it is no person's name
}

// nameOf takes words that are [spelled].
func nameOf(words []word) name {
	n := name{words: words}
	var others wordSet
	for i := range words {
		w := &words[i]
		n.isFirm = n.isFirm || w.class.isCommon() || w.class == legalForm || w.isDigits()
		if w.class <= common {
			n.needed |= 1 << i
		}
		if w.class <= common && !w.isInitial() {
			n.anchors |= 1 << i
		} else if w.class != legalForm {
			others |= 1 << i
		}
	}
	n.anchors = cmp.Or(n.anchors, others)
	return n
}

// spell prepares a name for [bySpelling].
func (n *name) spell() {
	n.spelled, n.core = runTogether(n.words, every), runTogether(n.words, isCore)
	n.parities = [2]parity{parityOf(n.spelled), parityOf(n.core)}
}

func isCore(w *word) bool { return w.class < filler }

// prepared makes a name of the words that [rules.companyWords] or [personWords] gave, and changes them.
func prepared(words []word) name {
	for i, w := range words {
		words[i] = spelled(w)
	}
	n := nameOf(words)
	n.spell()
	return n
}

func foldName(text string) string {
	return strings.TrimSpace(Fold(symbols.Replace(text[:min(len(text), maxInputBytes)])))
}

// companyWords reads the words that [split] gave as a company's name.
func (r rules) companyWords(raw []word) []word {
	d := currentDictionary
	if r == runtime1 {
		d = runtime1Dictionary
	}
	words := d().classify(raw, d().corrected)
	if (&name{words: words}).isVague() {
		words = d().classify(raw, func(text string) string { return text }) // Leverage Ltd is no typo for Beverage Ltd
	}
	words = joinNumbers(joinLetters(words))
	if r != runtime1 {
		readCodes(words)
	}
	return words
}

// readCodes finds the M of "3M", which is no initial, and the ends of "ID.me" and "SA-ID", which are no legal forms.
func readCodes(words []word) {
	for i := 1; i < len(words); i++ {
		if w := &words[i]; len(w.text) == 1 && w.has(touching) && words[i-1].isDigits() {
			w.marks |= inCode
		}
	}
	if len(words) == 2 && words[1].has(attached) && len(words[0].text) <= 3 && len(words[1].text) <= 3 {
		for i := range words {
			if w := &words[i]; w.class == legalForm && len(w.text) == 2 {
				w.class, w.meaning = distinctive, ""
			}
		}
	}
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
func (d *dictionary) classify(raw []word, corrected func(string) string) []word {
	texts := make([]string, 0, 8)
	for i := range raw {
		texts = append(texts, corrected(raw[i].text))
	}
	tail := d.legalTail(texts)
	words := make([]word, 0, len(raw))
	for i := 0; i < len(raw); {
		s, span := d.forms.longest(texts[i:], func(s sense, span int) bool {
			inPlace := !s.onlyAtEnds || i == 0 && !s.onlyLast || i > 0 && raw[i].has(acronym)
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
func (d *dictionary) legalTail(texts []string) int {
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
			*last = word{text: last.text + w.text, marks: last.marks & positionMarks}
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
