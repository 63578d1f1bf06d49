package lists_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/assay-engine/assay/engine/lists"
)

func namesakes() *lists.List {
	const name = "Marta Kovalenko"
	return lists.New([]lists.Entry{
		{ID: "any", Name: name},
		{ID: "1970", Name: name, Kind: lists.Person, BirthDates: []string{"1970-03-04"}},
		{ID: "1980s", Name: name, Kind: lists.Person, BirthDates: []string{"1950", "1980/1985"}},
		{ID: "firm", Name: name, Kind: lists.Company, Identifiers: []string{"IMO 9000002"}},
		{ID: "nameless", Identifiers: []string{"1"}},
		{ID: "ship", Name: name, Kind: lists.Vessel, Identifiers: []string{"IMO 9000001"}},
		{ID: "weak", Name: "Ilse Brandt", WeakAliases: []string{name}},
	})
}

func TestWhatRulesAnEntryOut(t *testing.T) {
	for options, want := range map[string]string{
		`{}`:                              "any 1970 1980s firm ship",
		`{"kind": "person"}`:              "any 1970 1980s",
		`{"kind": "company"}`:             "any firm",
		`{"kind": ["person", "company"]}`: "any 1970 1980s firm",
		`{"birth_date": "1970-04-03"}`:    "any 1970 firm ship",
		`{"birth_date": "1971"}`:          "any 1970 firm ship",
		`{"birth_date": "1972-01-01"}`:    "any firm ship",
		`{"birth_date": "1983-06"}`:       "any 1980s firm ship",
		`{"birth_date": "1950-12-31"}`:    "any 1980s firm ship",
	} {
		if got := ids(t, namesakes(), search("Marta Kovalenko", options)); !slices.Equal(got, strings.Fields(want)) {
			t.Errorf("%s: got %v, want %s", options, got, want)
		}
	}
}

func TestAShipsNumberNeedsNoPrefix(t *testing.T) {
	for number, want := range map[string]string{"9000001": "ship", "imo9000001": "ship", "9000002": ""} {
		if got := ids(t, namesakes(), lookUp(number)); !slices.Equal(got, strings.Fields(want)) {
			t.Errorf("%s: got %v", number, got)
		}
	}
}

func TestAMatchSaysWhy(t *testing.T) {
	found, err := namesakes().Search(lists.Query{Name: "Marta Kovalenco", Kinds: []lists.Kind{lists.Person}, BirthDate: "1970"})
	if err != nil || found.Total != 2 {
		t.Fatal(found, err)
	}
	for _, match := range found.Matches {
		want := map[string]string{"any": "no birth date to compare", "1970": "the kind agrees; the birth date agrees"}[match.ID]
		if !strings.Contains(match.Why, `"kovalenco" for "kovalenko"`) || !strings.HasSuffix(match.Why, want) {
			t.Errorf("%s: %s", match.ID, match.Why)
		}
	}
}

func TestPagesGiveEveryMatchOnce(t *testing.T) {
	entries := make([]lists.Entry, 37)
	for i := range entries {
		entries[i] = lists.Entry{ID: fmt.Sprint(i), Name: "Norvex", Aliases: []string{"Norvex Ltd"}}
	}
	list, seen := lists.New(entries), 0
	for query := (lists.Query{Name: "Norvex"}); ; {
		found, err := list.Search(query)
		if err != nil || found.Total != 37 {
			t.Fatal(found.Total, err)
		}
		for _, match := range found.Matches {
			if match.ID != fmt.Sprint(seen) || match.Truncated != (seen < 30) {
				t.Errorf("match %d is %+v", seen, match)
			}
			seen++
		}
		if query.Offset = found.Next; found.Next == 0 {
			break
		}
	}
	if seen != 37 {
		t.Errorf("saw %d", seen)
	}
}
