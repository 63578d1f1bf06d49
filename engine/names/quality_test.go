package names

import (
	"bytes"
	"encoding/csv"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/assay-engine/assay/test/testkit"
)

// sharedRows reads a file of public data, less its header.
func sharedRows(t testing.TB, file string) [][]string {
	t.Helper()
	return rowsOf(t, testkit.SharedData(t, file))
}

func rowsOf(t testing.TB, path string) [][]string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	all, err := csv.NewReader(bytes.NewReader(data)).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	return all[1:]
}

func column(t testing.TB, file string, i int) (values []string) {
	for _, row := range sharedRows(t, file) {
		values = append(values, row[i])
	}
	return values
}

// sanctioned gives the OFAC names, and the same followed by every alias.
func sanctioned(t testing.TB) (primary, all []string) {
	primary = column(t, "ofac_sdn_entities.csv", 1)
	all = slices.Clone(primary)
	for _, aliases := range column(t, "ofac_sdn_entities.csv", 3) {
		all = append(all, strings.FieldsFunc(aliases, func(r rune) bool { return r == '|' })...)
	}
	return primary, all
}

func registered(t testing.TB) []string {
	return append(column(t, "us_sec_companies.csv", 1), column(t, "uk_companies_house.csv", 0)...)
}

func TestLabelledPairs(t *testing.T) {
	for _, c := range []struct {
		file  string
		kind  Kind
		least float64
	}{
		{"company_name_pairs.csv", Unknown, 0.9435},
		{"company_name_pairs.csv", Company, 0.9435},
		{"person_name_pairs.csv", Person, 0.92},
		{"person_name_pairs.csv", Unknown, 0.92},
	} {
		var right, wrong float64
		for _, row := range sharedRows(t, c.file) {
			score, same := SimilarityAs(row[0], row[1], c.kind), row[2] == "true"
			if score >= Match != same {
				wrong++
				t.Logf("%.3f, labelled %v: %s | %s", score, same, row[0], row[1])
			} else if same {
				right++
			}
		}
		f1 := 2 * right / (2*right + wrong)
		if t.Logf("%s as kind %d: F1 %.3f", c.file, c.kind, f1); f1 < c.least {
			t.Errorf("want at least %v", c.least)
		}
	}
}

// typo drops, adds, changes or swaps one character anywhere, spaces and punctuation included.
func typo(random *rand.Rand, name string) string {
	letters := []rune(name)
	at, letter := random.IntN(len(letters)), 'A'+random.Int32N(26)
	switch kind := random.IntN(4); {
	case kind == 0:
		letters = slices.Delete(letters, at, at+1)
	case kind == 1:
		letters = slices.Insert(letters, at, letter)
	case kind == 2 || at == 0:
		letters[at] = letter
	default:
		letters[at-1], letters[at] = letters[at], letters[at-1]
	}
	return string(letters)
}

var (
	formPattern = regexp.MustCompile(`(?i)^(OOO|OAO|[OPC]?JSC|LLC)\b|\b(LTDA?|LIMITED|LLC|INC|CORP|CORPORATION|COMPANY|CO|GMBH|AG|PLC|[OZP]?AO|OOO|JSC|S\.A\. DE C\.V|S\.A\.S|S\.A|C\.A)\.?$`)
	otherForms  = []string{"", "Ltd", "Limited", "L.L.C.", "Inc.", "Corp", "GmbH", "S.A.", "AG", "B.V.", "ООО", "S.à r.l.", "Sp. z o.o.", "Joint Stock Company"}
)

// otherForm replaces or removes the legal form, or adds one to a name that has none.
func otherForm(random *rand.Rand, name string) string {
	return formPattern.ReplaceAllString(name, "") + " " + otherForms[random.IntN(len(otherForms))]
}

func TestChangedNamesAreStillFound(t *testing.T) {
	primary, all := sanctioned(t)
	index := NewIndex(all)
	for what, change := range map[string]func(*rand.Rand, string) string{"a typo": typo, "another legal form": otherForm} {
		random, found := rand.New(rand.NewPCG(1, 2)), 0
		for i, name := range primary {
			changed := change(random, name)
			if slices.ContainsFunc(index.Search(changed, Match), func(hit Hit) bool { return hit.Position == i }) {
				found++
			} else {
				t.Logf("missed: %s | %s", name, changed)
			}
		}
		if t.Logf("after %s: %d of %d found", what, found, len(primary)); found*1000 < len(primary)*982 {
			t.Error("want at least 98.2%")
		}
	}
}

func TestFewRegisteredCompaniesMatch(t *testing.T) {
	_, all := sanctioned(t)
	index, companies, matched := NewIndex(all), registered(t), 0
	for _, company := range companies {
		if hits := index.Search(company, Match); hits != nil {
			matched++
			t.Logf("%.3f: %s | %s", hits[0].Score, company, all[hits[0].Position])
		}
	}
	if t.Logf("%d of %d match", matched, len(companies)); matched*1000 > len(companies)*3 {
		t.Error("want at most 0.3%")
	}
}
