package sandbox

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/google/go-cmp/cmp"

	"github.com/assay-engine/assay/engine/sandbox/internal/library"
	"github.com/assay-engine/assay/engine/sandbox/internal/vm"
	"github.com/assay-engine/assay/engine/score"
)

// definitions are what `assay init` gives the Lua language server. These tests keep them equal to what scripts have.
const definitions = "../../cli/skeleton/files/types/"

func wantSameNames(t *testing.T, what string, real, defined []string) {
	t.Helper()
	if diff := cmp.Diff(slices.Sorted(slices.Values(real)), slices.Sorted(slices.Values(defined))); diff != "" {
		t.Errorf("%s in %s (- missing, + no such thing):\n%s", what, definitions, diff)
	}
}

func firstGroups(pattern, text string) (groups []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		groups = append(groups, match[1])
	}
	return groups
}

func TestTheDefinitionsHaveTheWholeLibraryAndNoMore(t *testing.T) {
	real := []string{"require"}
	for name, value := range library.Globals {
		real = append(real, name)
		if table, ok := value.(*vm.Table); ok {
			for _, field := range table.FieldNames() {
				real = append(real, name+"."+field)
			}
		}
	}
	wantSameNames(t, "the library", real, firstGroups(`(?m)^(?:function )?([\w.]+)(?:\(| =)`, readFile(t, definitions+"library.lua")))
}

func TestTheDefinitionsHaveWhatAScriptDeclaresAndIsGiven(t *testing.T) {
	keysIn := func(outcome Outcome) (keys []string) {
		if err := json.Unmarshal([]byte(string(outcome.Context)+outcome.Reason), &keys); err != nil {
			t.Fatalf("%+v: %v", outcome, err)
		}
		return keys
	}
	company := mustCompany(t, `{"name":"A","national_id":"1"}`)
	evaluation := &score.Evaluation{Runs: []score.Run{{AlgorithmVersion: score.AlgorithmVersion{Name: "a"}, Result: score.Positive, Context: []byte("{}")}}}
	givenToPolicy := func(table string) []string {
		source := `return { name = "p", decide = function(e) return "review", json.encode(table.keys(` + table + `)) end }`
		return keysIn(mustCompile(t, source).Decide(evaluation, company, nil))
	}
	for class, real := range map[string][]string{
		"Algorithm":  algorithmKeys,
		"Policy":     policyKeys,
		"World":      keysIn(mustCompile(t, algorithm("return table.keys(world)", "")).Generate(company, World{}, nil)),
		"Evaluation": givenToPolicy("e"),
		"Run":        givenToPolicy("e.runs.a"),
	} {
		block := firstGroups(`(?s)---@class (?:\(exact\) )?`+class+`\n(.*?)\n\n`, readFile(t, definitions+"assay.lua")+"\n")
		wantSameNames(t, class, real, firstGroups(`---@field (\w+)`, strings.Join(block, "")))
	}
}
