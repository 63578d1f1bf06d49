package score

import (
	_ "embed"
	"slices"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/text/language"
	"golang.org/x/text/language/display"
	"golang.org/x/text/unicode/norm"
)

// CountryCode gives the ISO 3166 two-letter code of a country, from either of its codes or from one of its usual
// names, in any case. Company keys are made from it, so a spelling that it knows must never change its code.
func CountryCode(text string) (code string, ok bool) {
	known := countries()
	if len(text) == 2 && isCapital(text[0]) && isCapital(text[1]) && known.assigned[text[0]-'A'][text[1]-'A'] {
		return text, true
	}
	const longestName = 100
	if text == "" || len(text) > longestName {
		return "", false
	}
	spelling := foldCountry(text)
	if spelling == "NA" && !strings.EqualFold(strings.TrimSpace(text), "NA") {
		return "", false // "n/a" is not Namibia
	}
	code, ok = known.bySpelling[spelling]
	return code, ok
}

// CountrySpellings gives the codes and names that [CountryCode] knows for a code, as they are written.
func CountrySpellings(code string) []string { return slices.Clone(countries().spellings[code]) }

func isCapital(b byte) bool { return 'A' <= b && b <= 'Z' }

type countryTable struct {
	assigned   [26][26]bool
	bySpelling map[string]string
	spellings  map[string][]string // by code
}

//go:embed country_names.txt
var otherCountryNames string

// notAssigned are regions that Unicode names, but whose codes ISO 3166 has only reserved, or has withdrawn.
var notAssigned = strings.Fields("AC AN CP CQ CS DG EA EZ IC NT SU TA UN YU")

var countries = sync.OnceValue(func() *countryTable {
	table := &countryTable{bySpelling: map[string]string{}, spellings: map[string][]string{}}
	english := display.English.Regions()
	for i := range 26 * 26 {
		code := string([]byte{'A' + byte(i/26), 'A' + byte(i%26)})
		region, err := language.ParseRegion(code)
		if err != nil || !region.IsCountry() || region.Canonicalize() != region {
			continue
		}
		if name := english.Name(region); name != "" && !slices.Contains(notAssigned, code) {
			table.assigned[i/26][i%26] = true
			table.add(code, code, region.ISO3(), name)
		}
	}
	for line := range strings.Lines(otherCountryNames) {
		if code, names, _ := strings.Cut(line, " "); code != "#" {
			table.add(code, strings.Split(names, "|")...)
		}
	}
	return table
})

func (t *countryTable) add(code string, spellings ...string) {
	for _, spelling := range spellings {
		t.bySpelling[foldCountry(spelling)] = code
		t.spellings[code] = append(t.spellings[code], strings.TrimSpace(spelling))
	}
}

// foldCountry drops case, accents, punctuation and the small words that people write or leave out.
func foldCountry(text string) string {
	words := strings.FieldsFunc(strings.ToUpper(norm.NFKD.String(text)), func(r rune) bool {
		return !isLetterOrDigit(r) && !unicode.IsMark(r)
	})
	for i, word := range words {
		switch {
		case len(words) == 1: // AND is Andorra, and ST is São Tomé
		case word == "THE" || word == "AND" || word == "OF":
			words[i] = ""
		case word == "ST":
			words[i] = "SAINT"
		}
	}
	return FoldIdentifier(strings.Join(words, ""))
}
