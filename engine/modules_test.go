package engine_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/assay-engine/assay/engine"
	"github.com/assay-engine/assay/engine/sandbox"
	"github.com/assay-engine/assay/engine/score"
)

// requiring has its top on line 1, generate_context on line 3 and evaluate_context on line 4.
func requiring(top, generate, evaluate string) string {
	return top + "\nreturn { name = 'a', should_run_for = 'true',\n" +
		"generate_context = function(company) " + generate + " end,\n" +
		"evaluate_context = function(context) " + evaluate + " end }"
}

func modulesOf(namesAndSources ...string) (modules []score.Module) {
	for pair := range slices.Chunk(namesAndSources, 2) {
		modules = append(modules, score.Module{Name: pair[0], Source: pair[1]})
	}
	return modules
}

func tryOnce(algorithm *engine.Algorithm, trace *sandbox.Trace) *score.Run {
	return algorithm.Try(must(score.ParseSubmission([]byte(`{"name":"A","national_id":"1"}`))), time.Now(), nil, trace)
}

func TestFaultsOfModulesNameTheirFileAndLine(t *testing.T) {
	available := modulesOf(
		"dates", "return {}", "ring_a", "return require('ring_b')", "ring_b", "\nreturn require 'ring_a'",
		"syntax", "\n\nreturn {{", "typo", "local count = 1\nreturn cuont", "boom", "\nerror('no')", "mute", "local x = 1",
		"leaky", "helper = 1\nreturn {}", "peeks", "return function() return secret end",
		"uk", "\nreturn function(company) return company.country == 'UK' end",
		"third", "return function()\nreturn 'positive', 'why', 3 end", "spin", "\nwhile true do end",
	)
	for top, want := range map[string]string{
		"require('dats')":               `line 1: there is no module "dats" (lib/dats.lua); did you mean "dates"?`,
		"require('lib.dates')":          `line 1: a module is named with no folder or extension: require("dates") loads`,
		"require('../dates.lua')":       `line 1: a module is named with no folder or extension`,
		"require('Dates')":              `line 1: the module name "Dates" must start with a lower-case letter`,
		"require('da' .. 'tes')":        "line 1: require takes a module's name in quotes",
		"pcall(require, 'dates')":       "line 1: require takes a module's name in quotes",
		"require('ring_a')":             "lib/ring_b.lua:2: modules may not require each other in a circle: ring_a requires ring_b requires ring_a",
		"require('syntax')":             "lib/syntax.lua:3: syntax error",
		"require('typo')":               `lib/typo.lua:2: undefined global "cuont"; did you mean "count"?`,
		"require('boom')":               "lib/boom.lua:2: no",
		"require('spin')":               "lib/spin.lua:2: the script ran past the fuel limit",
		"require('mute')":               `line 1: the module "mute" returns nothing`,
		"require('leaky') log(helper)":  `line 1: undefined global "helper"`,
		"secret = 1 require('peeks')":   `lib/peeks.lua:1: undefined global "secret"`,
		"local gather = require('uk')":  `lib/uk.lua:2: the country is always its two-letter code`,
		"local judge = require 'third'": "lib/third.lua:2: a third value",
	} {
		generate, evaluate := "return {}", "return 'positive'"
		if strings.Contains(top, "gather") {
			generate = "return gather(company)"
		} else if strings.Contains(top, "judge") {
			evaluate = "return judge()"
		}
		if _, err := engine.CompileNew(requiring(top, generate, evaluate), 1, available...); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%s\ngot  %v\nwant %s", top, err, want)
		}
	}
}

func TestModulesHaveLimits(t *testing.T) {
	chain := func(count int, padding string) error {
		modules := modulesOf("m0", "return 1")
		for i := 1; i < count; i++ {
			modules = append(modules, modulesOf(fmt.Sprint("m", i), fmt.Sprintf("return require('m%d') + 1 --%s", i-1, padding))...)
		}
		_, err := engine.CompileNew(requiring(fmt.Sprintf("require('m%d')", count-1), "return {}", "return 1"), 1, modules...)
		return err
	}
	for want, err := range map[string]error{
		"<nil>":                   chain(32, ""),
		"the limit of 32 modules": chain(33, ""),
		"1024 KiB in all":         chain(7, strings.Repeat("x", 200<<10)),
		"lib/m1.lua:1: the script is larger than the limit of 256 KiB": chain(2, strings.Repeat("x", 256<<10)),
	} {
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestAModuleRunsOnceInAPhaseAndKeepsNothing(t *testing.T) {
	available := modulesOf("unused", "not Lua", "tally", "return { n = 0 }", "bump",
		"local tally = require('tally')\nreturn function() tally.n = tally.n + 1 return tally.n end")
	for _, top := range []string{"", "require('bump')"} {
		algorithm := must(engine.CompileNew(requiring(top, "require('bump')() return { n = require('bump')() }",
			"require('bump')() return context.n * 10 + require('tally').n"), 1, available...))
		for range 5 {
			if run := tryOnce(algorithm, nil); run.Points == nil || *run.Points != 21 {
				t.Fatalf("after %q: %+v", top, run)
			}
		}
		if want := []score.Module{available[2], available[1]}; !slices.Equal(algorithm.Modules, want) {
			t.Errorf("it keeps the modules %v", algorithm.Modules)
		}
	}
}

func TestErrorsAndCoverageReachIntoModules(t *testing.T) {
	check := modulesOf("check", `local check = {}
function check.size(company)
  if company.name == "B" then
    return 0
  end
  return company.address.city
end
function check.blame() error("the caller's fault", 2) end
return check`)
	for generate, want := range map[string]string{
		"return check.size(company)":                      "lib/check.lua:6: attempt to index a nil value (company.address is nil)",
		"error(select(2, pcall(check.size, company)), 0)": "lib/check.lua:6: attempt to index a nil value (company.address is nil)",
		"check.blame()":                                   "line 3: the caller's fault",
		"error('lib/other.lua:4: no such module', 0)":     "line 3: lib/other.lua:4: no such module",
	} {
		algorithm := must(engine.CompileNew(requiring("local check = require('check')", generate, "return 1"), 1, check...))
		if got := tryOnce(algorithm, nil).Error.Error(); got != want {
			t.Errorf("%s\ngot  %s\nwant %s", generate, got, want)
		}
	}

	var trace sandbox.Trace
	algorithm := must(engine.CompileNew(requiring("local check = require('check')", "return check.size(company)", "return 1"), 1, check...))
	tryOnce(algorithm, &trace)
	want := sandbox.Coverage{
		Lines: 11, LinesCovered: 9, Branches: 2, BranchesCovered: 1, Missed: sandbox.Missed{MissedLines: []int{4}},
		Modules: map[string]sandbox.Missed{"check": {MissedLines: []int{4}, MissedBranches: []sandbox.Branch{{Line: 3, When: true}}}},
	}
	if diff := cmp.Diff(want, algorithm.Coverage(&trace)); diff != "" {
		t.Error(diff)
	}
	if got := fmt.Sprint(trace.Lines(), trace.ModuleLines("check")); got != "[1 2 3] [1 2 3 6 8 9]" {
		t.Errorf("the lines that ran are %s", got)
	}
}

func TestAFolderSharesItsLibAmongAlgorithmsAndPolicies(t *testing.T) {
	dir := fstest.MapFS{
		"a.lua":          {Data: []byte(requiring("", "return {}", "return require('bar').points"))},
		"default.lua":    {Data: []byte("return { name = 'default', decide = require('bar').decide }")},
		"lib/bar.lua":    {Data: []byte("return { points = 4, decide = function(e) return 'approve', e.trust_score .. '' end }")},
		"lib/._bar.lua":  {Data: []byte{0, 5}},
		"lib/readme.txt": {},
	}
	scripts := must(engine.CompileDir(dir))
	evaluation := &score.Evaluation{Runs: []score.Run{*tryOnce(scripts[0], nil)}}
	evaluation.Tally()
	if ruling := scripts[1].Decide(evaluation, must(score.ParseSubmission([]byte(`{"name":"A","national_id":"1"}`))), nil); ruling.Decision != score.Approve || ruling.DecisionReason != "4" {
		t.Errorf("got %+v", ruling)
	}
	dir["lib/bar.lua"].Data = []byte("return {{")
	if _, err := engine.CompileDir(dir); len(score.DiagnosticsOf(err)) != 1 || !strings.HasPrefix(err.Error(), "lib/bar.lua:1: ") {
		t.Errorf("a fault that two scripts share gives %v", err)
	}
}

func TestRuntime1HasItsOwnRequireSumsAndLibrary(t *testing.T) {
	own := requiring("function require(x) return x end", "return {}", "return require('positive')")
	if run := tryOnce(must(engine.Compile(own, 1)), nil); run.Result != score.Positive {
		t.Errorf("a stored script with a global named require gives %+v", run)
	}
	const sums = `return { name = 'a', should_run_for = 'sum([0.2, 83.9, 15.9]) > 100 == %t',
		generate_context = function() return {} end,
		evaluate_context = function()
			return 'positive', tostring(table.sum({ 0.2, 83.9, 15.9 }) > 100) .. ' ' .. #table.keys(date)
		end }`
	for runtime, want := range map[int]string{1: "true 4", 2: "false 6"} {
		algorithm := must(must(engine.Compile(fmt.Sprintf(sums, runtime == 1), 1)).Under(runtime))
		if run := tryOnce(algorithm, nil); run == nil || run.Reason != want {
			t.Errorf("runtime %d gives %+v", runtime, run)
		}
	}
}
