package sandbox

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	lua "github.com/yuin/gopher-lua"

	"github.com/assay-engine/assay/engine/score"
)

func workload(t testing.TB) (sources []string, companies []*score.Company) {
	t.Helper()
	paths, _ := filepath.Glob("../../test/bench/workload/algorithms/*.lua")
	for _, path := range paths {
		sources = append(sources, readFile(t, path))
	}
	for line := range strings.Lines(readFile(t, "testdata/companies.jsonl")) {
		companies = append(companies, mustCompany(t, line))
	}
	return sources, companies
}

func decide(program *Program, company *score.Company, trace *Trace) Outcome {
	generated := program.Generate(company, World{Now: testTime}, trace)
	if generated.Error != nil {
		return generated
	}
	outcome := program.Evaluate(generated.Context, trace)
	outcome.Context, outcome.Log = generated.Context, append(generated.Log, outcome.Log...)
	return outcome
}

// BenchmarkWorkload is five algorithms, both phases, for one company.
func BenchmarkWorkload(b *testing.B) {
	sources, companies := workload(b)
	var programs []*Program
	for _, source := range sources {
		programs = append(programs, mustCompile(b, source))
	}
	b.ReportAllocs()
	for i := 0; b.Loop(); i++ {
		for _, program := range programs {
			if outcome := decide(program, companies[i%len(companies)], nil); outcome.Error != nil {
				b.Fatal(outcome.Error)
			}
		}
	}
}

// BenchmarkUnmetered is the yardstick for [BenchmarkWorkload]: gopher-lua as it comes, on one state that is never reset,
// with no limits, and with each script loaded once. Each company is converted to tables once for all five algorithms.
func BenchmarkUnmetered(b *testing.B) {
	sources, companies := workload(b)
	state := lua.NewState()
	var algorithms []*lua.LTable
	for _, source := range sources {
		if err := state.DoString(source); err != nil {
			b.Fatal(err)
		}
		algorithms = append(algorithms, state.ToTable(-1))
	}
	call := func(function, argument lua.LValue) lua.LValue {
		if err := state.CallByParam(lua.P{Fn: function, NRet: 1, Protect: true}, argument); err != nil {
			b.Fatal(err)
		}
		defer state.Pop(1)
		return state.Get(-1)
	}
	for _, stored := range []bool{true, false} {
		b.Run(fmt.Sprintf("context_as_json=%t", stored), func(b *testing.B) {
			b.ReportAllocs()
			for i := 0; b.Loop(); i++ {
				company := toLua(state, companies[i%len(companies)].Data.Any())
				for _, algorithm := range algorithms {
					context := call(algorithm.RawGetString(generateKey), company)
					if stored {
						text, _ := json.Marshal(fromLua(context), json.Deterministic(true))
						data, _ := score.DecodeJSON(text)
						context = toLua(state, data)
					}
					call(algorithm.RawGetString(evaluateKey), context)
				}
			}
		})
	}
}

func toLua(state *lua.LState, data any) lua.LValue {
	switch data := data.(type) {
	case string:
		return lua.LString(data)
	case float64:
		return lua.LNumber(data)
	case bool:
		return lua.LBool(data)
	case []any:
		table := state.CreateTable(len(data), 0)
		for _, item := range data {
			table.Append(toLua(state, item))
		}
		return table
	case map[string]any:
		table := state.CreateTable(0, len(data))
		for key, item := range data {
			table.RawSetString(key, toLua(state, item))
		}
		return table
	}
	return lua.LNil
}

func fromLua(value lua.LValue) any {
	table, ok := value.(*lua.LTable)
	if !ok {
		return value
	}
	if table.Len() > 0 {
		var list []any
		table.ForEach(func(_, item lua.LValue) { list = append(list, fromLua(item)) })
		return list
	}
	object := map[string]any{}
	table.ForEach(func(key, item lua.LValue) { object[key.String()] = fromLua(item) })
	return object
}
