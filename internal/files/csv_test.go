package files

import (
	"encoding/csv"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/test/testkit"
)

func TestEverySavingGivesTheSameCompanies(t *testing.T) {
	const clean = "name,national_id,annual_revenue,country\nAçaí Sul,007,12.5,\n\"B, C\",8,,GB\n"
	want := []string{
		`{"name":"Açaí Sul","national_id":"007","annual_revenue":12.5,"country":""}`,
		`{"name":"B, C","national_id":"8","country":"GB"}`,
	}
	_, body, _ := strings.Cut(clean, "\n")
	separated := func(by string) string { return strings.NewReplacer(", ", ", ", ",", by).Replace(clean) }
	for name, file := range map[string]string{
		"clean":              clean,
		"mark":               "\ufeff" + clean,
		"CRLF":               strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":                 strings.ReplaceAll(clean, "\n", "\r"),
		"semicolons":         strings.Replace(separated(";"), "12.5", "12,5", 1),
		"tabs":               separated("\t"),
		"padded":             separated(", "),
		"sep line":           "sep=|\n" + separated("|"),
		"titles":             "[Draft] the \"best\" ones\nName,Export 7,a,b,c,d\n,,,\n" + clean,
		"empty rows":         strings.ReplaceAll(clean, "\n", "\n  \n,,,\n"),
		"empty last column":  strings.ReplaceAll(clean, "\n", ",\n"),
		"ends of rows only":  "name,national_id,annual_revenue,country\n" + strings.ReplaceAll(body, "\n", ",\n"),
		"header spelling":    "NAME ,NationalID,Annual-Revenue, Country\n" + body,
		"header again":       clean + "\ufeffname,national_id,annual_revenue,country",
		"invisible spelling": strings.Replace(clean, "Açaí Sul", " Ac\u0327ai\u0301\u00a0Sul\x00", 1),
	} {
		t.Run(name, func(t *testing.T) {
			if diff := cmp.Diff(want, companies(t, file, Options{})); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestHeadersAndRows(t *testing.T) {
	const top = "name,national_id,note\n"
	runScenarios(t, []scenario{
		{"missing column", "Report\nname;ref\nA;1", Options{}, []string{`line 2: there is no national_id column among "name", "ref"; choose one with --map national_id=COLUMN`}},
		{"unknown column", "name,cnpj\n", Options{Map: map[string]string{"national_id": "cpnj"}}, []string{`--map: there is no column "cpnj" among "name", "cnpj"; did you mean "cnpj"?`}},
		{"unknown text column", top, Options{Text: []string{"notes"}}, []string{`--text: there is no column "notes"`}},
		{"twins", "name,national_id,A b,a-B\n", Options{}, []string{`line 1: columns 3 ("A b") and 4 ("a-B") are both the field a_b`}},
		{"too wide", "name,national_id" + strings.Repeat(",a", maxColumns), Options{}, []string{"line 1: the header is past the limit"}},
		{"map and set", ",name,Trade Name,CIK,country\n0,A,B,01,\n", Options{
			Map: map[string]string{"name": "tradename", "national_id": "cik"}, Set: map[string]string{"country": "US", "type": "Inc"},
		}, []string{`2 {"column_1":0,"original_name":"A","name":"B","national_id":"01","country":"US","type":"Inc"}`}},
		{"bad rows", top + "A,1\nB, Inc,2,\n\"C \"s\" t,3,\n\"D\nE\",4,\nF,5,", Options{}, []string{
			"line 2: the row has 2 of the header's 3 cells", "line 3: the row has more cells", "line 4: a quote is out of place", `5 {"name":"D\nE"`, `7 {"name":"F"`,
		}},
		{"open quote", top + "A,1,\n\"B,2,\nC,3,\n", Options{}, []string{"line 3: a quote is opened and not closed"}},
		{"lost identifiers", top + "A,1.23E+13,\nB,\"5,2E+12\",\nC,1750.0,\nD,N/A,\nE,12E3,", Options{}, []string{
			`line 2: national_id: "1.23E+13" is an identifier that a spreadsheet`, "line 3: national_id", "line 4: national_id", `line 5: national_id: "N/A" is not`, "6 {",
		}},
		{"members", "name,national_id,members\nA,1,Ann\nB,2,n/a", Options{}, []string{`line 2: members: "Ann" is not valid JSON`, `3 {"name":"B","national_id":"2"}`}},
	})
}

func TestColumnTypes(t *testing.T) {
	for _, c := range []struct {
		field, cells string // "|" separates the cells, and the start of what each gives
		options      Options
		want         string
	}{
		{"x", "12|-0.5|+3|.5|1.888E+03|−4", Options{}, "12|-0.5|3|0.5|1.888E+03|-4"},
		{"x", "1,300|1,250,000.5|12,34,567", Options{}, "1300|1250000.5|1234567"},
		{"x", "1.300|12,5|1\u00a0234,5|1'000", Options{}, "1300|12.5|1234.5|1000"},
		{"x", "7|1,300", Options{}, `line 3: x: "1,300" may be 1300 (--decimal point) or 1.300 (--decimal comma)`},
		{"x", "1.5|1,5|1,300", Options{}, `line 4: x: "1,300" may be`},
		{"x", "１２．５|３０", Options{}, "12.5|30"},
		{"x", "7|1,300", Options{Decimal: "comma"}, "7|1.300"},
		{"x", "1.5|2.5|1,5", Options{}, `1.5|2.5|line 4: x: "1,5" is not a plain number in the column's style (--decimal point)`},
		{"x", "12|N/A|-||NaN", Options{}, "12|absent|absent|absent|absent"},
		{"x", "12|about 5", Options{}, `12|"about 5"`},
		{"x", "12|7|$5|31/01/2024", Options{}, `12|7|"$5"|"31/01/2024"`},
		{"x", "2024-01-31|unknown", Options{}, `"2024-01-31"|"unknown"`},
		{"x", "2024-01-31|Feb 2024", Options{}, `"2024-01-31"|line 3: x: "Feb 2024" is not a full date`},
		{"x", "12|about 5", Options{Text: []string{"X"}}, `"12"|"about 5"`},
		{"x", "$12|R$ 5,00|7%|3", Options{}, `line 2: x: "$12" is not a plain number`},
		{"x", "1.5|2|007", Options{}, `1.5|2|"007"`},
		{"x", "90210|01310", Options{}, `"90210"|"01310"`},
		{"x", "90210|01310|1.2E+13", Options{}, `"90210"|"01310"|line 4: x: "1.2E+13" is an identifier`},
		{"x", "1|12345678901234567", Options{}, `"1"|"12345678901234567"`},
		{"x", "1888|1902|2013 (1888)", Options{}, `"1888"|"1902"|"2013 (1888)"`},
		{"x", "EU|NA|AS|7|true", Options{}, `"EU"|"NA"|"AS"|"7"|"true"`},
		{"tax_id", "123|456", Options{}, `"123"|"456"`},
		{"x", "TRUE|False|maybe", Options{}, `true|false|line 4: x: "maybe" is not true or false`},
		{"x", `[1]|{"a":2}|[{`, Options{}, `[1]|{"a":2}|line 4: x: "[{" is not a JSON list`},
		{"x", "31/01/2024|1.2.2024|2024/03/04|5-Jun-2024|July 6, 2024", Options{}, `"2024-01-31"|"2024-02-01"|"2024-03-04"|"2024-06-05"|"2024-07-06"`},
		{"x", "1/31/2024 2:05 PM|1/2/2024|2024-01-02 10:00:00Z", Options{}, `"2024-01-31T14:05:00"|"2024-01-02"|"2024-01-02T10:00:00Z"`},
		{"x", "2024-01-31 02:30 PM|2024-01-31 10:00:00.5 UTC|2024-01-31 10:00 +01:00|2024-01-31 25:61", Options{},
			`"2024-01-31T14:30:00"|"2024-01-31T10:00:00Z"|"2024-01-31T09:00:00Z"|line 5: x: "2024-01-31 25:61" is not a full date`},
		{"x", "2024-01-31T16:00+02:00|2024-01-31 15:00|31/01/2024 23:30 -0300", Options{},
			`"2024-01-31T14:00:00Z"|"2024-01-31T15:00:00"|"2024-02-01T02:30:00Z"`},
		{"x", "2024-01-31 10:00 called the owner|no answer", Options{}, `"2024-01-31 10:00 called the owner"|"no answer"`},
		{"x", "01/01/2024|01/02/2024", Options{}, `line 3: x: "01/02/2024" may be 2024-02-01 (--date-order dmy) or 2024-01-02 (--date-order mdy)`},
		{"x", "01/02/2024", Options{DateOrder: "mdy"}, `"2024-01-02"`},
		{"x", "2024-02-29|2023-02-29", Options{}, `"2024-02-29"|line 3: x: "2023-02-29" is not a full date`},
		{"x", "31/01/24", Options{}, `line 2: x: "31/01/24" is not a full date`},
		{"opened_on", "37490", Options{}, `line 2: opened_on: "37490" is not a full date`},
		{"x", "1.2.10|20-00-00|10.0.0.1", Options{}, `"1.2.10"|"20-00-00"|"10.0.0.1"`},
	} {
		file := "name,national_id," + c.field
		for cell := range strings.SplitSeq(c.cells, "|") {
			file += "\nA,1,\"" + strings.ReplaceAll(cell, `"`, `""`) + `"`
		}
		got, want := transcript(file, c.options), strings.Split(c.want, "|")
		for i, line := range got {
			if _, value, ok := strings.Cut(line, `"`+c.field+`":`); ok {
				got[i] = strings.TrimSuffix(value, "}")
			} else if !strings.HasPrefix(line, "line") {
				got[i] = "absent"
			} else if i < len(want) && strings.HasPrefix(line, want[i]) {
				got[i] = want[i]
			}
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s\n%s", c.cells, diff)
		}
	}
}

func TestWhatIsWrittenIsRead(t *testing.T) {
	testkit.Property(t, func(t *rapid.T) {
		var file strings.Builder
		out := csv.NewWriter(&file)
		out.Comma, out.UseCRLF = rapid.SampledFrom([]rune(",;\t")).Draw(t, "separator"), rapid.Bool().Draw(t, "crlf")
		records := [][]string{{"name", "national_id", "amount"}}
		var want, got []map[string]any
		for range rapid.IntRange(1, 8).Draw(t, "rows") {
			name := rapid.StringMatching(`[a-z"=,;]([0-9é"\\,;\t\n {\[]*[a-z"])?`).Draw(t, "name")
			id := rapid.StringMatching(`[0-9]{1,20}`).Draw(t, "id")
			amount := rapid.Float64Range(-1e12, 1e12).Draw(t, "amount")
			records = append(records, []string{name, id, strconv.FormatFloat(amount, 'g', -1, 64)})
			want = append(want, map[string]any{"name": name, "national_id": id, "amount": amount, "members": []any{}})
		}
		if err := out.WriteAll(records); err != nil {
			t.Fatal(err)
		}
		for row, err := range Companies(strings.NewReader(file.String()), Options{Decimal: "point"}) {
			company, invalid := score.ParseCompany(row.JSON)
			if err != nil || invalid != nil {
				t.Fatal(err, invalid)
			}
			got = append(got, company.Data.Any().(map[string]any))
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Fatal(diff)
		}
	})
}

func TestAnyTableGivesValidJSONOrAPlacedFault(t *testing.T) {
	testkit.Property(t, func(t *rapid.T) {
		file := "name;national_id;x\n" + rapid.StringMatching(`(A;1;([-0-9]|[0-9.,/ eE+"\[\]{}:;]|Jan|2024){0,12}\n){1,4}`).Draw(t, "rows")
		for row, err := range Companies(strings.NewReader(file), Options{}) {
			if err == nil && !row.JSON.IsValid() || err != nil && score.DiagnosticsOf(err)[0].Line == 0 {
				t.Fatal(row.JSON, err)
			}
		}
	})
}
