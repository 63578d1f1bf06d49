package names

import (
	"archive/zip"
	"encoding/csv"
	"slices"
	"strings"
	"testing"

	"github.com/assay-engine/assay/test/testkit"
)

var kindNames = map[string]Kind{"person": Person, "company": Company}

// The cases are invented and model-labelled.
func TestCases(t *testing.T) {
	for _, row := range rowsOf(t, "testdata/cases.csv") {
		for _, kind := range []Kind{kindNames[row[0]], Unknown} {
			a, b, same := row[1], row[2], row[3] == "true"
			if score := SimilarityAs(a, b, kind); score >= Match != same || score != SimilarityAs(b, a, kind) {
				t.Errorf("%s | %s as kind %d: %v %v", a, b, kind, score, Explain(a, b, kind))
			}
			if hits := indexOf([]listed{{b, kind}}).Search(a, Match); len(hits) == 1 != same {
				t.Errorf("%s | %s as kind %d: the index gives %v", a, b, kind, hits)
			}
		}
	}
}

// ofacFile reads one file of OFAC's list of July 2021.
func ofacFile(t testing.TB, name string) [][]string {
	t.Helper()
	archive, err := zip.OpenReader(testkit.SharedData(t, "lists/ofac-2021-07.zip"))
	if err != nil {
		t.Fatal(err)
	}
	defer archive.Close()
	file, err := archive.Open(name)
	if err != nil {
		t.Fatal(err)
	}
	reader := csv.NewReader(file)
	reader.FieldsPerRecord, reader.LazyQuotes = -1, true
	all, err := reader.ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	return slices.DeleteFunc(all, func(row []string) bool { return len(row) < 4 })
}

// ofac gives the names of all OFAC's entries, and then their aliases.
func ofac(t testing.TB) (list []listed) {
	kinds := map[string]Kind{}
	for _, row := range ofacFile(t, "sdn.csv") {
		if kinds[row[0]] = Company; row[2] == "individual" {
			kinds[row[0]] = Person
		}
		list = append(list, listed{row[1], kinds[row[0]]})
	}
	for _, row := range ofacFile(t, "alt.csv") {
		list = append(list, listed{row[3], kinds[row[0]]})
	}
	return list
}

// withAndWithoutKinds gives an index that knows which names are people's, and one that does not.
func withAndWithoutKinds(list []listed) map[string]*Index {
	var texts []string
	for _, l := range list {
		texts = append(texts, l.text)
	}
	return map[string]*Index{"with kinds": indexOf(list), "without kinds": NewIndex(texts)}
}

func TestFewUnlistedPeopleMatch(t *testing.T) {
	list, people := ofac(t), column(t, "unlisted_people.csv", 0)
	for title, index := range withAndWithoutKinds(list) {
		matched := 0
		for _, person := range people {
			if hits := index.Search(person, Match); hits != nil {
				matched++
				t.Logf("%.3f: %s | %s", hits[0].Score, person, list[hits[0].Position].text)
			}
		}
		if t.Logf("%s: %d of %d match", title, matched, len(people)); matched*1000 > len(people)*3 {
			t.Error("want at most 0.3%")
		}
	}
}

func TestShortenedPeopleAreFound(t *testing.T) {
	list := ofac(t)[:len(ofacFile(t, "sdn.csv"))]
	for title, index := range withAndWithoutKinds(list) {
		for what, shorten := range map[string]func(given []string) string{
			"two initials":   func(given []string) string { return given[0][:1] + ". " + given[1][:1] + "." },
			"the first name": func(given []string) string { return given[0] },
		} {
			tried, found := 0, 0
			for i, l := range list {
				surname, rest, _ := strings.Cut(l.text, ", ")
				given := strings.Fields(strings.ReplaceAll(rest, "'", ""))
				if l.kind != Person || len(given) < 2 {
					continue
				}
				text := shorten(given) + " " + surname
				if tried++; slices.ContainsFunc(index.Search(text, Match), func(h Hit) bool { return h.Position == i }) {
					found++
				} else {
					t.Logf("missed: %s | %s", text, l.text)
				}
			}
			if t.Logf("%s, by %s and surname: %d of %d", title, what, found, tried); found*100 < tried*99 {
				t.Error("want at least 99%")
			}
		}
	}
}
