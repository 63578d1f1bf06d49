package names

import (
	"cmp"
	_ "embed"
	"iter"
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
	"[names]":         {class: distinctive},
	"[numbers]":       {class: numeral},
	"[places]":        {class: place},
	"[common]":        {class: common},
	"[structure]":     {class: structure},
	"[particles]":     {class: particle},
	"[fillers]":       {class: filler},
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

var (
	currentDictionary  = sync.OnceValue(func() *dictionary { return newDictionary(legalFormsFile, wordsFile) })
	runtime1Dictionary = sync.OnceValue(func() *dictionary {
		const additions = "\n# Since runtime 2"
		forms, _, _ := strings.Cut(legalFormsFile, additions)
		words, _, _ := strings.Cut(wordsFile, additions)
		return newDictionary(forms, words)
	})
)

func newDictionary(forms, words string) *dictionary {
	d := &dictionary{spellings: map[string][]word{}, spelled: map[string]bool{}}
	d.forms, d.words = d.read(forms, ""), d.read(words, " ")
	return d
}

// groupsIn gives each group of a file with the heading of its section. A line or a semicolon ends a group.
func groupsIn(file string) iter.Seq2[string, string] {
	return func(yield func(heading, group string) bool) {
		heading := ""
		for line := range strings.Lines(file) {
			switch line = strings.TrimSpace(line); {
			case line == "" || line[0] == '#':
			case line[0] == '[':
				heading = line
			default:
				for group := range strings.SplitSeq(line, ";") {
					if !yield(heading, group) {
						return
					}
				}
			}
		}
	}
}

// read takes groups in which commas separate synonyms.
func (d *dictionary) read(file, separator string) phrasebook {
	book := phrasebook{separator, map[string]sense{}, map[string]bool{}}
	for heading, group := range groupsIn(file) {
		d.addGroup(book, group, sections[heading])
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
