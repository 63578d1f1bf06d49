package sandbox

import (
	"fmt"
	"reflect"
	"runtime"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay-engine/assay/engine/score"
)

// Each runaway meets the limit that the file names, or else ends by itself; none is left to the clock.
func TestRunaways(t *testing.T) {
	for _, c := range readLines[luaCase](t, "testdata/runaways.jsonl") {
		t.Run(c.Name, func(t *testing.T) {
			var before, after runtime.MemStats
			runtime.GC()
			runtime.ReadMemStats(&before)
			fault := generate(t, c.Body).Error
			runtime.ReadMemStats(&after)
			if grown := int64(after.Sys) - int64(before.Sys); grown > 100<<20 {
				t.Errorf("the process grew by %d MiB", grown>>20)
			}
			if fault == nil {
				fault = &score.Diagnostic{Line: 1}
			}
			if string(fault.Limit) != c.Limit || fault.Line != 1 || c.Limit != "" && !strings.Contains(fault.Message, c.Limit+" limit") {
				t.Errorf("got %q with limit %q, want limit %q on line 1", fault, fault.Limit, c.Limit)
			}
		})
	}
}

func TestHonestWorkFitsTheBudgets(t *testing.T) {
	var members []string
	for i := range 5000 {
		members = append(members, fmt.Sprintf(`{"name": "Maria da Conceição %d", "document": "%011d", "share": %d}`, i, i*7919, i%97))
	}
	company := mustCompany(t, `{"name": "Large", "national_id": "1", "members": [`+strings.Join(members, ",")+`]}`)
	program := mustCompile(t, algorithm(`
		local seen, report, alike = {}, "", 0
		for _, member in ipairs(company.members) do
			seen[member.document:gsub("%D", "")] = true
			report = report .. string.format("%s holds %.2f%%\n", text.fold(member.name), member.share)
			if world.lookup("list", member.document).found and #world.search("list", member.name) > 0 then error("listed") end
			if names.similarity(member.name, "Joao Pereira dos Santos") >= names.MATCH then alike = alike + 1 end
		end
		local sorted = table.copy(company.members)
		table.sort(sorted, function(a, b) return a.share > b.share end)
		return { members = sorted, seen = seen, report = report }`,
		`return "positive", #context.members .. " hold " .. table.sum(context.members, "share")`))
	generated := program.Generate(company, World{Ask: func(request score.Request) (jsontext.Value, error) {
		if request.Kind == score.Lookup {
			return jsontext.Value(`{"found": true}`), nil
		}
		return jsontext.Value(`[]`), nil
	}}, nil)
	if generated.Error != nil {
		t.Fatal(generated.Error)
	}
	if got := program.Evaluate(generated.Context, nil); got.Reason != "5000 hold 238834" {
		t.Errorf("got %q, %v", got.Reason, got.Error)
	}
}

func TestOversizedSource(t *testing.T) {
	for name, c := range map[string]struct{ source, want string }{
		"bytes":        {strings.Repeat(" ", MaxSourceBytes+1), "larger than the limit of 256 KiB"},
		"tables":       {"return " + strings.Repeat("{", 100_000) + strings.Repeat("}", 100_000), "limit of 240"},
		"blocks":       {strings.Repeat("do ", 30_000) + strings.Repeat("end ", 30_000), "nested deeper"},
		"functions":    {strings.Repeat("return function() ", 10_000) + strings.Repeat("end ", 10_000), "nested deeper"},
		"negations":    {"return " + strings.Repeat("not ", 60_000) + "1", "nested deeper"},
		"sums":         {"return 1" + strings.Repeat("+1", 100_000), "nested deeper"},
		"fields":       {"return math" + strings.Repeat(".a", 100_000), "limit of 240"},
		"joins":        {"return 'a'" + strings.Repeat("..'a'", 50_000), "limit of 240"},
		"parentheses":  {"return " + strings.Repeat("(", 250_000), "ends too soon"},
		"targets":      {"a" + strings.Repeat(",a", 100_000) + "=1", "limit of 240"},
		"lookups":      {strings.Repeat("return function("+strings.Repeat("a,", 150)+"a) ", 50) + "return {" + strings.Repeat("b,", 100_000) + "}" + strings.Repeat("end ", 50), "limit of 120000 instructions"},
		"instructions": {"local a " + strings.Repeat("a.a.a=a ", 30_000), "limit of 120000 instructions"},
	} {
		if _, err := Compile(c.source, nil); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %.200v, want %q", name, err, c.want)
		}
	}
}

// The script fails at the very instruction that spends the last fuel, so any difference in price would move the line.
func TestTracingCostsNoBudget(t *testing.T) {
	program := mustCompile(t, algorithm("local n = 0\nwhile true do\nn = n + #company.name:rep(999):sub(-1)\nif n % 50 == 0 then\nprint(n)\nend\ncompany.name:rep(9e3):find('?')\nend", ""))
	company := mustCompany(t, testCompany)
	plain, traced := decide(program, company, nil), decide(program, company, &Trace{})
	if plain.Error == nil || plain.Error.Limit == "" || !reflect.DeepEqual(plain, traced) {
		t.Errorf("plain %+v\ntraced %+v", plain, traced)
	}
}

// gopher-lua promises nowhere that it asks its context for Done once an instruction, and fuel depends on it.
func TestOneInstructionIsOneUnitOfFuel(t *testing.T) {
	if fault := generate(t, "for i = 1, 9999900 do end return 1").Error; fault != nil {
		t.Error(fault)
	}
	if fault := generate(t, "for i = 1, 10000000 do end return 1").Error; fault == nil || fault.Limit != "fuel" {
		t.Errorf("got %v, want the fuel limit", fault)
	}
}
