package verify_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"pgregory.net/rapid"

	"github.com/assay-engine/assay/engine"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/verify"
	"github.com/assay-engine/assay/test/testkit"
)

const shared = "now: 2026-03-01\ncompany: {name: Acme, national_id: 1}\n"

// algorithm gathers the context { v = VALUE }, and gives its JSON as the reason.
func algorithm(t rapid.TB, value string) *engine.Algorithm {
	t.Helper()
	compiled, err := engine.Compile(`return {
  name = "echo", should_run_for = 'company.skip == nil || !company.skip',
  sources = { "s" }, lists = { "l" }, links = true,
  generate_context = function(company, world) return { v = `+value+` } end,
  evaluate_context = function(context) return "positive", json.encode(context.v) end,
}`, 1)
	if err != nil {
		t.Fatal(err)
	}
	return compiled
}

func failuresOf(t rapid.TB, algorithm *engine.Algorithm, file string) (failures []string) {
	t.Helper()
	suite, err := verify.Parse(file)
	if err != nil {
		t.Fatalf("%v in\n%s", err, file)
	}
	report, err := suite.Run(context.Background(), algorithm)
	if err != nil || report.Passed+report.Failed == 0 {
		t.Fatalf("got %+v, %v", report, err)
	}
	for _, result := range report.Results {
		for _, failure := range result.Failures {
			failures = append(failures, failure.String())
		}
	}
	if (failures == nil) != (report.Failed == 0) {
		t.Fatalf("%d failed, with %q", report.Failed, failures)
	}
	return failures
}

func TestValuesStayAsTyped(t *testing.T) {
	echo := algorithm(t, "company.v")
	for typed, want := range map[string]string{
		"007": `"007"`, "089": `"089"`, "0x1F": `"0x1F"`, "1_000": `"1_000"`, "+5511": `"+5511"`, "12:30": `"12:30"`, ".inf": `".inf"`,
		"2026-03-01": `"2026-03-01"`, "2026-03-01T09:30:00Z": `"2026-03-01T09:30:00Z"`, "NO": `"NO"`, "yes": `"yes"`,
		"123456789012345678901234567890": `"123456789012345678901234567890"`, "9007199254740993": `"9007199254740993"`,
		"12": "12", "-1.5": "-1.5", "1e3": "1000", "'12'": `"12"`, "!!str 12": `"12"`, "True": "true", "false": "false", "~": "null",
		"{<<: [{x: 1}, {x: 2, y: null}]}": `{"x":1,"y":null}`,
		"{1: a, 007: b}":                  `{"007":"b","1":"a"}`, "[&a {x: 1, y: 2}, {<<: *a, y: 3}]": `[{"x":1,"y":2},{"x":1,"y":3}]`,
	} {
		file := fmt.Sprintf("%stests:\n- name: t\n  company:\n    v: %s\n  expect: {reason: %q}\n", shared, typed, want)
		for _, saved := range []string{file, "\uFEFF" + strings.ReplaceAll(file, "\n", "\r\n")} {
			if failures := failuresOf(t, echo, saved); failures != nil {
				t.Errorf("%s: %q", typed, failures)
			}
		}
	}
}

func TestRuns(t *testing.T) {
	const get = `world.get("s", "/c", { id = company.national_id })`
	for _, c := range []struct{ value, above, test, want string }{
		{"company.members[1].document", "", `company: {members: [{document: 12E456}]}, expect: {context: {v: "12E456"}}`, ""},
		{"world.now", "", "now: 1970-01-01T01:00:10+01:00, expect: {context: {v: 1970-01-01T00:00:10Z}}", ""},
		{"1", "", "expect: {result: negative, reason: 2, context: {v: '1', w: 3}}",
			`result: expected negative, got positive|reason: expected "2", got "1"|context.v: expected "1", got 1|context.w: expected 3, got null`},
		{"1", "", `expect: {reason: ""}`, `reason: expected "", got "1"`},
		{"1", "", "expect: {selected: false}", "selected: expected false, got true"},
		{"1", "", "company: {skip: true}, expect: {result: positive}", "selected: expected true, got false"},
		{"1", "", "company: {skip: 5}, expect: {selected: true}", "error: expected none, got line 2: should_run_for"},
		{"1", "", "expect: {error: boom}", `error: expected "boom", got none, and the result positive`},
		{`error("bang")`, "", "expect: {error: boom}", `error: expected "boom", got line 4: bang`},
		{`error("bang")`, "", "expect: {selected: true}", "error: expected none, got line 4: bang"},

		{get, "", "calls: [{get: s, path: /c, params: {id: 1}, reply: {status: 404}}], expect: {context: {v: {status: 404, body: ''}}}", ""},
		{get, "", "calls: [{get: s, path: /c, params: {id: 2}, reply: {}}], expect: {result: positive}", `got world.get("s", "/c", {"id":"1"})`},
		{"pcall(function() return " + get + " end)", "", "expect: {result: positive}", "calls: expected only requests that the test answers"},
		{get, "", "calls: [{get: s, path: /c, error: down}], expect: {error: down}", ""},
		{"{" + strings.Repeat(get+".body,", 3) + "}", "", "calls: [{get: s, path: /c, reply: {body: 1}}, {get: s, path: /c, reply: {body: 2}}], expect: {context: {v: [1, 2, 2]}}", ""},
		{"{" + get + `.body, world.get("s", "/d").body }`, "calls: [{get: s, path: /c, reply: {body: 1}}, {get: s, path: /d, reply: {body: 2}}]",
			"calls: [{get: s, path: /c, reply: {body: 3}}], expect: {context: {v: [3, 2]}}", ""},
		{`world.post("s", "/c", nil, { a = 2 }).body`, "", "calls: [{post: s, path: /c, body: {a: 1}, error: x}, {post: s, path: /c, body: {a: 2}, reply: {body: ok}}], expect: {context: {v: ok}}", ""},
		{`world.get("other", "/c")`, "", "calls: [{get: other, path: /c, reply: {}}], expect: {result: positive}", "is not in the algorithm's `sources`"},

		{`world.lookup("l", "0-12")[1].fields.program`, "lists: {l: [{name: A, identifiers: [012], program: X}]}", "expect: {context: {v: X}}", ""},
		{`#world.lookup("l", "12")`, "lists: {l: [{identifiers: [12]}]}", "lists: {l: []}, expect: {context: {v: 0}}", ""},
		{`world.lookup("l", "12")`, "", "expect: {result: positive}", `got world.lookup("l", "12")`},
		{"world.links()", "links: {}", "expect: {context: {v: {companies: [], crowded: [], truncated: false}}}", ""},
		{"world.links()", "", "expect: {result: positive}", "got world.links()"},
	} {
		got := strings.Join(failuresOf(t, algorithm(t, c.value), shared+c.above+"\ntests: [{name: t, "+c.test+"}]"), "|")
		if !strings.Contains(got, c.want) || c.want == "" && got != "" {
			t.Errorf("%s with %s:\ngot  %s\nwant %s", c.value, c.test, got, c.want)
		}
	}
}

func TestFaultsNameTheirLine(t *testing.T) {
	const test = shared + "tests:\n- name: t\n" // the test starts on line 4
	const passing = test + "  expect: {result: positive}\n"
	bomb := "a0: &a0 [x, x, x, x, x, x, x, x, x, x]\n"
	for i := 1; i < 20; i++ {
		bomb += fmt.Sprintf("a%d: &a%d [%s]\n", i, i, strings.Repeat(fmt.Sprintf("*a%d,", i-1), 10))
	}
	many := shared + "tests:\n"
	for i := range verify.MaxTests + 1 {
		many += fmt.Sprintf("- {name: t%d, expect: {selected: true}}\n", i)
	}
	for file, want := range map[string]string{
		test:                                  "line 4: expect: is required",
		test + "  expect: {}":                 "line 4: expect: is required",
		test + "  expect: positive":           "line 5: expect: must be a mapping",
		test + "  expect: {context: {}}":      "line 5: context: names no field",
		test + "  expect: {error: ''}":        "line 5: error: must be a part",
		test + "  expect:\n    result:":       "line 6: result: must be",
		test + "  expect: {selected: no}":     "line 5: selected: must be true or false",
		test + "  expect: {reslt: positive}":  `line 5: reslt: is not a key of expect; did you mean "result"?`,
		test + "  expect: {result: Positive}": `did you mean "positive"?`,
		test + "  expect: {reason: one, two}": "line 5: two: has no value",
		test + "  company: {age:5}":           "line 5: age:5: has no value",

		test + "  expect: {selected: false, result: positive}": "line 5: expect: an algorithm that is not selected",
		test + "  expect: {error: x, result: positive}":        "line 5: expect: a run that fails",

		passing + "  name: u":                  "line 6: name: is given twice",
		passing + "- name: t":                  "line 6: name: is taken by the test on line 4",
		passing + "- t":                        "line 6: a test: must be a mapping",
		passing + "  now: yesterday":           "line 6: now: must be a date",
		passing + "  company: {name: ''}":      "line 6: company.name: is required",
		passing + "  company: {members: [a]}":  "line 6: company.members[0]: must be an object",
		passing + "  company: &a {self: *a}":   "line 6: *a stands inside its own anchor",
		passing + "  company: {a: !!binary x}": "line 6: the tag !!binary",
		passing + "  company: {name: \xe9}":    "line 6: the tests are not UTF-8",
		passing + "  a: b: c":                  "line 6: not valid YAML",
		passing + "---\ntests: [{name: u}]":    "line 7: company: is required",

		passing + "  calls: [{path: /}]":                               "line 6: calls: each needs one of",
		passing + "  calls: [{get: s, reply: {}}]":                     "line 6: path: is required",
		passing + "  calls: [{get: s, path: /}]":                       "line 6: calls: each needs either",
		passing + "  calls: [{get: s, path: /, reply: {active: 1}}]":   "line 6: active: is not a key of reply, which takes body, status",
		passing + "  calls: [{get: s, path: /, reply: {status: OK}}]":  "line 6: status: must be a number",
		passing + "  calls: [{get: s, path: /, reply: {status: 503}}]": "line 6: status: 503 never reaches a script",
		passing + "  lists:\n    l:\n    - name: A\n    - program: B":  "line 9: lists.l: an entry needs a name",

		shared:                                 "line 1: tests: is required",
		"- name: t":                            "line 1: the file: must be a mapping",
		bomb:                                   "larger than the limit of 32 MiB",
		many:                                   "line 1004: tests: are more than the limit of 1000",
		strings.Repeat("#", verify.MaxBytes+1): "larger than the limit of 4 MiB",
	} {
		if _, err := verify.Parse(file); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.300s\ngot  %v\nwant %s", file, err, want)
		}
	}
}

func TestARunEndsWithItsContext(t *testing.T) {
	suite, err := verify.Parse(shared + "tests: [{name: t, expect: {selected: true}}]")
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := suite.Run(ctx, algorithm(t, "1")); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func anyJSON(t *rapid.T, depth int) any {
	tricky := []string{"", " ", "007", "12", "1e3", "true", "null", "~", "<<", "a: b", "a ", "- a", "#", "---", "\n a\n", "2026-03-01", "\u0085", "\uFEFF", strings.Repeat("a b ", 60)}
	text := rapid.OneOf(rapid.SampledFrom(tricky), rapid.String())
	inner := rapid.Custom(func(t *rapid.T) any { return anyJSON(t, depth-1) })
	switch rapid.IntRange(0, min(2+2*depth, 4)).Draw(t, "kind") {
	case 0:
		return text.Draw(t, "text")
	case 1:
		return rapid.Float64().Draw(t, "number")
	case 2:
		return jsontext.Value(rapid.SampledFrom([]string{"null", "true", "false", "-0", "1.50", "1E5", "123456789012345678901234567890"}).Draw(t, "literal"))
	case 3:
		return rapid.SliceOfN(inner, 0, 3).Draw(t, "list")
	}
	return rapid.MapOfN(text, inner, 0, 3).Draw(t, "object")
}

// The reason holds all that the script saw, so the test passes only if every value came back unchanged.
func TestASavedRunPasses(t *testing.T) {
	echo := algorithm(t, `{ company, world.now, world.links(), world.post("s", "/c", { id = company.national_id }, { company.v }),
		select(2, pcall(world.query, "s", "q")), world.query("s", "q"), company.fail and world.lookup("l", "007") or 0 }`)
	testkit.Property(t, func(t *rapid.T) {
		encode := func(value any) jsontext.Value {
			text, err := json.Marshal(value, json.Deterministic(true))
			if err != nil {
				t.Fatal(err)
			}
			return text
		}
		skip, fail := rapid.IntRange(0, 9).Draw(t, "skip") == 9, rapid.IntRange(0, 9).Draw(t, "fail") == 9
		company, err := score.ParseCompany(encode(map[string]any{"name": "A", "national_id": "0012", "v": anyJSON(t, 3), "skip": skip, "fail": fail}))
		if err != nil {
			t.Fatal(err)
		}
		answers := []jsontext.Value{
			encode(map[string]any{"companies": []any{anyJSON(t, 1)}, "crowded": []any{}, "truncated": true}),
			encode(map[string]any{"status": 200, "body": anyJSON(t, 3)}), nil, encode(map[string]any{"rows": []any{anyJSON(t, 1)}}),
		}
		outside := func(context.Context, *score.Company, score.Request) (answer jsontext.Value, err error) {
			if answer, answers = answers[0], answers[1:]; answer == nil {
				err = errors.New("timed out")
			}
			return answer, err
		}
		evaluation := engine.NewRelease([]*engine.Algorithm{echo}, nil).Evaluate(context.Background(), company, time.UnixMicro(1772357400123456).UTC(), outside)
		if concluded := evaluation.AlgorithmsConcluded == 1; concluded == (skip || fail) {
			t.Fatalf("got %+v", evaluation.Runs[0].Error)
		}
		saved, err := verify.Save(evaluation, "echo", "saved")
		if err != nil {
			t.Fatal(err)
		}
		// What the tests before it share must not reach it.
		file := "now: 2001-01-01\ncompany: {name: B, national_id: 2, extra: 1}\ntests: [{name: t, company: {skip: true}, expect: {selected: false}}]\n" + saved
		if failures := failuresOf(t, echo, file); failures != nil {
			t.Fatalf("%q in\n%s", failures, saved)
		}
	})
}

func TestARunThatNoTestCanRepeatIsNotSaved(t *testing.T) {
	runs := []score.Run{
		{Status: score.TimedOut},
		{Status: score.Failed, Error: &score.Diagnostic{Limit: score.ClockLimit}},
		{Status: score.Processed, Calls: []score.Call{{Request: score.Request{Kind: score.Links}, Error: "timed out"}}},
	}
	for run := range slices.Chunk(runs, 1) {
		if _, err := verify.Save(&score.Evaluation{Runs: run}, "", "t"); err == nil {
			t.Errorf("saved %+v", run)
		}
	}
}

func TestABodyIsNotDescribedAsParams(t *testing.T) {
	got := verify.Describe(score.Request{Kind: score.Post, Target: "s", Subject: "/a", Body: jsontext.Value(`{"id":1}`)})
	if want := `world.post("s", "/a", nil, {"id":1})`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
