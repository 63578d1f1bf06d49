package names

import (
	"cmp"
	_ "embed"
	"slices"
	"strings"
	"sync"
)

var (
	//go:embed legal_forms.txt
	legalFormsFile string
	//go:embed words.txt
	wordsFile string
)

// class is what a word does in a name, from the most telling to the least.
type class uint8

const (
	distinctive class = iota
	numeral
	place
	common    // a line of business
	structure // group, holding, international: a firm goes by its name with or without them
	particle  // de, van, al, Mr
	filler    // the, of, and
	legalForm
)

func (c class) isCommon() bool { return c == common || c == structure }

// sense is what the dictionary knows of a word or phrase.
type sense struct {
	class   class
	meaning string // the first of its synonyms

	// A short legal form is also a word or initials, so it counts only where such a form stands.
	onlyAtEnds, onlyLast bool
}

var sections = map[string]sense{
	"[names]": {class: distinctive}, "[numbers]": {class: numeral}, "[places]": {class: place}, "[common]": {class: common},
	"[structure]": {class: structure}, "[particles]": {class: particle}, "[fillers]": {class: filler},
	"[anywhere]":      {class: legalForm},
	"[first or last]": {class: legalForm, onlyAtEnds: true},
	"[last]":          {class: legalForm, onlyAtEnds: true, onlyLast: true},
}

// phrasebook finds the longest entry that starts at a word.
type phrasebook struct {
	separator string
	senses    map[string]sense
	prefixes  map[string]bool
}

type dictionary struct {
	forms phrasebook // without spaces, since S.A.R.L., S.à r.l. and SARL are one
	words phrasebook

	// spellings holds the long words of both books by their first and last letters, one of which a typo spares.
	spellings map[string][]word
	spelled   map[string]bool
}

const (
	shortestCorrected = 7
	endLetters        = 3
)

var known = sync.OnceValue(func() *dictionary {
	d := &dictionary{spellings: map[string][]word{}, spelled: map[string]bool{}}
	d.forms, d.words = d.read(legalFormsFile, ""), d.read(wordsFile, " ")
	return d
})

// read takes sections of groups. A line or a semicolon ends a group, and commas separate its synonyms.
func (d *dictionary) read(file, separator string) phrasebook {
	book := phrasebook{separator, map[string]sense{}, map[string]bool{}}
	var current sense
	for line := range strings.Lines(file) {
		line = strings.TrimSpace(line)
		if section, ok := sections[line]; ok {
			current = section
		} else if line != "" && line[0] != '#' {
			for group := range strings.SplitSeq(line, ";") {
				d.addGroup(book, group, current)
			}
		}
	}
	return book
}

func (d *dictionary) addGroup(book phrasebook, group string, s sense) {
	for synonym := range strings.SplitSeq(group, ",") {
		var texts []string
		for _, w := range split(Fold(symbols.Replace(synonym))) {
			texts = append(texts, w.text)
			d.addSpelling(w.text, s.class)
		}
		phrase := strings.Join(texts, book.separator)
		s.meaning = cmp.Or(s.meaning, book.senses[phrase].meaning, phrase)
		book.senses[phrase] = s
		for end := range len(phrase) {
			book.prefixes[phrase[:end+1]] = true
		}
	}
}

// addSpelling leaves out places and names: Georgina is no typo for Georgia.
func (d *dictionary) addSpelling(text string, c class) {
	if !d.spelled[text] && len(text) >= shortestCorrected && (c.isCommon() || c == legalForm) {
		for _, end := range ends(text) {
			d.spellings[end] = append(d.spellings[end], word{text: text, sound: soundOf(text)})
		}
	}
	d.spelled[text] = true
}

func ends(text string) [2]string { return [2]string{text[:endLetters], text[len(text)-endLetters:]} }

// corrected mends a typo in a long word of the dictionary, so that "Corporaton" is not taken for a distinctive word.
func (d *dictionary) corrected(text string) string {
	if len(text) < shortestCorrected-1 || d.spelled[text] || !isASCII(text) {
		return text
	}
	sound := soundOf(text)
	for _, end := range ends(text) {
		candidates := d.spellings[end]
		i := slices.IndexFunc(candidates, func(w word) bool {
			return oneSlipApart(text, w.text) || sound == w.sound || len(sound) >= 10 && oneSlipApart(sound, w.sound)
		})
		if i >= 0 {
			return candidates[i].text
		}
	}
	return text
}

// longest gives the longest entry at the start of texts that fits, and how many of them it spans, which may be none.
func (b phrasebook) longest(texts []string, fits func(s sense, span int) bool) (found sense, span int) {
	phrase := texts[0]
	for n := 1; b.prefixes[phrase]; n++ {
		if s, ok := b.senses[phrase]; ok && fits(s, n) {
			found, span = s, n
		}
		if n == len(texts) {
			break
		}
		phrase += b.separator + texts[n]
	}
	return found, span
}
