package sandbox

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/assay-engine/assay/engine/score"
)

func workload(t testing.TB) (sources []string, companies []*score.Company) {
	t.Helper()
	paths, _ := filepath.Glob("testdata/workload/*.lua")
	for _, path := range paths {
		sources = append(sources, readFile(t, path))
	}
	for line := range strings.Lines(readFile(t, "testdata/workload/companies.jsonl")) {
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
