package selector_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/engine/selector"
)

func largeCompany(t *testing.T) selector.Env {
	members := make([]string, 50_000)
	for i := range members {
		members[i] = fmt.Sprintf(`{"name": "Maria da Silva %d", "document": "%011d", "share": 1}`, i, i)
	}
	return envOf(t, fmt.Sprintf(`{"name": "Co-op", "national_id": "1", "text": %q, "members": [%s]}`,
		strings.Repeat("é a", 500_000), strings.Join(members, ",")))
}

func TestHonestWorkOnALargeCompanyPasses(t *testing.T) {
	env := largeCompany(t)
	for _, source := range []string{
		`all(company.members, .document != "" && (.share ?? 0) > 0 && lower(.name) contains "silva" && .name not in ["a", "b"])`,
		`all(company.members, .document matches "^[0-9]{11}$" && .share < len(company.members))`,
		`len(uniq(map(company.members, .document))) == len(company.members)`,
		`sum(filter(company.members, len(split(.name, " ")) > 1), .share) == 50000`,
		`lower(company.text) not contains "casino"`,
	} {
		expression := compiled(t, source)
		if got, err := expression.Bool(env); !got {
			t.Errorf("%s: %v", source, err)
		}
		if clause := expression.Explain(env)[0]; clause.Value != true || len(clause.Fields) > 10 {
			t.Errorf("%s is explained as %v", source, clause)
		}
	}
}

// doubling declares x0, and then each of x1 to x40 from the one before.
func doubling(first, next string) string {
	source := "let x0 = " + first + "; "
	for i := range 40 {
		source += fmt.Sprintf("let x%d = %s; ", i+1, strings.ReplaceAll(next, "x", fmt.Sprint("x", i)))
	}
	return source
}

func TestRunawaysMeetALimit(t *testing.T) {
	env := largeCompany(t)
	for source, want := range map[string]score.Limit{
		`all(company.members, all(company.members, true))`:                            "fuel",
		`all(company.members, company == company)`:                                    "fuel",
		`all(company.members, # in company.members)`:                                  "fuel",
		`all(company.members, company.text not contains "zz")`:                        "fuel",
		`all(company.members, len(company.text) > 0)`:                                 "fuel",
		`all(company.members, all(company.members, 1e308 % 3e-308 >= 0))`:             "fuel",
		`map(company.members, upper(company.text)) == []`:                             "fuel",
		`map(company.members, map(1..9, ({}))) == []`:                                 "fuel",
		`company.text matches "(.*a){100}z"`:                                          "fuel",
		doubling("[1]", "[x, x]") + "x40 == x40":                                      "fuel",
		doubling("[1]", "[x, x]") + "flatten(x40) == []":                              "fuel",
		doubling("company.name", "x + x") + "x40 == nil":                              "fuel",
		doubling(`"ab"`, "x + x") + "x40 == nil":                                      "memory",
		doubling("[1]", "concat(x, x)") + "x40 == nil":                                "fuel",
		`all(company.members, reverse(company.members) != nil)`:                       "memory",
		"let m = company.members; concat(" + strings.Repeat("m, ", 200) + "m) == nil": "fuel",
		`len(1..9000000000) > 0`:                                                      "memory",
		`replace(company.text, "", company.text) == ""`:                               "memory",
		`join(map(company.members, .name), company.text) == ""`:                       "memory",
		`split(company.text, "") == []`:                                               "memory",
	} {
		expression := compiled(t, source)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := expression.Bool(env)
		runtime.ReadMemStats(&after)
		if err == nil || score.DiagnosticsOf(err)[0].Limit != want {
			t.Errorf("%.80s: got %v, want the %s limit", source, err, want)
		}
		if allocated := (after.TotalAlloc - before.TotalAlloc) >> 20; allocated > 100 {
			t.Errorf("%.80s allocated %d MiB", source, allocated)
		}
	}
}

func TestOversizedSourceIsRefused(t *testing.T) {
	for _, source := range []string{
		strings.Repeat(" ", 1<<20) + "true",
		strings.Repeat("!", 5000) + "true",
		strings.Repeat("(", 60) + "true" + strings.Repeat(" ?: false)", 60),
		strings.Repeat("(1 < ", 60) + "1" + strings.Repeat(" < 2 ? 1 : 2)", 60),
	} {
		if _, err := selector.Compile(source); err == nil || score.DiagnosticsOf(err)[0].Limit != "size" {
			t.Errorf("%.80s: got %.200v, want the size limit", source, err)
		}
	}
}

func TestAFaultDoesNotPrintAHugeTree(t *testing.T) {
	source := "len(keys(" + strings.Repeat("(", 60) + "true" + strings.Repeat(" ?: false)", 60) + "))"
	if _, err := selector.Compile(source); err == nil || len(score.DiagnosticsOf(err)) != 1 {
		t.Errorf("got %.200v", err)
	}
}

func FuzzExpression(f *testing.F) {
	f.Add(`let n = 2; all(company.members[:n], .share ?? 0 > 1) || company.name matches "a+" ? 1 % n : max([1, n])`)
	env := envOf(f, acme)
	f.Fuzz(func(t *testing.T, source string) {
		expression, err := selector.CompileFilter(source)
		if err == nil {
			expression.Explain(env)
			_, err = expression.Bool(env)
		}
		if err != nil && (strings.Contains(err.Error(), "runtime error") || strings.Contains(err.Error(), "interface conversion")) &&
			!strings.Contains(source, "runtime") && !strings.Contains(source, "interface") {
			t.Errorf("%s: %v", source, err)
		}
	})
}
