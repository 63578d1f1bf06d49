package lists_test

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay-engine/assay/engine/lists"
	"github.com/assay-engine/assay/engine/score"
)

func watchList() *lists.List {
	return lists.New([]lists.Entry{
		{ID: "1", Name: "Norvax Shipping Ltd", Identifiers: []string{"SC-421.617", "sc421617", "--"}},
		{ID: "2", Name: "Polar Star", Aliases: []string{"Norvex Shipping SA", "Norvex Shipping"}, Fields: jsontext.Value(`{"program":"X"}`)},
		{ID: "3", Identifiers: []string{"SC421617"}},
		{ID: "4", Name: "NORVEX SHIPPING"},
		{ID: "5", Name: "Norvex Insurance"},
	})
}

func search(name, options string) score.Request {
	return score.Request{Kind: score.Search, Subject: name, Params: jsontext.Value(options)}
}

func lookUp(identifier string) score.Request {
	return score.Request{Kind: score.Lookup, Subject: identifier}
}

func ids(t *testing.T, list *lists.List, request score.Request) (found []string) {
	t.Helper()
	var entries []lists.Entry
	answer, err := list.Answer(request)
	if err == nil {
		err = json.Unmarshal(answer, &entries)
	}
	if err != nil {
		t.Error(err)
	}
	for _, entry := range entries {
		found = append(found, entry.ID)
	}
	return found
}

func TestEntriesFoundAndTheirOrder(t *testing.T) {
	list := watchList()
	var group sync.WaitGroup // the first searches race to build the index
	for _, c := range []struct {
		request score.Request
		want    string
	}{
		{lookUp("sc 421617"), "1 3"},
		{lookUp("421617"), ""},
		{lookUp("-"), ""},
		{search("Norvex Shipping", ""), "2 4 1"},
		{search("Norvex Shipping", "[]"), "2 4 1"},
		{search("Norvex Shipping", `{"limit": 2}`), "2 4"},
		{search("Norvex Shipping", `{"threshold": 1}`), "2 4"},
		{search("Norvex Shipping", `{"threshold": 0.5}`), "2 4 1 5"},
		{search("Shipping Ltd", ""), ""},
		{search("", ""), ""},
	} {
		group.Go(func() {
			if got := ids(t, list, c.request); !slices.Equal(got, strings.Fields(c.want)) {
				t.Errorf("%s %q %s: got %v, want %s", c.request.Kind, c.request.Subject, c.request.Params, got, c.want)
			}
		})
	}
	group.Wait()
}

func TestAnswersAsJSON(t *testing.T) {
	for want, request := range map[string]score.Request{
		`[]`: lookUp("none"),
		`[{"id":"5","name":"Norvex Insurance","aliases":[],"identifiers":[],"fields":{},"score":1,"matched":"Norvex Insurance",` +
			`"why":"the name has the same words"}]`: search("norvex insurance", ""),
		`[{"id":"2","name":"Polar Star","aliases":["Norvex Shipping SA","Norvex Shipping"],"identifiers":[],"fields":{"program":"X"},` +
			`"score":1,"matched":"Norvex Shipping","why":"the alias has the same words","truncated":true,"total":3}]`: search("Norvex Shipping", `{"limit":1}`),
	} {
		if got, err := watchList().Answer(request); string(got) != want {
			t.Errorf("got %s, %v\nwant %s", got, err, want)
		}
	}
}

func TestTenEntriesByDefault(t *testing.T) {
	entries := make([]lists.Entry, 30)
	for i := range entries {
		entries[i] = lists.Entry{ID: fmt.Sprint(i), Name: "Norvex"}
	}
	if got := ids(t, lists.New(entries), search("Norvex", "")); strings.Join(got, "") != "0123456789" {
		t.Errorf("got %v", got)
	}
}

func TestBadRequests(t *testing.T) {
	for options, want := range map[string]string{
		`{"treshold": 0.9}`:            `did you mean "threshold"?`,
		`{"threshold": 85}`:            "above 0 and at most 1",
		`{"threshold": "0.9"}`:         "must be a number",
		`{"limit": 0}`:                 "from 1 to 100",
		`{"limit": 101}`:               "from 1 to 100",
		`{"limit": 1.5}`:               "whole number",
		`{"offset": -1}`:               "0 or more",
		`{"kind": "ship"}`:             `must be "person"`,
		`{"kind": ["person", 1]}`:      `must be "person"`,
		`{"birth_date": 1970}`:         "must be a string",
		`{"birth_date": "1970-02-30"}`: "birth_date of a search",
		`0.9`:                          "must be a table",
		`[0.9]`:                        "must be a table",
	} {
		if _, err := watchList().Answer(search("Norvex", options)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", options, err, want)
		}
	}
	if _, err := watchList().Answer(score.Request{Kind: score.Get}); err == nil {
		t.Error("a list answered an HTTP request")
	}
}
