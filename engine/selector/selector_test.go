package selector_test

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/engine/selector"
)

const acme = `{"name": "Acme Ltda", "national_id": "05.246.123/0001-20", "country": "BR", "type": "LLC",
	"business_description": "Fuel and groceries", "employees": 12, "revenue": 1000000, "founded": "2002-08-22",
	"active": true, "closed_at": null, "tags": ["fuel", "retail"], "codes": [47, 61], "filings": [{"late": false}],
	"address": {"city": "Brasília", "zip code": "71200"}, "huge": 12345678901234567890,
	"members": [{"name": "Ana", "document": "1", "share": 60}, {"name": "Rui", "document": "2"}]}`

func envOf(t testing.TB, company string) selector.Env {
	t.Helper()
	parsed, err := score.ParseCompany([]byte(company))
	if err != nil {
		t.Fatal(err)
	}
	return selector.Env{Company: parsed, Evaluation: &score.Evaluation{
		Status: score.Processed, CreatedAt: time.Date(2026, 3, 4, 5, 6, 7, 8000, time.UTC),
		Scores: score.Scores{PositiveScore: 3, NegativeScore: 1, TrustScore: 2, AlgorithmsSelected: 3, AlgorithmsConcluded: 2},
		Runs: []score.Run{
			{AlgorithmVersion: score.AlgorithmVersion{Name: "ownership"}, Result: score.Positive},
			{AlgorithmVersion: score.AlgorithmVersion{Name: "sanctions"}, Result: score.Negative},
			{AlgorithmVersion: score.AlgorithmVersion{Name: "registry"}, Status: score.Failed},
		},
	}}
}

func compiled(t testing.TB, source string) *selector.Expression {
	t.Helper()
	expression, err := selector.CompileFilter(source)
	if err != nil {
		t.Fatalf("%.100s: %v", source, err)
	}
	return expression
}

func TestTrueExpressionsAndTheirNegations(t *testing.T) {
	env := envOf(t, acme)
	for _, source := range []string{
		`true`,
		`company.country == "BR" && len(company.members) > 0`,
		`company.employees % 5 == 2 and company.employees % 2.5 == 2 and len(company.tags) % 2 == 0 and 0 % 0.5 == 0`,
		`company.employees in [1, 12] && len(company.tags) in [2] && 47 in company.codes && 2 in [len(company.tags)]`,
		`company.revenue in 1..5000000 && 2.5 not in 1..5 && company.absent not in 0..1`,
		`company.tags not in ["fuel"] && company.codes in [[47, 61]] && "city" in company.address && 1 not in company.address`,
		`company.absent == nil && company.absent != "x" && company.absent.deeper[0].still == nil && company?.closed_at == nil`,
		`(company.absent ?? 5) > 4 && (company.members[7].name ?? "") == "" && company.members[-1].name == "Rui"`,
		`company.absent not in ["x"] && "x" not in company.absent && company.absent not contains "x" && company.absent not matches ""`,
		`company.address["zip code"] == "71200" && company[lower("NAME")] == company.name`,
		`company.address == {city: "Brasília", "zip code": "71200"} && company.filings[0] == {late: false}`,
		`10 < company.employees <= 12 && company.founded < "2020-01-01" && -company.employees == -12`,
		`company.name matches "(?i)^acme\\b" && company.name startsWith "Ac" && company.name endsWith "da"`,
		`let big = company.employees > 10; big ? company.active : false`,
		`if company.active { company.employees / 8 == 1.5 } else { false }`,
		`2 ** 10 == 1024 && 9007199254740992 * 9007199254740992 > 0 && company.huge == "12345678901234567890"`,
		`all(company.members, .name != "") && any(company.members, #.share == 60) && none(company.tags, # == "x")`,
		`one(company.members, #index == 1) && count(company.members, .share == nil) == 1 && sum(company.codes) == 108`,
		`sum(company.members, .share ?? 0) == 60 && map(company.members, .name) == ["Ana", "Rui"] && count([true, false]) == 1`,
		`find(company.members, .document == "2").name == "Rui" && findIndex(company.tags, # == "x") == nil`,
		`findLast(company.codes, # > 0) == 61 && findLastIndex(company.codes, # > 0) == 1 && len(filter(1..9, # % 3 == 0)) == 3`,
		`first(company.tags) == "fuel" && last(company.tags) == "retail" && take(company.codes, 1) == [47] && company.codes[1:] == [61]`,
		`uniq(concat(company.codes, reverse(company.codes), [len("ab"), 2])) == [47, 61, 2] && flatten([company.codes, [1]]) == [47, 61, 1]`,
		`abs(-1) + ceil(0.1) + floor(1.9) + round(0.5) == 4 && max(company.codes) == 61 && min(3, 2) == 2 && mean(company.codes) == 54`,
		`string(company.revenue) == "1000000" && int("12.7") == 12 && float(" 1e3") == 1000 && type(company.name) == "string"`,
		`upper(trim(" a ")) + "b" == "Ab" && trimPrefix("ab", "a") == trimSuffix("ba", "a") && hasPrefix("ab", "a") && hasSuffix("ab", "b")`,
		`split(company.name, " ")[1] == "Ltda" && "Acme" in split(company.name, " ") && join(company.tags, "+") == "fuel+retail"`,
		`indexOf("aba", "a") + lastIndexOf("aba", "a") == 2 && replace("aa", "a", "b") == "bb" && len(company.address.city) == 8`,
		`company.national_id[:2] == "05" && (company.members | all(.document != ""))`,
		`trust_score == positive_score - negative_score && !complete && status == "processed" && algorithms_selected - algorithms_concluded == 1`,
		`created_at == "2026-03-04T05:06:07Z" && results.sanctions == "negative" && results.registry == nil && results["other"] == nil`,
	} {
		for source, want := range map[string]bool{source: true, "!(" + source + ")": false} {
			if got, err := compiled(t, source).Bool(env); got != want || err != nil {
				t.Errorf("%s = %v, %v", source, got, err)
			}
		}
	}
}

func TestFunctionsOfAnEmptyList(t *testing.T) {
	const source = `let empty = filter(company.members, false); [max(empty), min(empty), sum(empty), mean(empty), all(empty, false)] == [nil, nil, 0, 0, true]`
	if holds, err := compiled(t, source).Bool(envOf(t, acme)); !holds {
		t.Errorf("not as documented: %v", err)
	}
}

func TestCompileErrors(t *testing.T) {
	for source, want := range map[string]string{
		" ":                               "0:0 the expression is empty",
		"true &&\n  compani.active":       `2:3 unknown variable compani; did you mean "company"?`,
		`country == "BR"`:                 "1:1 unknown variable country; did you mean company.country",
		`company.a == null`:               `1:14 unknown variable null; did you mean "nil"?`,
		`trust_score > 0`:                 "1:1 unknown variable trust_score; a selector runs before scoring",
		`$env.fuel > 0`:                   "1:1 unknown variable $env",
		`let $env = 1; true`:              "1:5 $env is already a variable",
		`lowr(company.name) == ""`:        `1:1 unknown function lowr; did you mean "lower"?`,
		`company.name.startsWith("A")`:    "1:14 values have no methods",
		`company.country = "BR"`:          `1:17 unexpected token Operator("="); to compare, write "=="`,
		`company.country ~= "BR"`:         `1:17 unrecognized character: U+007E '~'; this is expr, not Lua, so write "!="`,
		`#company.members > 0`:            `1:1 unexpected token Operator("#"); this is expr, not Lua, so write len`,
		`company.a AND company.b`:         `1:11 unexpected token Identifier("AND"); write "and"`,
		`company.a OR company.b`:          `1:11 unexpected token Identifier("OR"); write "or"`,
		`len(company.members)`:            "1:1 len(company.members) is a number, but must be a boolean",
		`"yes"`:                           `1:1 "yes" is a string, but must be a boolean`,
		`nil`:                             "1:1 nil is nil, but must be a boolean",
		`company`:                         "1:1 company is an object, but must be a boolean",
		`company.a && 1`:                  "1:14 1 is a number, but must be a boolean",
		`len(company.name) > "3"`:         `1:21 "3" is a string, but must be a number`,
		`now() > company.a`:               "1:1 now is not available",
		`keys(company)[0] == "a"`:         "1:1 keys is not available",
		`reduce(company.a, #acc + #) > 0`: "1:1 reduce is not available",
		`len() > 0`:                       "1:1 too few arguments for len",
		`abs(1, 2) > 0`:                   "1:1 too many arguments for abs",
		`all(company.members, #share)`:    "1:22 unknown variable #share; did you mean #.share?",
		`company.id == 9007199254740993`:  "1:15 an integer this large is a string",
		`company.name matches company.a`:  "1:30 the pattern after matches must be a string in quotes",
		`company.name matches "("`:        "1:22 error parsing regexp",
		`company.a matches "(abc){999}"`:  "1:19 the expression's patterns have more than the limit",
		`false; true`:                     "1:1 only let may end with a semicolon",
		`company.a == b"x"`:               "1:14 only JSON values",
	} {
		_, err := selector.Compile(source)
		faults, _ := errors.AsType[score.Diagnostics](err)
		if len(faults) != 1 || !strings.HasPrefix(placed(faults[0]), want) {
			t.Errorf("%s: got %#v, want %s", source, faults, want)
		}
	}
}

func placed(fault score.Diagnostic) string {
	return fmt.Sprintf("%d:%d %s", fault.Line, fault.Column, fault.Message)
}

func TestRunErrors(t *testing.T) {
	env := envOf(t, acme)
	for source, want := range map[string]string{
		`company.profit > 0`:                    "1:9 company.profit is missing or null, but must be a number; give it a default, as in (company.profit ?? 0)",
		`company.listed`:                        "1:9 company.listed is missing or null, but must be a boolean; give it a default, as in (company.listed ?? false)",
		`true && company.a.b`:                   "1:19 company.a.b is missing or null, but must be a boolean; give it a default, as in (company.a.b ?? false)",
		`len(company.loans) > 0`:                "1:13 company.loans is missing or null, but must be a string or a list or an object",
		`all(company.members, .share > 0)`:      "1:23 company.members[1].share is missing or null, but must be a number; give it a default, as in (.share ?? 0)",
		`let p = company.profit; p > 0`:         "1:25 company.profit is missing or null, but must be a number; give it a default, as in (p ?? 0)",
		`company.profit > company.revenue`:      "1:9 company.profit is missing or null",
		`company.name > company.revenue`:        "1:14 company.name is a string and company.revenue is a number",
		`max(map(company.members, .share)) > 0`: "1:5 map(company.members, .share) holds nil, but each item must be a number",
		`company.name`:                          "1:9 company.name is a string, but must be a boolean",
		`company.founded > 2000`:                "1:9 company.founded is a string, but must be a number",
		`company.name.first == ""`:              "1:14 company.name is a string, but must be an object",
		`company.address[0] == ""`:              "1:16 company.address is an object, but must be a list",
		`1 / (company.employees - 12) > 0`:      "1:3 division by zero: company.employees - 12 is 0",
		`10 ** 400 > 0`:                         "1:4 10 ** 400 is too large a number",
		`2 ** 0.5 > 0`:                          "1:6 0.5 must be a whole number",
		`company.tags[1e300] == nil`:            "1:13 1e+300 must be a whole number",
		`float("NaN") > 0`:                      `1:1 "NaN" is a string that does not spell a number`,
		`uniq(company.members) == []`:           "1:14 company.members holds an object",
	} {
		_, err := compiled(t, source).Bool(env)
		if fault, _ := errors.AsType[score.Diagnostic](err); !strings.HasPrefix(placed(fault), want) {
			t.Errorf("%s:\n got %s\nwant %s", source, placed(fault), want)
		}
	}
}

func TestNumber(t *testing.T) {
	env := envOf(t, acme)
	for source, want := range map[string]float64{`trust_score * 2`: 4, `len(company.members)`: 2, `company.absent ?? -1`: -1} {
		if got, err := compiled(t, source).Number(env); got != want || err != nil {
			t.Errorf("%s = %v, %v", source, got, err)
		}
	}
	for _, source := range []string{`complete`, `company.absent`, `company.name`, `1e308 * 10`, `1e308 * 10 - 1e308 * 10`} {
		if got, err := compiled(t, source).Number(env); err == nil {
			t.Errorf("%s = %v, want an error", source, got)
		}
	}
}

func TestUsesCompany(t *testing.T) {
	if compiled(t, `trust_score > 0 && status != "company"`).UsesCompany() || !compiled(t, `complete || company.active`).UsesCompany() {
		t.Error("UsesCompany does not follow the variables")
	}
}

func TestExplain(t *testing.T) {
	source := `let n = 20; company.address.city == "Lima" || (company.employees < n && all(company.members, .share > 50)) || len(company.members) > len(company.tags)`
	want := []selector.Clause{
		{Text: `company.address.city == "Lima"`, Value: false, Fields: []selector.Field{{Path: "company.address.city", Value: "Brasília"}}},
		{Text: `company.employees < n`, Value: true, Fields: []selector.Field{{Path: "company.employees", Value: 12.0}}},
		{
			Text:   `all(company.members, .share > 50)`,
			Error:  "company.members[1].share is missing or null, but must be a number; give it a default, as in (.share ?? 0)",
			Fields: []selector.Field{{Path: "company.members[0].share", Value: 60.0}, {Path: "company.members[1].share", Value: nil}},
		},
		{
			Text: `len(company.members) > len(company.tags)`, Value: false,
			Fields: []selector.Field{{Path: "company.members", Value: "(a list of length 2)"}, {Path: "company.tags", Value: []any{"fuel", "retail"}}},
		},
	}
	if diff := cmp.Diff(want, compiled(t, source).Explain(envOf(t, acme))); diff != "" {
		t.Error(diff)
	}
}

func TestConcurrentRunsShareNothing(t *testing.T) {
	expression := compiled(t, `sum(company.members, .share) + len(results)`)
	var group sync.WaitGroup
	for i := range 8 {
		env := envOf(t, fmt.Sprintf(`{"name": "a", "national_id": "1", "members": [{"share": %d}]}`, i))
		env.Evaluation.Runs = env.Evaluation.Runs[:i%3]
		group.Go(func() {
			for range 500 {
				expression.Explain(env)
				if got, err := expression.Number(env); got != float64(i+i%3) || err != nil {
					t.Errorf("company %d gave %v, %v", i, got, err)
					return
				}
			}
		})
	}
	group.Wait()
}

func BenchmarkBool(b *testing.B) {
	env := envOf(b, acme)
	for _, source := range []string{
		`true`, `company.type != "Sole"`, `company.employees > 0`, `company.type in ["LLC", "Corp", "PLC"] && len(company.filings) > 0`,
	} {
		expression := compiled(b, source)
		b.Run(source, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if selected, err := expression.Bool(env); !selected {
					b.Fatal(err)
				}
			}
		})
	}
}
