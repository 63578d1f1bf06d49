package listfile_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/assay-engine/assay/engine/lists"
	"github.com/assay-engine/assay/internal/files"
	"github.com/assay-engine/assay/internal/listfile"
)

func TestListFormatsAgree(t *testing.T) {
	want := []lists.Entry{
		{ID: "7", Name: "Acme", Aliases: []string{"A", "B"}, Identifiers: []string{"Tax ID No. 01 (Peru)", "01"}, Fields: []byte(`{"since":"2019"}`)},
		{ID: "629f4cf9337b0d0c", Identifiers: []string{"007"}},
	}
	for _, file := range []string{
		"ID,Name,Aliases,Identifiers,Since\n7,Acme,A | B,Tax ID No. 01 (Peru),2019\n,,,007,\n",
		"id;name;aliases;national id;document;since\n7;Acme;\"[\"\"A\"\",\"\"B\"\"]\";Tax ID No. 01 (Peru);n/a;2019\n;;;;007;\n",
		`[{"id":7,"Name":"Acme","aliases":"A|B","identifier":"Tax ID No. 01 (Peru)","since":"2019"},{"name":null,"document":"007"}]`,
		`{"id":"7","name":"Acme","aliases":["A","B"],"identifiers":["Tax ID No. 01 (Peru)"],"fields":{"since":"2019"}}` + "\n" + `{"identifiers":["007"]}`,
	} {
		got, err := listfile.Read(strings.NewReader(file), files.Options{})
		if diff := cmp.Diff(want, got.Entries); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", file, err, diff)
		}
	}
}

func TestListFaults(t *testing.T) {
	for file, want := range map[string]string{
		"title,city\nA,B":                                "line 1: there is no name or identifiers column",
		"id,name,document\n1,,\n2,B,1.2E+13\n3,C,":       "line 2: an entry needs a name or an identifier\nline 3: document: \"1.2E+13\" is an identifier that",
		`{"name":"A","aliases":[{}]}`:                    "line 1: aliases: {} must be a string",
		`{"name":"A"}` + "\n{x":                          "line 2: not valid JSON",
		`{"name":"A","a":1,"fields":{"a":2}}`:            "line 1: a: given twice",
		"name,aliases\nA,[Old] Mill\nB,\"['C', 'D']\"":   `line 3: aliases: ['C', 'D'] is not a JSON list`,
		"identifiers\n[12]\n\"[012, 34]\"":               "line 3: identifiers: [012, 34] is not a JSON list",
		"id,Listed Party,document\n1,Viktor Dorokhin,P1": `no column was taken for the name, but "Listed Party"`,
		`{"who":"Viktor Dorokhin","document":"P1"}`:      `no column was taken for the name, but "who"`,
		"name,name 2\nViktor,Dorokhin":                   `the column "name 2" may hold whole names or parts`,
		"name,aliases\n":                                 "the list has no entries",
		"name,aliases\nAcme,A\nGlobex":                   "line 3: the row has 1 of the header's 2 cells",
		`["A"]`:                                          "line 1: an entry must be a JSON object",
	} {
		if list, err := listfile.Read(strings.NewReader(file), files.Options{}); list.Entries != nil || !strings.HasPrefix(fmt.Sprint(err), want) {
			t.Errorf("%s gave %v, %v; want %s", file, list.Entries, err, want)
		}
	}
}

func TestLabelledIdentifiers(t *testing.T) {
	entries := readShared(t, "ofac_sdn_entities.csv").Entries
	if len(entries) != 3673 || entries[0].ID != "36" {
		t.Fatalf("%d entries", len(entries))
	}
	for _, identifier := range []string{"800146749-7", "02696754", "113099127", "IMO 5055293", "HRB 26136", "0980338", "HAVIGB2L", "PMA-910805"} {
		if !slices.ContainsFunc(entries, func(e lists.Entry) bool { return slices.Contains(e.Identifiers, identifier) }) {
			t.Errorf("no entry has the identifier %s", identifier)
		}
	}
}

func TestOwnColumnsAreRecognised(t *testing.T) {
	for _, c := range []struct{ file, want string }{
		{"id,Full Name,Document\n1,Viktor Dorokhin,P4410021", "Viktor Dorokhin # P4410021"},
		{"Name,Aliases,Registration Number\nAcme Arms Ltd,\"Globex Trading; Initech Exports\",RN-555",
			"Acme Arms Ltd = Globex Trading|Initech Exports # RN-555"},
		{"tracking_number,last_name,first_name,middle_name,number,number_type\n1,Hallam,Ray,L,900000001,SSN/ITIN",
			"Ray L Hallam # 900000001"},
		{"number,name\n1,Acme", "Acme"},
		{"Name,Surname\nJin,Na", "Jin Na"},
		{"Name,Surname\nRay Hallam,HALLAM", "Ray Hallam"},
		{"Name,Company\nRay Hallam,Acme", "Ray Hallam"},
		{"Blocked\n\nCompany;AKA 1;AKA 2;Tax ID\nAcme;Globex;Initech;\"1234, 5678\"",
			"Acme = Globex|Initech # 1234, 5678|1234|5678"},
		{"name,aliases\nAcme,\"Globex Trading, Initech Exports\"",
			"Acme = Globex Trading, Initech Exports|Globex Trading|Initech Exports"},
		{"name,aliases\nRay Hallam,\"Hallam, Raymond\"", "Ray Hallam = Hallam, Raymond"},
		{"document,reason\nP1,stolen passport", "# P1"},
		{"name,type,DOB,nationality,weak alias\nRay,Individual,01/02/1970,\"GB, Ireland\",R",
			"Ray ~ R : person * 1970-02-01|1970-01-02 @ GB|IE"},
		{"name,country\nRay,NA", "Ray @ NA"},
		{"name,country\nRay,na", "Ray"},
		{"name,DOB\nRay,01/02/1970\nJo,12/25/1970", "Ray * 1970-01-02"},
		{"name,DOB\nRay,1970|3/4/71", "Ray"},
		{"name,DOB\nRay,1900-01-01", "Ray"},
		{"name,DOB\nRay,circa 1970|Mar 1971|1960-1962|1975-00-00", "Ray * 1968/1972|1971-03|1960/1962|1975"},
	} {
		if got := brief(read(t, []byte(c.file)).Entries[0]); got != c.want {
			t.Errorf("%s\n got %s\nwant %s", c.file, got, c.want)
		}
	}
}

func TestSummarySaysWhatEachColumnWasTakenFor(t *testing.T) {
	list, err := listfile.Read(strings.NewReader("Who,Country,Since\nAcme,Peru,2019"),
		files.Options{Map: map[string]string{"name": "who"}})
	want := []listfile.Column{{Name: "Who", As: "name"}, {Name: "Country", As: "countries"}, {Name: "Since", As: "fields"}}
	if diff := cmp.Diff(want, list.Summary.Columns); err != nil || diff != "" {
		t.Fatal(err, diff)
	}
	if got := string(list.Entries[0].Fields); got != `{"country":"Peru","since":"2019"}` {
		t.Errorf("the fields are %s", got)
	}
}

func TestIDsAreDistinctAndOutlastOtherRows(t *testing.T) {
	old := read(t, []byte("id,name,document\n,Ray,1\n,Ray,2\n,Jo,\n,Jo,\n7,Al,\n7,Bo,\n,Cy,3")).Entries
	next := read(t, []byte("id,name,document\n,New,\n,Cy,4\n7,Bo,\n7,Al,\n,Jo,\n,Jo,\n,Ray,2\n,Ray,1")).Entries
	if c := lists.New(old).Diff(next); len(c.Added) != 1 || len(c.Changed) != 1 || len(c.Removed) != 0 {
		t.Errorf("the changes are %+v", c)
	}
}
