package engine_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/assay-engine/assay/engine"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/engine/selector"
)

// misspelt gives each fault as "LINE spelling>code".
func misspelt(err error) string {
	if err == nil {
		return ""
	}
	var faults []string
	for _, fault := range score.DiagnosticsOf(err) {
		quoted := strings.Split(fault.Message, `"`)
		if len(quoted) != 5 {
			return err.Error()
		}
		faults = append(faults, fmt.Sprintf("%d %s>%s", fault.Line, quoted[1], quoted[3]))
	}
	return strings.Join(faults, ", ")
}

// scriptOf has the top on line 1, the selector on line 2, and the two phases on lines 3 and 4.
func scriptOf(top, selector, generate, evaluate string) string {
	return fmt.Sprintf("%s\nreturn { name = 'a', should_run_for = [==[ %s ]==],\n"+
		"generate_context = function(co) %s end,\nevaluate_context = function(ctx) %s end }", top, selector, generate, evaluate)
}

func TestSelectorsMustSpellCountriesAsCodes(t *testing.T) {
	for text, want := range map[string]string{
		`company.country == "UK"`:                                "1 UK>GB",
		`"br" != company["country"]`:                             "1 br>BR",
		`(company?.country ?? "") not in ["GBR", "DE", "Spain"]`: "1 GBR>GB, 1 Spain>ES",
		`upper(trim(company.country)) == "UK"`:                   "1 UK>GB",
		`lower(company.country) == "uk"`:                         "1 uk>gb",
		`let c = company.country; let l = ["USA"]; c in l`:       "1 USA>US",
		`any(["UK"], # == company.country)`:                      "1 UK>GB",
		`({UK: true, FR: true})[company.country] ?? false`:       "1 UK>GB",
		`company.country in ["UK"] && company.country in ["GB"]`: "1 UK>GB",
		`company.country == "UK" || company.country == "GB"`:     "",
		`company.country in ["UK", "GB"]`:                        "",
		`lower(company.country) == "br"`:                         "",
		`company.country in ["", "EU", "Atlantis", "n/a"]`:       "",
		`company.original_country == "UK"`:                       "",
		`company.parent.country == "UK" || company.type == "sa"`: "",
		`any(company.members, .country == "UK")`:                 "",
	} {
		if got := misspelt(selector.CheckCountries(text)); got != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
		_, err := engine.CompileNew(scriptOf("", text, "return {}", "return 'positive'"), 1)
		if got, want := misspelt(err), strings.ReplaceAll(want, "1 ", "2 "); got != want {
			t.Errorf("%s in a script: got %q, want %q", text, got, want)
		}
	}
}

func TestScriptsMustSpellCountriesAsCodes(t *testing.T) {
	const has = "local function has(l, x) for _, v in ipairs(l) do if v == x then return true end end end "
	var tangle strings.Builder
	tangle.WriteString("local function f0(x) return x end ")
	for i := range 50 {
		fmt.Fprintf(&tangle, "local function f%d(x) x = x or x; return {f%d(x), f%[2]d(x), f%[2]d(x)} end ", i+1, i)
	}
	for _, c := range []struct{ top, generate, evaluate, want string }{
		{"", `return { a = co.country == "UK" }`, "", "3 UK>GB"},
		{"", `local c = (co.country or ""):upper(); if not ("GBR" ~= c) then return {} end`, "", "3 GBR>GB"},
		{"", `return { where = co["country"] }`, `if ctx.where == "br" then return "negative" end`, "4 br>BR"},
		{"", `local out = {}; out.a = { co.country }; return out`, `return ctx.a[1] == "br"`, "4 br>BR"},
		{"", `return co`, `return ctx.country == "Iran"`, "4 Iran>IR"},
		{`local HOME = "UK"`, `return { co.country == HOME }`, "", "1 UK>GB"},
		{`local RISKY = { IRN = true, ["Cuba"] = true, KP = true }`, `return { RISKY[co.country] }`, "", "1 Cuba>CU, 1 IRN>IR"},
		{`local A, B = { UK = 1 }, { GB = 2 }`, `return { A[co.country], B[co.country] }`, "", "1 UK>GB"},
		{`local S = {} for _, c in ipairs({ "UK" }) do S[c] = true end`, `return { S[co.country] }`, "", "1 UK>GB"},
		{"", `return { table.contains({ "PT", "Brasil" }, co.country) }`, "", "3 Brasil>BR"},
		{has, `return { has({ "UK" }, co.country), has({ "sa" }, co.type) }`, "", "3 UK>GB"},
		{"", `return { string.lower(co.country) == "uk", co.country:lower() == "br" }`, "", "3 uk>gb"},
		{tangle.String(), `f50("FR"); return { co.country == "UK" }`, "", "3 UK>GB"},

		{"", `return { co.country == "UK" or co.country == "GB" }`, "", ""},
		{`local T = { UK = true, GB = true }`, `return { T[co.country] }`, "", ""},
		{`local FIX = { UK = "GB" }`, `return { FIX[co.country] or co.country }`, "", ""},
		{"", `local c = co.country; if c == "UK" then c = "GB" end`, "", ""},
		{"", `local c = co.country; c = c:lower(); return { c == "br" }`, "", ""},
		{"", `local c = co.country; do local c = co.type; return { c == "sa" } end`, "", ""},
		{"", `for _, co in ipairs(co.members) do if co.country == "UK" then return {} end end`, "", ""},
		{"", `return { country = co.original_country, id = co.country }`, `return ctx.country == "UK"`, ""},
		{`local NAME = { BR = "Brazil" }`, `return { NAME[co.country] == "Brazil" }`, "", ""},
		{`local function f(x) return f(x) end`, `return f(co.country)`, "", ""},
	} {
		source := scriptOf(c.top, "true", c.generate, c.evaluate)
		if _, err := engine.CompileNew(source, 1); misspelt(err) != c.want {
			t.Errorf("%.300s\ngot %q, want %q", source, misspelt(err), c.want)
		}
	}
}

func TestOldDecisionsKeepTheirSpellingAndNewOnesGetTheCode(t *testing.T) {
	source := scriptOf("", `company.country == "UK"`, "return {}", "return 'positive'")
	old, err := engine.Compile(source, 1)
	if err != nil {
		t.Fatal(err)
	}
	company, err := score.ParseCompany([]byte(`{"name":"A","national_id":"1","country":"UK"}`))
	if err != nil {
		t.Fatal(err)
	}
	release, past := engine.NewRelease([]*engine.Algorithm{old}, nil), score.NewEvaluation(company, score.Now())
	release.Begin(past, company)
	release.Settle(past, company)
	if replay, err := release.Replay(past); err != nil || !replay.Matches || past.TrustScore != 1 {
		t.Errorf("scored %v, and replayed as %+v, %v", past.TrustScore, replay, err)
	}
	const want = `{"name":"A","national_id":"1","country":"GB","original_country":"UK"}`
	if now := release.Evaluate(t.Context(), company, score.Now(), nil); string(now.Company) != want {
		t.Errorf("a new evaluation holds %s", now.Company)
	}
}
