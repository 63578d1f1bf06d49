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

// Anything shorter meets years, postcodes and amounts.
const (
	shortestInText   = 8
	shortestAsNumber = 11
)

// signs is what some JSON shows of the subject.
type signs struct {
	*Search
	identified   bool // by the identifier
	named        bool // by a name of several words that nobody else is known to have
	vaguelyNamed bool // by any other
	doubtful     bool // the identifier is the whole value of a field that need not hold one
	coincidence  bool // the identifier's characters, standing for something else
	namesake     bool
	learned      []string
}

func (g *signs) json(text []byte) {
	value, err := score.DecodeJSON(text) // which keeps every digit of a long number
	if err != nil && json.Unmarshal(text, &value, jsontext.AllowDuplicateNames(true)) != nil {
		value = string(text)
	}
	g.value("", value)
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
		if strconv.FormatFloat(value, 'f', -1, 64) == strings.TrimLeft(g.identifier, "0") {
			sure := g.isIdentifierField(key) || len(g.identifier) >= shortestAsNumber
			g.identified, g.coincidence = g.identified || sure, g.coincidence || !sure && g.inText != nil
		}
	case string:
		if squash(value) == g.identifier {
			g.identified = g.identified || g.isIdentifierField(key)
			g.doubtful = g.doubtful || g.inText == nil || !date.MatchString(value)
		}
		g.text(value)
	}
}

func (g *signs) identifierField() string {
	if g.Person {
		return "document"
	}
	return "national_id"
}

func (g *signs) isIdentifierField(key string) bool { return strings.Contains(key, g.identifierField()) }

// object gives a name the benefit of the identifier that stands beside it.
func (g *signs) object(object map[string]any) {
	name, _ := object["name"].(string)
	identifier, _ := object[g.identifierField()].(string)
	country, _ := object["country"].(string)
	identifier, country = squash(identifier), score.FoldIdentifier(country)
	// Only a code of the same length is surely another country: a source may spell out this one.
	if !g.Person && identifier == g.identifier && country != g.Country && len(country) == len(g.Country) {
		g.party(name, false)
		return
	}
	for key, value := range object {
		if key == "name" && name != "" && identifier != "" {
			g.party(name, identifier == g.identifier)
		} else {
			g.member(key, value)
		}
	}
}

// party takes the name of someone who is known to be the subject, or known not to be.
func (g *signs) party(name string, isSubject bool) {
	if isSubject {
		g.learned = append(g.learned, name)
		return
	}
	other := signs{Search: g.Search}
	other.text(name)
	g.identified = g.identified || other.identified
	g.namesake = g.namesake || other.named || other.vaguelyNamed
}

var date = regexp.MustCompile(`^(\d{4}[-/.]\d\d[-/.]\d\d|\d\d[-/.]\d\d[-/.]\d{4})$`)

func (g *signs) text(text string) {
	if g.inText != nil {
		for _, match := range g.inText.FindAllStringSubmatch(names.Fold(text), -1) {
			g.identified = g.identified || match[1] == "" && match[3] == "" && !date.MatchString(match[2])
		}
	}
	words := wordsOf(text)
	for _, name := range g.names {
		if hasName(words, name) {
			distinct := len(name) > 1 && !g.Namesake
			g.named, g.vaguelyNamed = g.named || distinct, g.vaguelyNamed || !distinct
		}
	}
}

// identifierPattern matches an identifier with its usual punctuation, as its second group.
// The first and the third are what would make it a part of a longer word or number.
func identifierPattern(country, identifier string) *regexp.Regexp {
	punctuated := strings.Join(strings.Split(identifier, ""), ` ?(?:[\p{Pd}./_] ?)?`)
	return regexp.MustCompile(`(\pN[.-]|[\pL\pN])??(?:` + country + `)?(` + punctuated + `)([.-]\pN|[\pL\pN])?`)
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
