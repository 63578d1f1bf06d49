package files

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/assay-engine/assay/engine/lists"
)

func TestListFormatsAgree(t *testing.T) {
	want := []lists.Entry{
		{ID: "7", Name: "Acme", Aliases: []string{"A", "B"}, Identifiers: []string{"Tax ID No. 01 (Peru)", "01"}, Fields: []byte(`{"since":"2019"}`)},
		{Identifiers: []string{"007"}},
	}
	for _, file := range []string{
		"ID,Name,Aliases,Identifiers,Since\n7,Acme,A | B,Tax ID No. 01 (Peru),2019\n,,,007,\n",
		"id;name;aliases;national id;document;since\n7;Acme;\"[\"\"A\"\",\"\"B\"\"]\";Tax ID No. 01 (Peru);n/a;2019\n;;;;007;\n",
		`[{"id":7,"Name":"Acme","aliases":"A|B","identifier":"Tax ID No. 01 (Peru)","since":"2019"},{"name":null,"document":"007"}]`,
		`{"id":"7","name":"Acme","aliases":["A","B"],"identifiers":["Tax ID No. 01 (Peru)"],"fields":{"since":"2019"}}` + "\n" + `{"identifiers":["007"]}`,
	} {
		got, err := ListEntries(strings.NewReader(file), Options{})
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", file, err, diff)
		}
	}
}

func TestListFaults(t *testing.T) {
	for file, want := range map[string]string{
		"title,city\nA,B":                              "line 1: there is no name or identifiers or",
		"id,name,document\n1,,\n2,B,1.2E+13\n3,C,":     "line 2: an entry needs a name or an identifier\nline 3: document: \"1.2E+13\" is an identifier that",
		`{"name":"A","aliases":[{}]}`:                  "line 1: aliases: {} must be a string",
		`{"name":"A"}` + "\n{x":                        "line 2: not valid JSON",
		`{"name":"A","a":1,"fields":{"a":2}}`:          "line 1: a: given twice",
		"name,aliases\nA,[Old] Mill\nB,\"['C', 'D']\"": `line 3: aliases: ['C', 'D'] is not a JSON list`,
		"identifiers\n[12]\n\"[012, 34]\"":             "line 3: identifiers: [012, 34] is not a JSON list",
		`["A"]`:                                        "line 1: an entry must be a JSON object",
	} {
		if entries, err := ListEntries(strings.NewReader(file), Options{}); entries != nil || !strings.HasPrefix(fmt.Sprint(err), want) {
			t.Errorf("%s gave %v, %v; want %s", file, entries, err, want)
		}
	}
}

func TestOFAC(t *testing.T) {
	entries, err := ListEntries(strings.NewReader(sharedFile(t, "ofac_sdn_entities.csv")), Options{})
	if err != nil || len(entries) != 3673 || entries[0].ID != "36" {
		t.Fatalf("%d entries, %v", len(entries), err)
	}
	for _, identifier := range []string{"800146749-7", "02696754", "113099127", "IMO 5055293", "HRB 26136", "0980338", "HAVIGB2L", "PMA-910805"} {
		if !slices.ContainsFunc(entries, func(e lists.Entry) bool { return slices.Contains(e.Identifiers, identifier) }) {
			t.Errorf("no entry has the identifier %s", identifier)
		}
	}
}
