package selector_test

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/assay-engine/assay/engine/selector"
)

// Each line of an expr block in the manual is true of acme, or fails as its comment says.
func TestDocumentedExamples(t *testing.T) {
	page, err := os.ReadFile("../../docs/selectors.md")
	if err != nil {
		t.Fatal(err)
	}
	blocks := regexp.MustCompile("(?s)```expr\n(.*?)\n```").FindAllStringSubmatch(string(page), -1)
	if len(blocks) == 0 {
		t.Fatal("the page has no examples")
	}
	for _, block := range blocks {
		for line := range strings.SplitSeq(block[1], "\n") {
			var selected bool
			expression, err := selector.CompileFilter(line)
			if err == nil {
				err = selector.CheckCountries(line)
			}
			if err == nil {
				selected, err = expression.Bool(envOf(t, acme))
			}
			_, want, fails := strings.Cut(line, "// error: ")
			if fails && (err == nil || !strings.Contains(err.Error(), want)) || !fails && !selected {
				t.Errorf("%s gives %v, %v", line, selected, err)
			}
		}
	}
}
