package engine_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay-engine/assay/engine"
	"github.com/assay-engine/assay/engine/lists"
	"github.com/assay-engine/assay/engine/score"
)

// script is an algorithm whose context is the value of gather, on line 3, and whose decision is decide, on line 4.
func script(name, keys, gather, decide string) string {
	return fmt.Sprintf(`return { name = %q,
	  %s,
	  generate_context = function(company, world) return { value = %s } end,
	  evaluate_context = function(context) %s end }`, name, keys, gather, decide)
}

const always = `should_run_for = "true"`

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func releaseOf(sources ...string) *engine.Release {
	var algorithms []*engine.Algorithm
	for _, source := range sources {
		algorithms = append(algorithms, must(engine.Compile(source, 1)))
	}
	watched := lists.New([]lists.Entry{{Name: "Acme Ltd", Identifiers: []string{"007"}}})
	return engine.NewRelease(algorithms, map[string]engine.List{"watched": {List: watched, Version: 3}})
}

var acme = must(score.ParseCompany([]byte(`{"name":"Acme","national_id":"007"}`)))

// stored gives an evaluation as it comes back from storage.
func stored(evaluation *score.Evaluation) *score.Evaluation {
	back := new(score.Evaluation)
	return must(back, json.Unmarshal(must(json.Marshal(evaluation)), back))
}

func TestScoresAreSumsOfWeightsAndFaultsStayApart(t *testing.T) {
	release := releaseOf(
		script("good", always+", weight = 0.3", "1", `return "positive"`),
		script("bad_a", always+", weight = 0.1", "1", `return "negative"`),
		script("bad_b", always+", weight = 0.2", "1", `return "negative"`),
		script("unsure", always, "1", `return "inconclusive", "no data"`),
		script("broken", always, "company.nothing.here", `return "positive"`),
		script("silent", always, "1", ``),
		script("selector", `should_run_for = "company.employees > 0"`, "1", `return "positive"`),
		script("skipped", `should_run_for = "false"`, "1", `return "positive"`),
	)
	evaluation := stored(release.Evaluate(t.Context(), acme, score.Now(), nil))

	want := score.Scores{PositiveScore: 0.3, NegativeScore: 0.3, AlgorithmsSelected: 7, AlgorithmsConcluded: 3}
	if evaluation.Scores != want || evaluation.Status != score.Processed {
		t.Errorf("got %s with %+v, want %+v", evaluation.Status, evaluation.Scores, want)
	}
	for name, line := range map[string]int{"broken": 3, "silent": 4, "selector": 2} {
		if run := evaluation.Run(name); run.Status != score.Failed || run.Result != "" || run.Error.Line != line {
			t.Errorf("%s: got %+v with error %+v, want a failure on line %d", name, run, run.Error, line)
		}
	}
	if len(evaluation.NotSelected) != 1 || evaluation.NotSelected[0].Name != "skipped" {
		t.Errorf("not selected: %v", evaluation.NotSelected)
	}
	if replay := must(release.Replay(evaluation)); !replay.Matches {
		t.Errorf("replay differs: %v", replay.Differences)
	}
}

func TestNothingSelectedIsNotComplete(t *testing.T) {
	evaluation := releaseOf().Evaluate(t.Context(), acme, score.Now(), nil)
	if evaluation.Status != score.Processed || evaluation.Complete {
		t.Errorf("got %s, complete %v", evaluation.Status, evaluation.Complete)
	}
}

func TestAccessMustBeDeclared(t *testing.T) {
	for gather, want := range map[string]string{
		`world.get("registry", "/")`:     "`sources`",
		`world.lookup("watched", "007")`: "`lists`",
		`world.links()`:                  "links = true",
	} {
		outside := func(context.Context, *score.Company, score.Request) (jsontext.Value, error) {
			t.Errorf("%s called out", gather)
			return nil, nil
		}
		run := releaseOf(script("a", always+`, sources = {"other"}`, gather, `return "positive"`)).Evaluate(t.Context(), acme, score.Now(), outside).Runs[0]
		if !strings.Contains(run.Explanation(), want) {
			t.Errorf("%s: got %q, want mention of %s", gather, run.Explanation(), want)
		}
	}
}

func TestReplayUsesRecordedAnswersInTheirOrder(t *testing.T) {
	const keys = always + `, sources = {"dice"}, lists = {"watched"}`
	release := releaseOf(
		script("dice", keys, `{ world.get("dice", "/"), world.get("dice", "/"), #world.lookup("watched", "0-07") }`, `return "positive", table.concat(context.value, " ")`),
		script("down", keys, `world.get("dice", "/down")`, `return "positive"`),
	)
	rolls := 0
	evaluation := stored(release.Evaluate(t.Context(), acme, score.Now(), func(_ context.Context, _ *score.Company, request score.Request) (jsontext.Value, error) {
		if request.Subject == "/down" {
			return nil, errors.New("refused \xff")
		}
		rolls++
		return json.Marshal(rolls)
	}))
	if run := evaluation.Run("dice"); run.Reason != "1 2 1" || run.ListVersions["watched"] != 3 {
		t.Errorf("got %+v", run)
	}
	release.Lists = nil
	if replay := must(release.Replay(evaluation)); !replay.Matches || replay.Runs[1].Status != score.Failed {
		t.Errorf("got %+v", replay)
	}

	changed := must(engine.Compile(script("dice", keys, `pcall(world.get, "dice", "/new")`, `return "positive"`), 2))
	if rerun := changed.Rerun(engine.RecordingOf(evaluation, acme, "dice"), nil); rerun.Unrecorded == nil {
		t.Error("a caught request with no recorded answer went unnoticed")
	}
}

// A script pays for each byte of an answer, so it must be given the bytes that any copy of the record will hold.
func TestAnAnswerIsRecordedAsJSONWillCarryIt(t *testing.T) {
	release := releaseOf(script("a", always+`, sources = {"s"}`, `world.get("s", "/")`, `return "positive"`))
	for name, answer := range map[string]string{
		"spaces":   "[1," + strings.Repeat(" ", 10_000_000) + "2]",
		"escapes":  `"\u0041\/"`,
		"not JSON": `{"a":`,
		"nothing":  ``,
	} {
		evaluation := release.Evaluate(t.Context(), acme, score.Now(), func(context.Context, *score.Company, score.Request) (jsontext.Value, error) {
			return jsontext.Value(answer), nil
		})
		copied := stored(evaluation)
		if seen, kept := evaluation.Runs[0].Calls[0].Answer, copied.Runs[0].Calls[0].Answer; !bytes.Equal(seen, kept) {
			t.Errorf("%s: the script saw %.20s, and the copy holds %s", name, seen, kept)
		}
		if failed := copied.Runs[0].Error != nil; failed != (name == "not JSON") {
			t.Errorf("%s: the error is %v", name, copied.Runs[0].Error)
		}
		if replay := must(release.Replay(copied)); !replay.Matches {
			t.Errorf("%s: %v", name, replay.Differences)
		}
	}
}

func TestReplayFindsEveryAlteration(t *testing.T) {
	release := releaseOf(
		script("a", always, "company.name", `print("seen") return "positive", "fine"`),
		script("b", `should_run_for = 'company.national_id == "8"'`, "1", `return "positive"`),
	)
	for want, alter := range map[string]func(*score.Evaluation){
		"was negative":      func(e *score.Evaluation) { e.Runs[0].Result = score.Negative },
		`said "other"`:      func(e *score.Evaluation) { e.Runs[0].Reason = "other" },
		"another context":   func(e *score.Evaluation) { e.Runs[0].Context = jsontext.Value(`{"value":"Other"}`) },
		"logs other lines":  func(e *score.Evaluation) { e.Runs[0].Log = nil },
		"scores":            func(e *score.Evaluation) { e.TrustScore = 9 },
		"b is now selected": func(e *score.Evaluation) { e.Company = jsontext.Value(`{"name":"Acme","national_id":"8"}`) },
		"not among":         func(e *score.Evaluation) { e.Runs[0].Name = "gone" },
	} {
		evaluation := stored(release.Evaluate(t.Context(), acme, score.Now(), nil))
		alter(evaluation)
		if replay := must(release.Replay(evaluation)); replay.Matches || !strings.Contains(fmt.Sprint(replay.Differences), want) {
			t.Errorf("got %v, want %q", replay.Differences, want)
		}
	}
}

func TestCompileDirNamesEveryFaultyFile(t *testing.T) {
	good := &fstest.MapFile{Data: []byte(script("a", always, "1", `return "positive"`))}
	_, err := engine.CompileDir(fstest.MapFS{"a.lua": good, "b.lua": good, "c.lua": {Data: []byte("\nreturn {{")}})
	for _, want := range []string{`b.lua: the name "a" is taken by a.lua`, "c.lua:2: "} {
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
