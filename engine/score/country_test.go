package score

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"testing"
)

func TestCountryCode(t *testing.T) {
	for want, spellings := range map[string]string{
		"GB": "GB|ＧＢ|gb| Gb |UK|u.k.|GBR|gbr|United Kingdom|the united kingdom|Great Britain|Scotland",
		"US": "USA|U.S.|U.S.A.|United States|United States of America",
		"NA": "NA|na|NAM|Namibia",
		"CI": "Côte d’Ivoire|Cote d'Ivoire|Ivory Coast",
		"KN": "St. Kitts & Nevis|Saint Kitts and Nevis",
		"KP": "PRK|North Korea|Korea (the Democratic People's Republic of)",
		"AD": "AND|and", "ST": "st", "TR": "TÜRKİYE|Turkey", "XK": "Kosovo", "RU": "RUS|россия",
		"": "|n/a|N.A.|#N/A|-|EU|EZ|UN|001|076|ZZ|ZZZ|XX|QO|SU|AN|Europe|World|Korea|Atlantis|US-DE|the",
	} {
		for spelling := range strings.SplitSeq(spellings, "|") {
			if got, ok := CountryCode(spelling); got != want || ok != (want != "") {
				t.Errorf("%q is %q, %v; want %q", spelling, got, ok, want)
			}
		}
	}
	if allocations := testing.AllocsPerRun(10, func() { CountryCode("BR") }); allocations > 0 {
		t.Errorf("a code costs %v allocations", allocations)
	}
}

// Stored keys were made with this table. If an upgrade of x/text changes it, companies would change their keys:
// put the lost spellings in country_names.txt, and re-key the companies that have a new one.
func TestTheTableOfCountriesIsPinned(t *testing.T) {
	codes := map[string]bool{}
	for _, code := range countries().bySpelling {
		if codes[code] = true; countries().bySpelling[code] != code || !countries().assigned[code[0]-'A'][code[1]-'A'] {
			t.Errorf("%s is not a code of its own", code)
		}
	}
	if len(codes) != 250 {
		t.Errorf("%d countries, want the 249 of ISO 3166 and Kosovo: %v", len(codes), codes)
	}
	if got := fmt.Sprintf("%.6x", sha256.Sum256(fmt.Append(nil, countries().bySpelling))); got != "90c27d536efe" {
		t.Errorf("the table's digest is %s", got)
	}
}

func TestEverySpellingOfACountryIsOneKey(t *testing.T) {
	for _, key := range []string{"UK:1", "gbr:1", "United Kingdom:1", "GB:1"} {
		if got := ParseKey(key); got != "GB:1" {
			t.Errorf("%s is %s", key, got)
		}
	}
	if got := KeyOf("Atlantis", "1"); got != "ATLANTIS:1" {
		t.Error(got)
	}
}

func TestOnlySubmissionsGetTheCode(t *testing.T) {
	const start = `{"name":"A","national_id":"1",`
	for given, want := range map[string]string{
		`"country":"uk","n":1.50,"a":{"country":"uk"}}`: `"country":"GB","original_country":"uk","n":1.50,"a":{"country":"uk"}}`,
		`"original_country":7,"country":"br"}`:          `"original_original_country":7,"country":"BR","original_country":"br"}`,
		`"country":"GB","original_country":"uk"}`:       `"country":"GB","original_country":"uk"}`,
		`"country":"Atlantis"}`:                         `"country":"Atlantis"}`,
		`"country":null}`:                               `"country":null}`,
	} {
		stored, err := ParseCompany([]byte(start + given))
		if err != nil {
			t.Fatal(err)
		}
		all := []*Company{stored.Normalized()}
		submitted, _ := ParseSubmission([]byte(start + given))
		for listed, err := range ParseCompanies([]byte("[ " + start + " " + given + "]")) {
			if err != nil {
				t.Fatal(err)
			}
			all = append(all, submitted, listed)
		}
		for _, company := range all {
			if string(company.Snapshot) != start+want || company.Country != company.Data.Field("country").Text() {
				t.Errorf("%s became %s, in %q", given, company.Snapshot, company.Country)
			}
		}
		if string(stored.Snapshot) != start+given {
			t.Errorf("the stored %s became %s", given, stored.Snapshot)
		}
	}
	full := start + `"country":"uk","a":"`
	full += strings.Repeat("a", MaxCompanyBytes-len(full)-2) + `"}`
	if _, err := ParseSubmission([]byte(full)); err == nil {
		t.Error("a snapshot grew past the size that can be read back")
	}
}
