package sandbox

import (
	"regexp"
	"strings"
	"testing"

	"github.com/assay-engine/assay/engine/sandbox/internal/library"
	"github.com/assay-engine/assay/engine/sandbox/internal/vm"
)

const reference = "../../docs/scripting.md"

func codeBlocks(t testing.TB, language string) (blocks []string) {
	t.Helper()
	for _, match := range regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllStringSubmatch(readFile(t, reference), -1) {
		blocks = append(blocks, match[1])
	}
	return blocks
}

func TestReferenceExamples(t *testing.T) {
	company, blocks := mustCompany(t, codeBlocks(t, "json")[0]), codeBlocks(t, "lua")
	if got := decide(mustCompile(t, blocks[0]), company, nil); got.Reason != "6 years old" {
		t.Errorf("the first example gave %+v", got)
	}
	for _, block := range blocks[1:] {
		statements := ""
		for line := range strings.Lines(block) {
			expression, want, isExample := strings.Cut(line, "-->")
			if !isExample {
				statements += line
				continue
			}
			program := mustCompile(t, algorithm(statements+"return "+expression, ""))
			expect(t, expression, program.Generate(company, World{Now: testTime}, nil), strings.TrimSpace(want))
		}
	}
}

func TestReferenceNamesTheWholeLibrary(t *testing.T) {
	page := readFile(t, reference)
	for name, value := range library.Globals {
		fields := []string{name}
		if table, ok := value.(*vm.Table); ok {
			fields = table.FieldNames()
		}
		for _, field := range fields {
			if !strings.Contains(page, "`"+field+"`") && !strings.Contains(page, name+"."+field) && !strings.Contains(page, "`"+field+"(") {
				t.Errorf("%s of %s is not in the reference", field, name)
			}
		}
	}
}
