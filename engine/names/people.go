package names

import (
	_ "embed"
	"regexp"
	"slices"
	"strings"
	"sync"
)

//go:embed people.txt
var peopleFile string

// role is what people.txt says of a word.
type role uint8

const (
	title       role = iota + 1 // or a particle: it may be left out
	titleOrName                 // a name where there would be too few without it
	surname                     // a name, whatever it means to a company
)

// people is people.txt, read.
type people struct {
	roles map[string]role

	// A name may be in several groups: Alex is Alexander and Alexandra, who are not each other.
	variantsOf map[string]uint16
	variants   [][]uint16 // the groups of each [variantName]; the first, for all other words, is empty

	lastVariant uint16 // later groups are translations
}

var knownPeople = sync.OnceValue(func() *people {
	p := &people{roles: map[string]role{}, variantsOf: map[string]uint16{}, variants: make([][]uint16, 1)}
	roles := map[string]role{"[titles]": title, "[titles or names]": titleOrName, "[surnames]": surname}
	var number uint16
	for heading, group := range groupsIn(peopleFile) {
		if number++; heading == "[variants]" {
			p.lastVariant = number
		}
		for text := range strings.FieldsSeq(group) {
			if role, ok := roles[heading]; ok {
				p.roles[text] = role
				continue
			}
			name := variantName(text, soundOf(text))
			if p.variantsOf[name] == 0 {
				p.variantsOf[name], p.variants = uint16(len(p.variants)), append(p.variants, nil)
			}
			p.variants[p.variantsOf[name]] = append(p.variants[p.variantsOf[name]], number)
		}
	}
	return p
})

// variantName is that under which a word is in its groups: its sound, unless it is too short to be told by that.
func variantName(text, sound string) string {
	if len(text) < 5 {
		return text
	}
	return sound
}

// variantLikeness is that of two forms of one name, or else 0.
func variantLikeness(a, b *word) int {
	if a.variants == 0 || b.variants == 0 {
		return 0
	}
	p := knownPeople()
	ofA, ofB := p.variants[a.variants], p.variants[b.variants]
	i := slices.IndexFunc(ofA, func(group uint16) bool { return slices.Contains(ofB, group) })
	switch {
	case i < 0:
		return 0
	case ofA[i] > p.lastVariant:
		return translation
	default:
		return sameName
	}
}

// surelyCompany reports whether a name is read as a company's even where it is compared with a person's.
func surelyCompany(words []word) bool {
	business := 0
	for i := range words {
		switch w := &words[i]; {
		case w.class != legalForm && !w.class.isCommon() || knownPeople().roles[w.text] != 0:
		case w.class != legalForm:
			business++
		case len(w.text) > 3,
			len(w.text) == 3 && !w.has(acronym) && !currentDictionary().forms.senses[w.text].onlyAtEnds:
			return true
		}
	}
	return business >= 2
}

// personWords reads the words that [split] gave as a person's name.
func personWords(raw []word) []word {
	words, letters := make([]word, 0, len(raw)+1), 0
	add := func(w word) {
		if letters += len(w.text); w.text != "" && len(words) < maxWords-1 && letters <= 3*maxLetters {
			words = append(words, classed(w))
		}
	}
	wadeGiles, persian := isWadeGiles(raw), slices.ContainsFunc(raw, isPersian)
	for i := 0; i < len(raw); {
		w := raw[i]
		switch {
		case isHan(w.text):
			i += addChinese(raw[i:], add)
			continue
		case !isASCII(w.text):
			if persian {
				w.text = persianReadings.Replace(w.text)
			}
			addRomanized(w, add)
		case wadeGiles:
			if text := pinyinOf(w.text); text != w.text {
				w.text, w.marks = text, w.marks|respelled
			}
			add(w)
		case i+2 < len(raw) && isLookAlike(raw[i:i+3]):
			w.text += lookAlikes[raw[i+1].text] + raw[i+2].text
			add(w)
			i += 2
		default:
			addLatin(w, add)
		}
		i++
	}
	promote(words)
	return words
}

// lookAlikes are the letters that a scanner, or someone who wants to pass unseen, writes as digits.
var lookAlikes = map[string]string{"0": "o", "1": "i", "3": "e", "4": "a", "5": "s", "7": "t", "8": "b", "9": "g"}

func isLookAlike(three []word) bool {
	return three[1].has(touching) && three[2].has(touching) && lookAlikes[three[1].text] != "" && isASCII(three[2].text)
}

// longInitials are single letters of other alphabets.
var longInitials = []string{"ch", "kh", "ph", "sh", "shch", "th", "ts", "ya", "ye", "yu", "zh"}

// Speech merges the Arabic article with the next letter: Abd al-Rahman is Abdurrahman, and Nur al-Din is Nuruddin.
var (
	mergedAfterAbd = regexp.MustCompile(`^abd[aeiou]+(?:r?(r)|s(s)|n(n)|z(z)|t(t))([aeiou].{2,})`)
	mergedWithDin  = regexp.MustCompile(`(.{3})[aeiou]dd(?:ine?|een)$`)
)

func addLatin(w word, add func(word)) {
	switch {
	case w.class == numeral:
	case w.has(dotted) && slices.Contains(longInitials, w.text):
		w.text = w.text[:1]
	case w.has(acronym) || len(w.text) == 2 && !strings.ContainsAny(w.text, "aeiouy") && !isKnown(w.text):
		for i := range len(w.text) {
			add(word{text: w.text[i : i+1], marks: w.marks&positionMarks | dotted})
		}
		return
	case strings.HasPrefix(w.text, "abd"):
		w.text = mergedAfterAbd.ReplaceAllString(w.text, "abdul$1$2$3$4$5$6")
	case strings.Contains(w.text, "dd"):
		w.text = mergedWithDin.ReplaceAllString(w.text, "${1}aldin")
	}
	add(w)
}

func isKnown(text string) bool {
	p := knownPeople()
	return p.roles[text] != 0 || p.variantsOf[text] != 0 || currentDictionary().words.senses[text].meaning != ""
}

// classed looks a word up. It knows no legal forms and mends no typos, since those make names of people into others.
func classed(w word) word {
	if w.class == numeral || len(w.text) == 1 && w.has(dotted) || w.has(syllabic) {
		return w
	}
	s := currentDictionary().words.senses[w.text]
	switch knownPeople().roles[w.text] {
	case surname:
	case title, titleOrName:
		if w.class = particle; s.class == particle {
			w.meaning = s.meaning
		}
	default:
		if s.meaning == "" && len(w.text) > 4 {
			singular := currentDictionary().words.senses[strings.TrimSuffix(w.text, "s")]
			if singular.class.isCommon() {
				s = singular
			}
		}
		w.class, w.meaning = s.class, s.meaning
	}
	return w
}

// promote takes a title or a particle for a name where one is missing: Umar Sheikh, Ben Hallam, "LE, Minh Tuan".
func promote(words []word) {
	var names, surnames int
	for i := range words {
		if words[i].class <= common {
			names++
			if !words[i].has(afterComma) {
				surnames++
			}
		}
	}
	for i := range words {
		w := &words[i]
		if w.class <= common || names >= 2 && (surnames > 0 || w.has(afterComma)) {
			continue
		}
		endsPart := i == len(words)-1 || words[i+1].has(afterComma) != w.has(afterComma)
		if role := knownPeople().roles[w.text]; role == titleOrName || role != title && endsPart {
			w.class, w.meaning = distinctive, ""
		}
	}
}
