package sandbox

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"sync"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/go-cmp/cmp"

	"github.com/assay-engine/assay/engine/score"
)

func TestResults(t *testing.T) {
	const wrong = `line 2: evaluate_context must return "positive", "negative", "inconclusive" or a number, but it returned `
	for body, want := range map[string]string{
		`return "inconclusive"`:                                `inconclusive "" []`,
		`return "negative", 1.5`:                               `negative "1.5" []`,
		`return "positive", "a\255b"`:                          "positive \"a\uFFFDb\" []",
		`print(1, nil, context) log("\255") return "positive"`: "positive \"\" [\"1\\tnil\\t{\\\"a\\\":[1]}\" \"\uFFFD\"]",
		``:                      wrong + `nothing`,
		`return true`:           wrong + `a boolean`,
		`return "Positive"`:     wrong + `"Positive"; did you mean "positive"?`,
		`return "positive", {}`: `line 2: the reason that evaluate_context returns must be a string, not a table`,
		`context.a[1] = 2`:      `line 2: context.a is read-only; copy it first with table.copy`,
	} {
		outcome := mustCompile(t, algorithm("", body)).Evaluate(jsontext.Value(`{"a": [1]}`), nil)
		got := fmt.Sprintf("%s %q %q", outcome.Result, outcome.Reason, outcome.Log)
		if outcome.Error != nil {
			got = string(outcome.Result) + outcome.Error.Error()
		}
		if got != want {
			t.Errorf("%s\ngot  %s\nwant %s", body, got, want)
		}
	}
}

func TestNothingPassesBetweenRuns(t *testing.T) {
	program := mustCompile(t, `
		local calls, constants = 0, { "a", k = 1 }
		local function visit()
			local seen = { calls, #constants, constants.k, (pcall(function() return marked end)), getmetatable(constants) ~= nil, tostring({}) }
			calls, marked, constants[2], constants.k = calls + 1, true, "b", 2
			setmetatable(constants, {})
			print("visited")
			return json.encode(seen)
		end`+"\n"+algorithm(`return visit()`, `return "positive", visit()`))
	const fresh = `[0,1,1,false,false,"table: 1"]`
	want := Outcome{Context: fmt.Appendf(nil, "%q", fresh), Result: score.Positive, Reason: fresh, Log: []string{"visited", "visited"}}
	failing, company := mustCompile(t, algorithm(`local up = 1 marked = function() return up end return { { 0 / 0 } }`, "")), mustCompany(t, testCompany)
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			for range 50 {
				decide(failing, company, nil)
				if got := decide(program, company, nil); !reflect.DeepEqual(got, want) {
					t.Errorf("got %+v", got)
					return
				}
			}
		})
	}
	group.Wait()
}

// A traced run never takes up an earlier top level, so it shows what a fresh one gives.
func TestAKeptTopLevelIsAsGoodAsAFreshOne(t *testing.T) {
	const exhaust = `local n = 0 while true do n = n + 1 local _ = {} if n > 170000 then print(n) end end`
	for name, script := range map[string]struct{ top, body string }{
		"nothing written": {`local T = { a = { 1 } } function get() return T.a[1] end`, `return { get() }`},
		"field":           {`local T = { n = 0 }`, `T.n = T.n + 1 return T`},
		"nested list":     {`local T = { {} }`, `table.insert(T[1], 1) return T`},
		"raw":             {`local T = {}`, `rawset(T, #T + 1, 1) return T`},
		"sort":            {`local T = { 2, 1 }`, `local first = T[1] table.sort(T) return { first }`},
		"remove":          {`local T = { 2, 1 }`, `return { table.remove(T) }`},
		"metatable":       {`local T = {}`, `local had = getmetatable(T) ~= nil setmetatable(T, {}) return { had }`},
		"closure":         {`local bump = (function() local n = 0 return function() n = n + 1 return n end end)()`, `return { bump() }`},
		"iterator":        {`local word = ("a b c d"):gmatch("%a")`, `return { word() }`},
		"begun iterator":  {`words = { next = ("a b c d"):gmatch("%a") } words.next()`, `return { pcall(words.next) }`},
		"spent iterator":  {`local T = {} for word in ("a b"):gmatch("%a") do T[word] = true end`, `return T`},
		"global":          {`count = 0`, `count = count + 1 return { count }`},
		"global table":    {`seen = {}`, `seen[#seen + 1] = 1 return seen`},
		"write and fail":  {`local T = { n = 0 }`, `T.n = T.n + 1 error(T.n)`},
		"log":             {`print("top")`, `return {}`},
		"serials":         {`local first = tostring({})`, `return { tostring({}) }`},
		"memory":          {`local T = {} for i = 1, 1000 do T[i] = {} end`, exhaust},
		"view":            {`local T = json.decode('[[1], [2]]')`, `local _ = T[1], T[2] ` + exhaust},
		"long string":     {`local text = ("x"):rep(300) .. "y"`, `local _ = text .. "z" ` + exhaust},
		"fuel":            {`for _ = 1, 100000 do end`, `for n = 1, 1e9 do if n % 100000 == 0 or n > 890000 and n % 100 == 0 then print(n) end end`},
	} {
		program, company := mustCompile(t, script.top+"\n"+algorithm(script.body, `return "positive"`)), mustCompany(t, testCompany)
		want := decide(program, company, new(Trace))
		for turn := range 3 {
			if got := decide(program, company, nil); !reflect.DeepEqual(got, want) {
				t.Errorf("%s, run %d: got %.300s, want %.300s", name, turn, fmt.Sprint(got), fmt.Sprint(want))
			}
		}
	}
}

func TestWorld(t *testing.T) {
	var asked []score.Request
	world := World{Now: testTime, Ask: func(request score.Request) (jsontext.Value, error) {
		if request.Target == "down" {
			return nil, errors.New("the source is 100% down")
		}
		if request.Target == "faulty" {
			panic("a fault in Go")
		}
		asked = append(asked, request)
		return jsontext.Value(`{"id": 90071992547409930, "rows": [1]}`), nil
	}}
	ask := func(body string) Outcome {
		return mustCompile(t, algorithm(body, "")).Generate(mustCompany(t, testCompany), world, nil)
	}
	expect(t, "all", ask(`
		world.get("s", "/a", { z = 1, a = "x" }) world.post("s", "/b", nil, { 1 }) world.query("d", "q", {})
		world.lookup("l", "id") world.search("l", "name", { limit = 1 })
		return { world.links().id, world.now, world.today }`), `["90071992547409930","2026-03-14T15:09:26Z","2026-03-14"]`)
	if diff := cmp.Diff([]score.Request{
		{Kind: score.Get, Target: "s", Subject: "/a", Params: jsontext.Value(`{"a":"x","z":1}`)},
		{Kind: score.Post, Target: "s", Subject: "/b", Body: jsontext.Value(`[1]`)},
		{Kind: score.Query, Target: "d", Subject: "q", Params: jsontext.Value(`{}`)},
		{Kind: score.Lookup, Target: "l", Subject: "id"},
		{Kind: score.Search, Target: "l", Subject: "name", Params: jsontext.Value(`{"limit":1}`)},
		{Kind: score.Links},
	}, asked); diff != "" {
		t.Error(diff)
	}
	for body, want := range map[string]string{
		"\nworld.get('down', '/')":                             `error: line 2: the source is 100% down`,
		`return { pcall(world.get, "down", "/") }`:             `[false,"the source is 100% down"]`,
		`world.links().rows[1] = 2`:                            `error: answer.rows is read-only`,
		`world:get("s", "/")`:                                  `error: write world.get with a dot, not a colon`,
		`world.lookup("l", 123)`:                               `error: bad argument #2 to 'lookup' (string expected, got number)`,
		`world.get("s", "/", { id = 0 / 0 })`:                  `error: params.id is NaN`,
		`for i = 1, 100 do world.get("s", "/") end return 1`:   `1`,
		`for i = 1, 101 do pcall(world.query, "s", "q") end`:   `error: limit of 100 calls to sources`,
		`for i = 1, 12001 do pcall(world.lookup, "l", "") end`: `error: limit of 12000 calls`,
	} {
		expect(t, body, ask(body), want)
	}
	if fault := ask(`pcall(world.get, "faulty", "/") return 1`).Error; fault == nil || fault.Limit != score.InterpreterFault {
		t.Errorf("a panic gave %v", fault)
	}
}

func TestTrace(t *testing.T) {
	program := mustCompile(t, `return {
		name = "traced", should_run_for = "true",
		generate_context = function(company)
			return {}
		end,
		evaluate_context = function(context)
			if context.late > 0 and #context.years > 1 then
				return "negative", context.years[2].note
			elseif context.late < 0 then
				error("negative")
			end
			return "positive"
		end,
	}`)
	var trace Trace
	if got := program.Coverage(&trace); got.Lines != 7 || got.LinesCovered != 0 || got.BranchesCovered != 0 {
		t.Errorf("before any run: %+v", got)
	}
	program.Evaluate(jsontext.Value(`{"late": 2, "years": [{}, {"other": 1}], "unread": 1}`), &trace)
	if got := fmt.Sprintf("%s", trace.Reads()); got != `[{context.late 2} {#context.years 2} {context.years[2].note null}]` {
		t.Errorf("reads: %s", got)
	}
	if !slices.Equal(trace.Lines(), []int{1, 7, 8}) {
		t.Errorf("lines: %v", trace.Lines())
	}
	program.Evaluate(jsontext.Value(`{"late": 0}`), &trace)
	want := Coverage{Lines: 7, LinesCovered: 5, Branches: 4, BranchesCovered: 3, Missed: Missed{[]int{4, 10}, []Branch{{9, true}}}}
	if diff := cmp.Diff(want, program.Coverage(&trace)); diff != "" {
		t.Error(diff)
	}
}

func TestReadsAreBounded(t *testing.T) {
	var trace Trace
	program := mustCompile(t, algorithm(`local t = { ("x"):rep(5000) } for i = 2, 500 do t[i] = i end return t`, `for _ in ipairs(context) do end return "positive"`))
	decide(program, mustCompany(t, testCompany), &trace)
	if reads := trace.Reads(); len(reads) != maxReads || len(reads[0].Value) > maxReadBytes {
		t.Errorf("%d reads, the first of %d bytes", len(reads), len(reads[0].Value))
	}
}
