package cli_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"
	"testing/fstest"

	. "github.com/assay-engine/assay/test/servertest"
	"github.com/assay-engine/assay/test/testkit"
)

// TestTheShellExamples runs each page's sh blocks as one script, in which any failure or refusal is fatal.
// A Lua or YAML block is first saved under the name in its first line.
func TestTheShellExamples(t *testing.T) {
	t.Parallel()
	testkit.Need(t, "curl")
	pages := []string{
		"README.md", "docs/tutorial.md", "docs/api.md", "docs/world.md", "docs/connections.md", "docs/policies.md",
		"docs/integrating.md", "docs/lists.md", "docs/monitoring.md", "docs/outcomes.md", "docs/dossiers.md", "docs/cases.md",
	}
	for _, name := range pages {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			runShellExamples(t, name)
		})
	}
}

var (
	shellBlock = regexp.MustCompile("(?s)```sh\n(.*?)```")
	fileBlock  = regexp.MustCompile("(?s)```(?:lua|yaml)\n((?:--|#) (\\S+).*?)```")
)

func runShellExamples(t *testing.T, name string) {
	page, err := os.ReadFile("../" + name)
	Check(t, err)
	script := "set -eu\ncurl() { command curl --silent --show-error --fail \"$@\"; }\n"
	blocks := shellBlock.FindAllSubmatch(page, -1)
	for _, block := range blocks {
		script += string(block[1])
	}
	server, command := Start(t, Options{}), exec.CommandContext(t.Context(), "sh", "-c", script)
	command.Dir, command.Env = t.TempDir(), append(os.Environ(), "ASSAY_SERVER="+server.URL, "ASSAY_KEY="+server.Key)
	Check(t, os.CopyFS(filepath.Join(command.Dir, "scripts"), os.DirFS("../scripts")))
	for _, block := range fileBlock.FindAllSubmatch(page, -1) {
		Check(t, os.CopyFS(command.Dir, fstest.MapFS{string(block[2]): {Data: block[1]}}))
	}
	if output, err := command.CombinedOutput(); err != nil || len(blocks) == 0 {
		t.Errorf("with %d examples: %v\n%s", len(blocks), err, output)
	}
}
