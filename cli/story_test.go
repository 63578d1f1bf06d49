package cli_test

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/assay-engine/assay/test/servertest"
)

func TestTheStoriesRunEveryExampleOfTheirPages(t *testing.T) {
	for name, file := range map[string]string{
		"reviewing": "story", "releases": "releases", "backtests": "releases", "git": "git",
	} {
		page, err := os.ReadFile("../docs/" + name + ".md")
		servertest.Check(t, err)
		story, err := os.ReadFile("testdata/" + file + ".txtar")
		servertest.Check(t, err)
		examples := regexp.MustCompile(`(?m)^(assay .*?)( +#.*)?$`).FindAllStringSubmatch(string(page), -1)
		if len(examples) == 0 {
			t.Errorf("%s.md has no example", name)
		}
		for _, example := range examples {
			if !strings.Contains(string(story), "\nexec "+example[1]+"\n") {
				t.Errorf("%s.txtar does not run: %s", file, example[1])
			}
		}
	}
}
