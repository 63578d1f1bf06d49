package cli_test

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/assay-engine/assay/test/servertest"
)

func TestTheStoryRunsEveryExampleOfTheReviewersPage(t *testing.T) {
	page, err := os.ReadFile("../docs/reviewing.md")
	servertest.Check(t, err)
	story, err := os.ReadFile("testdata/story.txtar")
	servertest.Check(t, err)
	examples := regexp.MustCompile(`(?m)^(assay .*?)( +#.*)?$`).FindAllStringSubmatch(string(page), -1)
	if len(examples) == 0 {
		t.Fatal("found no example")
	}
	for _, example := range examples {
		if !strings.Contains(string(story), "\nexec "+example[1]+"\n") {
			t.Errorf("the story does not run: %s", example[1])
		}
	}
}
