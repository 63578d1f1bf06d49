package engine_test

import (
	"bytes"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/assay-engine/assay/engine"
	"github.com/assay-engine/assay/engine/sandbox"
	"github.com/assay-engine/assay/engine/score"
)

// runtime1 gives some scripts, and what `assay score --format jsonl` made of them at commit dcf0557.
func runtime1() (release *engine.Release, evaluations []*score.Evaluation) {
	const folder = "testdata/runtime-1/"
	files := []string{folder + "bound.lua", folder + "fuel.lua", folder + "scores.lua"}
	for line := range bytes.Lines(must(os.ReadFile(folder + "evaluations.jsonl"))) {
		evaluation := new(score.Evaluation)
		evaluations = append(evaluations, must(evaluation, json.Unmarshal(line, evaluation)))
	}
	return engine.NewRelease(must(engine.CompileOldFiles(files, os.ReadFile)), nil), evaluations
}

func TestRunsOfRuntime1ReplayWithItsAnswersAndFuel(t *testing.T) {
	release, evaluations := runtime1()
	for _, evaluation := range evaluations {
		// A new run comes first, and must leave nothing that the replay takes up.
		fresh := release.Evaluate(t.Context(), must(engine.CompanyOf(evaluation)), evaluation.FixedTime(), nil)
		replay := must(release.Replay(evaluation))
		if !replay.Matches || replay.Runs[0].Runtime != 1 {
			t.Errorf("runtime %d: %v", replay.Runs[0].Runtime, replay.Differences)
		}
		if run := fresh.Run("scores"); run != nil && (run.Runtime != 2 || run.Weight != 3) {
			t.Errorf("a new run is %s on runtime %d", run.Result, run.Runtime)
		}
		if replay := must(release.Replay(stored(fresh))); !replay.Matches {
			t.Error(replay.Differences)
		}
	}
}

func TestAReplayGoesByTheRecordedRuntime(t *testing.T) {
	for _, c := range []struct {
		algorithm string
		runtime   int
		want      string
	}{
		{"scores", 2, "was positive and is now negative"},
		{"fuel", 2, "logs other lines"},
		{"scores", sandbox.Runtime + 1, "cannot be replayed: it ran on script runtime 3"},
	} {
		release, evaluations := runtime1()
		evaluations[0].Run(c.algorithm).Runtime = c.runtime
		if got := fmt.Sprint(must(release.Replay(evaluations[0])).Differences); !strings.Contains(got, c.want) {
			t.Errorf("got %s, want %q", got, c.want)
		}
	}
}

func TestBacktestsAndWaitingRunsUseTheNewRuntime(t *testing.T) {
	release, evaluations := runtime1()
	past, company := evaluations[0], must(engine.CompanyOf(evaluations[0]))
	rerun := release.Algorithm("scores").Rerun(engine.RecordingOf(past, company, "scores"), nil)
	waited := score.Run{AlgorithmVersion: rerun.Run.AlgorithmVersion, Runtime: 1, Status: score.Waiting}
	release.Run(t.Context(), &waited, company, past.FixedTime(), nil)
	for _, run := range []score.Run{rerun.Run, waited} {
		if run.Runtime != sandbox.Runtime || run.Result != score.Negative {
			t.Errorf("%s on runtime %d", run.Result, run.Runtime)
		}
	}
}

func TestANewScriptMustSuitTheNewRuntime(t *testing.T) {
	_, err := engine.CompileNew(string(must(os.ReadFile("testdata/runtime-1/bound.lua"))), 1)
	if err == nil || !strings.Contains(err.Error(), "table expected") {
		t.Errorf("got %v", err)
	}
}
