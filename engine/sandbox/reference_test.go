package sandbox

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
)

var (
	programCount = flag.Uint64("programs", 1000, "how many random programs to compare with lua5.1")
	firstSeed    = flag.Uint64("seed", 0, "the seed of the first random program")
)

// runAll reads programs, each after a line with its length, and prints one line for each.
const runAll = `
for length in io.lines() do
  local ok, result = pcall(assert(loadstring(io.read(tonumber(length)), "=script")))
  print(ok and result or "failed")
end`

func TestRandomProgramsAgreeWithLua(t *testing.T) {
	if _, err := exec.LookPath("lua5.1"); err != nil && os.Getenv("CI") == "" {
		t.Skip("lua5.1 is not installed")
	}
	const batch = 500
	prelude, failed := readFile(t, "testdata/prelude.lua"), 0
	for done := uint64(0); done < *programCount; done += batch {
		programs := make([]string, min(batch, *programCount-done))
		for i := range programs {
			programs[i] = randomProgram(prelude, *firstSeed+done+uint64(i))
		}
		for i, want := range runInLua(t, programs) {
			got, outcome := "failed", generate(t, programs[i])
			if outcome.Error != nil {
				failed++
			} else if err := json.Unmarshal(outcome.Context, &got); err != nil {
				t.Fatal(err)
			}
			if got != want {
				t.Fatalf("seed %d: %s (%v)\n%s", *firstSeed+done+uint64(i), firstDifference(got, want), outcome.Error, programs[i][len(prelude):])
			}
		}
	}
	t.Logf("%d of %d programs ended in an error, in both", failed, *programCount)
	if uint64(failed) > *programCount/10 {
		t.Error("so many errors leave too little to compare")
	}
}

func runInLua(t *testing.T, programs []string) []string {
	t.Helper()
	var input strings.Builder
	for _, program := range programs {
		fmt.Fprintf(&input, "%d\n%s", len(program), program)
	}
	command := exec.CommandContext(t.Context(), "lua5.1", "-e", runAll)
	command.Stdin, command.Stderr = strings.NewReader(input.String()), t.Output()
	output, err := command.Output()
	lines := strings.Split(strings.TrimSuffix(string(output), "\n"), "\n")
	if err != nil || len(lines) != len(programs) {
		t.Fatalf("lua5.1 gave %d lines for %d programs: %v", len(lines), len(programs), err)
	}
	return lines
}

func firstDifference(got, want string) string {
	same := 0
	for same < min(len(got), len(want)) && got[same] == want[same] {
		same++
	}
	from := max(same-60, 0)
	return fmt.Sprintf("\ngot  …%.120s\nwant …%.120s\n", got[from:], want[from:])
}
