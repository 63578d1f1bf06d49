package main

import (
	"encoding/csv"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/assay-engine/assay/scripts"
)

type object = map[string]any

// inventor makes up data that is unlike the workload's.
type inventor struct{ *rand.Rand }

var syllables = [][]string{
	strings.Fields("ção são lú mé ri ba nhã gô ta vi zé quí"), strings.Fields("mül øst ßen łó ček ğa år ny dor ště wer ził"),
	strings.Fields("ко ва ми дро жен ск ле ту ря бо на щи"), strings.Fields("πα λο κης θε νι μα ρο ξε δη του βα σι"),
	strings.Fields("مح عب ال رح سل يم نو قا دي فا زي كر"), strings.Fields("山 田 東 海 明 華 金 林 光 泰 新 川"),
}

func (r inventor) words(count int) string {
	alphabet, words := syllables[r.IntN(len(syllables))], make([]string, count)
	for i := range words {
		for range 3 + r.IntN(2) {
			words[i] += alphabet[r.IntN(len(alphabet))]
		}
	}
	return strings.Join(words, " ")
}

// company shares a member with the next one, and may have a nominee. Size multiplies all that is in it.
func (r inventor) company(number, size int) object {
	var members []object
	if number%20 < surveyRounds {
		members = append(members, object{"name": "Nominee Services", "document": fmt.Sprint("nominee", number%20)})
	}
	for i := range 2 * size {
		members = append(members,
			object{"name": r.words(2), "document": fmt.Sprint("P-", number+i), "share": 50 / float64(size)})
	}
	extra := object{}
	for range 1 + size/10 {
		extra = object{"parent": extra}
	}
	for i := range 4 * size {
		extra[fmt.Sprint("field_", i)] = r.words(1)
	}
	return object{
		"name": r.words(2) + " Ltda", "national_id": fmt.Sprint("C", number), "country": []string{"BR", "DE", "JP"}[number/10%3], "members": members,
		"business_description": r.words(20 * size), "incorporated_on": fmt.Sprint(1990+r.IntN(35), "-03-14"), "sector": r.IntN(100), "extra": extra,
	}
}

func (r inventor) companies(from, count int) (companies []object) {
	for i := range count {
		companies = append(companies, r.company(from+i, 1))
	}
	return companies
}

// longScript has a line for each sector. Two scripts differ in about half of those lines.
func (r inventor) longScript(lines int) string {
	var script strings.Builder
	script.WriteString("local function risky(sector)\n")
	for i := range lines {
		fmt.Fprintf(&script, "  if sector == %d then return %t end\n", i, r.IntN(2) == 0)
	}
	return script.String() + `end
return {
  name = "long", should_run_for = "true",
  generate_context = function(company) return { risky = risky(company.sector) } end,
  evaluate_context = function(context) return context.risky and "negative" or "positive" end,
}
`
}

// surveyData gives the values that steps name. Those with a dot in their name are files too.
func surveyData(scale int) map[string]string {
	r := inventor{rand.New(rand.NewPCG(1, 2))}
	var listed, tests []object
	for i := range 1000 * scale {
		listed = append(listed, object{"name": r.words(3), "aliases": r.words(2), "identifiers": fmt.Sprint("S-", i)})
	}
	for i := range 20 * scale {
		tests = append(tests,
			object{"name": fmt.Sprint("case ", i), "company": r.company(i, 1), "expect": object{"selected": true}})
	}
	big := r.company(0, 50*scale)
	big["name"], big["national_id"], big["incorporated_on"] = "Grande Ação 東海", "big", "long ago" // which leaves a run to retry
	file, draft := r.companies(1000*scale, 100*scale), r.longScript(200*scale)
	return map[string]string{
		"stored": asJSON(r.companies(0, 1000*scale)), "big.json": asJSON(big), "regular": asJSON(r.company(7, 1)),
		"companies.json": asJSON(file), "companies.csv": asCSV(file), "sanctions.json": asJSON(listed), "sanctions.csv": asCSV(listed),
		"edition.json": asJSON(listed[1:]), "short.csv": "name\nListed\n",
		"live": r.longScript(200 * scale), "long.lua": draft, "quoted": asJSON(draft), "long_test.yaml": asJSON(object{"now": "2026-03-01", "tests": tests}),
		"text": r.words(50 * scale), "crowd": strconv.Itoa(100 * scale), "password": "the password of the survey",
	}
}

func asJSON(value any) string { return string(must(json.Marshal(value, json.Deterministic(true)))) }

func asCSV(rows []object) string {
	table := [][]string{slices.Sorted(maps.Keys(rows[0]))}
	for _, row := range rows {
		var cells []string
		for _, column := range table[0] {
			cell, isText := row[column].(string)
			if !isText {
				cell = asJSON(row[column])
			}
			cells = append(cells, cell)
		}
		table = append(table, cells)
	}
	var text strings.Builder
	check(csv.NewWriter(&text).WriteAll(table))
	return text.String()
}

func (s *site) writeFiles() {
	check(os.CopyFS(filepath.Join(s.dir, "scripts"), scripts.Files))
	for name, content := range s.values {
		if strings.Contains(name, ".") {
			check(os.WriteFile(filepath.Join(s.dir, name), []byte(content), 0o600))
		}
	}
}
