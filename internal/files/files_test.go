package files

import (
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/test/testkit"
)

// transcript gives each row as "LINE JSON", and each fault as its text.
func transcript(file string, options Options) []string {
	var lines []string
	for row, err := range Companies(strings.NewReader(file), options) {
		if err != nil {
			lines = append(lines, err.Error())
		} else {
			lines = append(lines, fmt.Sprintf("%d %s", row.Line, row.JSON))
		}
	}
	return lines
}

// companies gives the JSON of a file that must have no fault.
func companies(t *testing.T, file string, options Options) []string {
	t.Helper()
	var all []string
	for row, err := range Companies(strings.NewReader(file), options) {
		if err != nil {
			t.Fatal(err)
		}
		all = append(all, string(row.JSON))
	}
	return all
}

type scenario struct {
	name, file string
	options    Options
	want       []string // the start of each line of the transcript
}

func runScenarios(t *testing.T, scenarios []scenario) {
	t.Helper()
	for _, s := range scenarios {
		t.Run(s.name, func(t *testing.T) {
			if diff := cmp.Diff(s.want, starts(transcript(s.file, s.options), s.want)); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func starts(lines, want []string) []string {
	for i := range min(len(lines), len(want)) {
		if strings.HasPrefix(lines[i], want[i]) {
			lines[i] = want[i]
		}
	}
	return lines
}

func TestFileFaults(t *testing.T) {
	runScenarios(t, []scenario{
		{"empty", " \n", Options{}, []string{"the file is empty"}},
		{"picture", "\x89PNG\x14\x00", Options{}, []string{"line 1: this is not text"}},
		{"no header", "\"\"\n", Options{}, []string{"line 1: found no row of column names"}},
		{"unknown encoding", "{}", Options{Encoding: "ansi"}, []string{`--encoding: "ansi" is unknown`}},
		{"unknown style", "{}", Options{Decimal: "dot"}, []string{"--decimal: must be point or comma"}},
		{"not UTF-8", "name,national_id\nA,1\n\"B\nM\xfcller\",2\n", Options{}, []string{"line 4: the text is not UTF-8; name its encoding, as in --encoding"}},
		{"said to be UTF-8", "name,national_id\nM\xfcller,2\n", Options{Encoding: "utf8"}, []string{"line 2: the text is not UTF-8"}},
		{"wrong encoding", "name,national_id\nM\xfc,2\n", Options{Encoding: "shift_jis"}, []string{"line 2: the text is not in the encoding"}},
		{"named encoding", "name,national_id\nM\xfcller,2\n", Options{Encoding: "latin1"}, []string{`2 {"name":"Müller"`}},
		{"JSON not UTF-8", "[{},\n{\n\"name\":\"\xfc\"}]", Options{}, []string{"1 {}", "line 3: the text is not UTF-8"}},
	})
}

func TestJSON(t *testing.T) {
	mapped := Options{Map: map[string]string{"name": "company name", "size": "Staff"}, Set: map[string]string{"country": "BR"}}
	runScenarios(t, []scenario{
		{"lines", "\ufeff{\"a\":1}\r\n\r\n{\"a\": 2}\r{\"a\":3}", Options{}, []string{`1 {"a":1}`, `3 {"a": 2}`, `4 {"a":3}`}},
		{"broken first line", "{\"a\":\n{\"a\":2}\n{\"a\":3}\n", Options{}, []string{`1 {"a":`, `2 {"a":2}`, `3 {"a":3}`}},
		{"array", "[\n {\n\"a\":1},\n\n {\"a\":2}, 7\n]\n", Options{}, []string{"2 {\n\"a\":1}", `5 {"a":2}`, "5 7"}},
		{"empty array", "[]", Options{}, nil},
		{"pretty objects", "{\"m\":[\n{\"a\":1}\n]}\n{\n}", Options{}, []string{`1 {"m":[`, "4 {"}},
		{"broken array", "[\n{},\n{\n\"a\":x},\n{}]", Options{}, []string{"2 {}", "line 4: not valid JSON"}},
		{"cut array", "[{},\n{}", Options{}, []string{"1 {}", "2 {}", "line 2: not valid JSON: it ends too soon"}},
		{"comment", "// export\n[\n{}]", Options{}, []string{"line 2: JSON starts here"}},
		{"map and set", `{"CompanyName":"A","name":"a","n":1.50,"country":null}` + "\n" + `{"staff":3,"country":"PT"}` + "\n{x", mapped, []string{
			`1 {"name":"A","original_name":"a","n":1.50,"country":"BR"}`, `2 {"size":3,"country":"PT"}`, "3 {x",
		}},
		{"unknown key", `[{"CompanyName":"A","Stuff":1}]`, mapped, []string{`--map: there is no column "Staff" among "CompanyName", "Stuff"; did you mean "Stuff"?`}},
	})
}

func TestLinesStayRightInALongArray(t *testing.T) {
	const count = 5000
	line := 2
	for row, err := range Companies(strings.NewReader("[\r\n"+strings.Repeat("{\r\n\"a\":1},\r\n", count)+"{}]"), Options{}) {
		if err != nil || row.Line != line {
			t.Fatalf("line %d, %v; want line %d", row.Line, err, line)
		}
		line += 2
	}
	if line != 2*count+4 {
		t.Errorf("stopped before line %d", line)
	}
}

func TestUTF16(t *testing.T) {
	file, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("name\tnational_id\r\n株式会社\t01\r\n")
	if err != nil {
		t.Fatal(err)
	}
	runScenarios(t, []scenario{{"with a mark", file, Options{}, []string{`2 {"name":"株式会社","national_id":"01"}`}}})
}

func TestHugeRowsAreRefusedUnread(t *testing.T) {
	filler := strings.Repeat("some text\n", score.MaxCompanyBytes/5)
	for start, want := range map[string]string{
		"name,national_id\nA,1\n\"B,2\n": "line 3: the row is larger than the limit of 8 MiB; is a quote left open?",
		"[\n\n{\"a\":\"":                 "line 3: the row is larger than the limit of 8 MiB",
	} {
		if start[0] == '[' {
			start += strings.ReplaceAll(filler, "\n", " ")
		}
		file := strings.NewReader(start + filler)
		var last error
		for _, last = range Companies(file, Options{}) {
		}
		if read, _ := file.Seek(0, io.SeekCurrent); fmt.Sprint(last) != want || read > score.MaxCompanyBytes+1<<20 {
			t.Errorf("%v after %d bytes; want %s", last, read, want)
		}
	}
	runScenarios(t, []scenario{{"lines go on", "{}\n" + strings.ReplaceAll(filler, "\n", " ") + "\n{}", Options{}, []string{"1 {}", "line 2: the row is larger", "3 {}"}}})
}

func sharedFile(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile(testkit.SharedData(t, name))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestRealRegisters(t *testing.T) {
	for _, register := range []struct {
		file   string
		mapped map[string]string
		rows   int
		first  map[string]any
	}{
		{"br_receita_companies.csv", map[string]string{"national_id": "cnpj"}, 633, map[string]any{"opening": "2002-08-22", "zip_code": "71.200-010"}},
		{"uk_companies_house.csv", map[string]string{"name": "CompanyName", "national_id": "CompanyNumber"}, 1000, map[string]any{"national_id": "08209948", "companystatus": "Active"}},
		{"us_sec_companies.csv", map[string]string{"national_id": "cik"}, 7605, map[string]any{"national_id": "0000001750", "sp500_founded": nil}},
	} {
		all := companies(t, sharedFile(t, register.file), Options{Map: register.mapped})
		if len(all) != register.rows {
			t.Errorf("%s has %d rows, want %d", register.file, len(all), register.rows)
		}
		for i, data := range all {
			company, err := score.ParseCompany([]byte(data))
			if err != nil {
				t.Fatal(register.file, err)
			}
			for field, want := range register.first {
				if i == 0 && company.Data.Field(field).Any() != want {
					t.Errorf("%s: %s is %v, want %v", register.file, field, company.Data.Field(field).Any(), want)
				}
			}
		}
	}
}

func TestManual(t *testing.T) {
	manual, err := os.ReadFile("../../docs/files.md")
	if err != nil {
		t.Fatal(err)
	}
	example := regexp.MustCompile("(?s)```csv\n(.*?)```.*?```json\n(.*?)\n```").FindStringSubmatch(string(manual))
	if diff := cmp.Diff(strings.Split(example[2], "\n"), companies(t, example[1], Options{})); diff != "" {
		t.Error(diff)
	}
}
