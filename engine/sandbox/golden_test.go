package sandbox

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/assay-engine/assay/engine/score"
)

var record = flag.Bool("record", false, "write the golden replays of a new runtime")

// A difference here means that stored decisions would no longer replay. If it is meant, raise [Runtime], keep the old
// answers for the old runtimes, and record the new one.
func TestGoldenReplays(t *testing.T) {
	for runtime := 1; runtime <= Runtime; runtime++ {
		checkGoldenReplays(t, runtime)
	}
}

func checkGoldenReplays(t *testing.T, runtime int) {
	sources, companies := workload(t)
	paths, _ := filepath.Glob("testdata/golden/*.lua")
	var got strings.Builder
	for _, source := range sources {
		for _, company := range companies {
			got.WriteString(replay(t, runtime, source, company))
		}
	}
	for _, path := range paths {
		got.WriteString(replay(t, runtime, readFile(t, path), companies[0]))
	}
	path := fmt.Sprintf("testdata/golden/runtime-%d.txt", runtime)
	if _, err := os.Stat(path); err != nil && *record {
		if err := os.WriteFile(path, []byte(got.String()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if diff := cmp.Diff(readFile(t, path), got.String()); diff != "" {
		t.Error(diff)
	}
}

// replay gives all that would be stored of a run, and checks that tracing changes none of it.
func replay(t *testing.T, runtime int, source string, company *score.Company) string {
	t.Helper()
	program, err := CompileUnder(runtime, source, nil)
	if err != nil {
		t.Fatal(err)
	}
	outcome := decide(program, company, nil)
	if diff := cmp.Diff(outcome, decide(program, company, &Trace{})); diff != "" {
		t.Error(diff)
	}
	text := fmt.Sprintf("%s, %s: %s %q %v %s\n", program.Declaration.Name, company.Name, outcome.Result, outcome.Reason, outcome.Error, outcome.Context)
	for _, line := range outcome.Log {
		text += "\t" + line + "\n"
	}
	return text
}
