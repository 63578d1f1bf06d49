package mention

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay-engine/assay/engine/names"
	"github.com/assay-engine/assay/engine/score"
)

const (
	shortestInText = 8  // anything shorter meets years and amounts
	longIdentifier = 11 // shorter digits meet postcodes, dates and the registers of other countries
)

// isDistinctive does not count leading zeros in full: they make 00000000000191 long, and no rarer than 191.
func isDistinctive(identifier string) bool {
	if strings.ContainsFunc(identifier, unicode.IsLetter) {
		return len(identifier) >= shortestInText
	}
	return len(identifier) >= longIdentifier && len(strings.TrimLeft(identifier, "0")) > shortestInText
}

// signs is what some JSON shows of the subject.
type signs struct {
	*Search
	country string // of the company that the JSON in hand is about

	identified   bool // by the identifier
	digits       bool // the identifier's characters, with nothing to say what they stand for
	named        bool // by a name of several words that nobody else is known to have
	vaguelyNamed bool // by any other
	doubtful     bool
	coincidence  bool // the identifier's characters, standing for something else
	namesake     bool
	learned      []string
}

func (g *signs) anyName() bool { return g.named || g.vaguelyNamed }

// sure takes the digits and a name together for no coincidence.
func (g *signs) sure() bool { return g.identified || g.digits && g.anyName() }

// is reports whether the value of a field is the subject's identifier.
func (s *Search) is(value string) bool {
	return slices.Contains(s.identifiers, squash(value)) || squash(withoutLabel(value)) == s.bare() ||
		s.Person && squash(withoutLabel(withoutSuffix(value))) == s.bare()
}

// elsewhere reports whether a country is surely not the subject's.
func (s *Search) elsewhere(country string) bool {
	_, known := score.CountryCode(country)
	return known && country != s.Country
}

func decode(text []byte) any {
	value, err := score.DecodeJSON(text) // which keeps every digit of a long number
	if err != nil && json.Unmarshal(text, &value, jsontext.AllowDuplicateNames(true)) != nil {
		return string(text)
	}
	return value
}

func (g *signs) member(key string, value any) {
	g.text(key)
	g.value(key, value)
}

func (g *signs) value(key string, value any) {
	switch value := value.(type) {
	case map[string]any:
		g.object(value)
	case []any:
		for _, item := range value {
			g.value(key, item)
		}
	case float64:
		g.number(key, strconv.FormatFloat(value, 'f', -1, 64))
	case string:
		g.field(key, value)
	}
}

// These match the words of a field's name, or those before an identifier in text.
var (
	ownField   = regexp.MustCompile(`(^| )(documents?|national ?ids?)( ?(id|no|number))?$`)
	labelField = regexp.MustCompile(`(^| )(documents?|national ?ids?|tax|company (no|number)|registration|` +
		strings.ToLower(strings.Join(slices.DeleteFunc(slices.Clone(labels), isAnyID), "|")) + `)( ?(id|no|number))?$`)
	otherField = regexp.MustCompile(`(phone|\btel|mobile|fax|post ?code|postal|\bzip|\bcep|date|founded|amount|revenue)`)
)

// isAnyID finds the label that, as the name of a field, may be that of anything.
func isAnyID(label string) bool { return label == "ID" }

func phrase(text string) string { return strings.Join(wordsOf(text), " ") }

// number knows that a spreadsheet drops an identifier's leading zeros.
func (g *signs) number(key, digits string) {
	if digits != strings.TrimLeft(g.bare(), "0") {
		return
	}
	whole := digits == g.bare() || len(digits) >= shortestInText
	switch key = phrase(key); {
	case whole && ownField.MatchString(key), g.distinctive && labelField.MatchString(key):
		g.labelled()
	case ownField.MatchString(key), g.distinctive:
		g.doubtful, g.coincidence = true, true
	default:
		g.coincidence = g.coincidence || len(digits) >= shortestInText
	}
}

func (g *signs) field(key, value string) {
	if !strings.Contains(squash(value), g.bare()) {
		g.words(value)
		return
	}
	switch key = phrase(key); {
	case !g.is(value):
		g.text(value)
	case ownField.MatchString(key), g.inText != nil && labelField.MatchString(key):
		g.labelled()
	case g.inText == nil:
		g.doubtful = true
	case date.MatchString(value):
	case otherField.MatchString(key):
		g.doubtful, g.coincidence = true, true
	default:
		g.text(value)
		g.doubtful, g.coincidence = true, true
	}
}

// labelled takes the identifier where it is said to be one. A company's may still be from another country's register.
func (g *signs) labelled() {
	if g.Person || g.distinctive || g.country == g.Country {
		g.identified = true
	} else {
		g.doubtful, g.digits, g.coincidence = true, true, true
	}
}

// object gives a name the benefit of the identifier and the country that stand beside it.
func (g *signs) object(object map[string]any) {
	name, _ := object["name"].(string)
	identifier, _ := object["national_id"].(string)
	if document, _ := object["document"].(string); g.Person || identifier == "" {
		identifier = document
	}
	if country, _ := object["country"].(string); country != "" && !g.Person {
		defer func(outer string) { g.country = outer }(g.country)
		if g.country = CountryOf(country); g.is(identifier) && g.elsewhere(g.country) {
			g.party(name, false)
			return
		}
	}
	for key, value := range object {
		switch {
		case key != "name" || name == "" || squash(identifier) == "":
			g.member(key, value)
		case !g.is(identifier) && (g.inText == nil || !strings.Contains(squash(identifier), g.bare())):
			g.party(name, false)
		case g.is(identifier) && (g.Person || g.country == g.Country):
			g.party(name, true)
		default: // the identifier is in doubt, and the name may settle that
			g.digits, g.doubtful = true, true
			g.text(name)
		}
	}
}

// party takes the name of someone who is known to be the subject, or known not to be.
func (g *signs) party(name string, isSubject bool) {
	if isSubject {
		g.learned = append(g.learned, name)
		return
	}
	other := signs{Search: g.Search, country: g.country}
	other.text(name)
	g.identified = g.identified || other.identified
	g.namesake = g.namesake || other.anyName()
}

var date = regexp.MustCompile(`^(\d{4}[-/.]\d\d[-/.]\d\d|\d\d[-/.]\d\d[-/.]\d{4})$`)

func (g *signs) text(text string) {
	g.words(text)
	if g.inText == nil || !strings.Contains(squash(text), g.bare()) {
		return
	}
	text = names.Fold(text)
	for _, at := range g.inText.FindAllStringIndex(text, -1) {
		const reach = 40 // bytes, enough for any label
		g.occurrence(text[max(at[0]-reach, 0):at[0]], text[at[0]:at[1]], text[at[1]:min(at[1]+reach, len(text))])
	}
}

var (
	numberBefore = regexp.MustCompile(`\pN[.-]?$`)
	wordBefore   = regexp.MustCompile(`\pL+$`)
	keyBefore    = regexp.MustCompile(`(?:^|[^\pL\pN])(\pL\pL):$`)
	suffixAfter  = regexp.MustCompile(`^\p{Pd}[\pNx]($|[^\pL\pN])`)
	moreAfter    = regexp.MustCompile(`^([.-]\pN|[\pL\pN])`)
)

// occurrence judges the identifier in folded text by what stands around it.
func (g *signs) occurrence(before, written, after string) {
	suffix := suffixAfter.MatchString(after)
	if numberBefore.MatchString(before) || moreAfter.MatchString(after) && !suffix || date.MatchString(written) {
		return
	}
	prefix := strings.ToUpper(wordBefore.FindString(before))
	if key := keyBefore.FindStringSubmatch(before); key != nil && !g.Person {
		if prefix = CountryOf(key[1]); g.elsewhere(prefix) {
			return
		}
	}
	unknownPrefix := prefix != "" && prefix != g.Country && !slices.Contains(labels, prefix)
	long := len(g.bare()) >= longIdentifier
	switch {
	case unknownPrefix && !long:
	case unknownPrefix, suffix && (!long || !g.Person):
		g.doubtful, g.digits = true, true
	case prefix != "" && prefix == g.Country, g.distinctive, long && len(written) > len(g.bare()):
		g.identified = true
	case prefix != "", labelField.MatchString(phrase(before)):
		g.labelled()
	default:
		g.doubtful, g.digits = true, true
	}
}

// words looks for the subject's names.
func (g *signs) words(text string) {
	if len(g.names) == 0 {
		return
	}
	words := wordsOf(text)
	for _, name := range g.names {
		if hasName(words, name) {
			distinct := len(name) > 1 && !g.Namesake
			g.named, g.vaguelyNamed = g.named || distinct, g.vaguelyNamed || !distinct
		}
	}
}

// identifierPattern matches identifiers with their usual punctuation, and prefers the first.
func identifierPattern(identifiers []string) *regexp.Regexp {
	patterns := make([]string, len(identifiers))
	for i, identifier := range identifiers {
		patterns[i] = strings.Join(strings.Split(identifier, ""), ` ?(?:[\p{Pd}./_] ?)?`)
	}
	return regexp.MustCompile(strings.Join(patterns, "|"))
}

// hasName looks for a name's sorted words side by side, in any order, as in "SILVA, Maria".
func hasName(words, name []string) bool {
	for i := 0; i+len(name) <= len(words); i++ {
		if slices.Contains(name, words[i]) && slices.Equal(slices.Sorted(slices.Values(words[i:i+len(name)])), name) {
			return true
		}
	}
	return false
}

func isSeparator(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
