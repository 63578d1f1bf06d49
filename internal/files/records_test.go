package files

import (
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/assay-engine/assay/engine/score"
)

func TestStrayQuotesAreText(t *testing.T) {
	for line, want := range map[string]string{
		`The 12" Vinyl Co,1`:           `The 12" Vinyl Co|1`,
		`"Aurora" Ltd,1,"x"`:           `"Aurora" Ltd|1|x`,
		`"Aurora, Sul" Ltd,1`:          `"Aurora, Sul" Ltd|1`,
		`"A" and "B",1`:                `"A" and "B"|1`,
		`"The "Best" Co, Inc",1,"x"`:   `The "Best" Co, Inc|1|x`,
		`"Say "hi", ok",1`:             `Say "hi", ok|1`,
		`"The 12" Vinyl Co","1","x"`:   `The 12" Vinyl Co|1|x`,
		`"ООО "Ромашка"",1`:            `ООО "Ромашка"|1`,
		`"ООО "Ромашка",1,"x"`:         `ООО "Ромашка|1|x`,
		`""Aurora" Ltd",1`:             `"Aurora" Ltd|1`,
		` "A ""B""" ,"",`:              `A "B"||`,
		"5\" disk,\"two\nlines\",\"\"": "5\" disk|two\nlines|",
		`"a "b" c,1`:                   errStrayQuote.Error(),
		"\"open,1\n\"B\",2":            errOpenQuote.Error(),
	} {
		cells, err := newRecordReader(strings.NewReader(line), ',').read()
		got := strings.Join(cells, "|")
		if err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("%s gives %s, want %s", line, got, want)
		}
	}
}

func sample(t *testing.T, name string) string {
	data, err := os.ReadFile("testdata/" + name)
	must(t, err)
	return string(data)
}

func TestRegistersAsTheyArePublished(t *testing.T) {
	for _, c := range []struct {
		file    string
		options Options
		want    map[string][]any
	}{
		{"bare_quotes.csv", Options{}, map[string][]any{
			"name": {"Orvena Mills SA", `The 12" Vinyl Co`}, "address": {`Edifício "Aurora", sala 2`, "High St"},
		}},
		{"companies_house.csv", Options{Set: map[string]string{"country": "GB"}}, map[string][]any{
			"national_id":            {"SC200002", "08200001", "08200001", "08200001"},
			"regaddress_pobox":       {"4385", "12", "PO BOX 77", nil},
			"incorporationdate":      {"2012-09-11", "2010-09-21", "2015-02-01", "2016-04-03"},
			"accounts_accountrefday": {30.0, 30.0, 30.0, 30.0},
		}},
		{"gleif.csv", Options{Map: map[string]string{"country": "Entity.LegalAddress.Country"}}, map[string][]any{
			"name":                              {"Norvex GmbH", "Harbor Tools Inc", "Old Mill Ltd", "Kalahari Ore"},
			"country":                           {"DE", "US", "GB", "NA"},
			"entity_legaladdress_postalcode":    {"10115", "19801", "LS1 1AA", "10005"},
			"entity_legaladdress_addressnumber": {"12", "400", "7A", "9"},

			"entity_registrationauthority_registrationauthorityentityid": {"HRB 1234", "5512345", "4410299", "2231"},
		}},
		{"receita_no_header.csv", Options{Encoding: "latin1", Columns: []string{"cnpj", "name", "", "", "capital"}},
			map[string][]any{
				"national_id": {"01234567", "07654321"}, "name": {"PADARIA SÃO BENTO LTDA", "AÇOS NORVEX S.A."},
				"capital": {120000.0, 1061004.23}, "column_6": {"01", "05"},
			}},
	} {
		got := map[string][]any{}
		for _, row := range companies(t, sample(t, c.file), c.options) {
			company, err := score.ParseSubmission([]byte(row))
			must(t, err)
			for field := range c.want {
				got[field] = append(got[field], company.Data.Field(field).Any())
			}
		}
		if diff := cmp.Diff(c.want, got); diff != "" {
			t.Errorf("%s: %s", c.file, diff)
		}
	}
}

func TestNoCompanyIsTakenForAHeader(t *testing.T) {
	receita, none := sample(t, "receita_no_header.csv"), []string{`line 1: the file seems to have no header`}
	byValue := Options{Encoding: "latin1", Map: map[string]string{"national_id": "01234567", "name": "2062"}}
	given := Options{Columns: []string{"name", "national_id"}}
	runScenarios(t, []scenario{
		{"no options", receita, Options{}, none},
		{"mapped by its values", receita, byValue, none},
		{"years in a header", "firm,reg,2024\nA,1,2", Options{Map: map[string]string{"name": "firm", "national_id": "reg"}},
			[]string{`2 {"name":"A","national_id":"1","2024":2}`}},
		{"given", "A\t1\nB, Inc\t2\n", given, []string{`1 {"name":"A","national_id":"1"}`, `2 {"name":"B, Inc"`}},
		{"given to a sheet", workbook(t, map[string][][]any{"Data": {{"A\nB", 1}, {"C", 2, "x"}}}), given,
			[]string{`1 {"name":"A\nB","national_id":"1"}`, `2 {"name":"C","national_id":"2","column_3":"x"}`}},
		{"given twice", "Name,Reg\nA,1\n", given, []string{"line 1: the file has a header"}},
		{"too many given", "A\nB\n", given, []string{"--columns: names 2 columns, but the rows have 1"}},
		{"given to JSON", "{}", given, []string{"--columns: is only for"}},
	})
}

func TestUsualNamesAndMissingValues(t *testing.T) {
	one := []string{`3 {"name":"A","national_id":"01"}`}
	runScenarios(t, []scenario{
		{"English", "Report,of,all,firms\nCompany Name,CompanyNumber\nA,01", Options{}, one},
		{"Portuguese", "\nRAZÃO SOCIAL;CNPJ\nA;01", Options{}, one},
		{"no accent", "\nrazao_social;cnpj\nA;01", Options{}, one},
		{"its own name wins", "name,legal name,cnpj\nA,B,1", Options{}, []string{`2 {"name":"A","legal_name":"B"`}},
		{"two fit", "name,ABN,ACN\nA,1,2", Options{}, []string{`line 1: the national_id may be in any of "ABN", "ACN"`}},
		{"one is chosen", "name,ABN,ACN\nA,1,2", Options{Map: map[string]string{"national_id": "acn"}}, []string{
			`2 {"name":"A","abn":"1","national_id":"2"}`,
		}},
		{"an LEI alone", "name,LEI\nA,X1", Options{}, []string{`2 {"name":"A","lei":"X1","national_id":"X1"}`}},
		{"marks", "name,cnpj,lei,email,region,country_code\nA,1,n/a,N/A,NA,NA\nB,2,NA,-,none,#N/A", Options{}, []string{
			`2 {"name":"A","national_id":"1","region":"NA","country_code":"NA"}`,
			`3 {"name":"B","national_id":"2","region":"none"}`,
		}},
		{"marks as text", "name,cnpj,lei\nA,1,n/a", Options{Text: []string{"lei"}}, []string{
			`2 {"name":"A","national_id":"1","lei":"n/a"}`,
		}},
		{"a note beside a sheet's row", workbook(t, map[string][][]any{"Data": {
			{"name", "cnpj"}, {"A", 1}, {"B", 2, "", "call"}, {"C", 3},
		}}), Options{}, []string{`2 {"name":"A"`, `3 {"name":"B","national_id":"2","column_4":"call"}`, `4 {"name":"C"`}},
	})
}
