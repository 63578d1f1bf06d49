package engine_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/assay-engine/assay/engine"
	"github.com/assay-engine/assay/engine/lists"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/test/testkit"
)

func compiled(t rapid.TB, version int, sources ...string) (scripts []*engine.Algorithm) {
	t.Helper()
	for _, source := range sources {
		script, err := engine.CompileNew(source, version)
		if err != nil {
			t.Fatal(err)
		}
		scripts = append(scripts, script)
	}
	return scripts
}

func giving(name, keys, returned string) string {
	return fmt.Sprintf(`return { name = %q, should_run_for = "true", %s
	  generate_context = function(company) return { size = company.size } end,
	  evaluate_context = function(context) return %s end }`, name, keys, returned)
}

func deciding(name, keys, body string) string {
	return fmt.Sprintf("return { name = %q, %s\n decide = function(evaluation, company) %s end }", name, keys, body)
}

func sized(size int) *score.Company {
	company, _ := score.ParseSubmission(fmt.Appendf(nil, `{"name":"Acme","national_id":"1","size":%d}`, size))
	return company
}

// replayed takes the evaluation through its JSON, as an export would.
func replayed(t rapid.TB, release *engine.Release, evaluation *score.Evaluation) *engine.Replay {
	t.Helper()
	text, err := evaluation.JSON()
	if err != nil {
		t.Fatal(err)
	}
	var copied score.Evaluation
	if err := score.DecodeInto(text, &copied); err != nil {
		t.Fatal(err)
	}
	replay, err := release.Replay(&copied)
	if err != nil {
		t.Fatal(err)
	}
	return replay
}

func TestPoints(t *testing.T) {
	for returned, want := range map[string]string{
		`2.5, "why"`:  "positive 2.5: +5 -0",
		`0`:           "positive 0: +0 -0",
		`-0`:          "positive 0: +0 -0",
		`-3`:          "negative -3: +0 -6",
		`"positive"`:  "positive : +2 -0",
		`0/0`:         "failed : +0 -0",
		`1e13`:        "failed : +0 -0",
		`"5"`:         "failed : +0 -0",
		`5, {"what"}`: "failed : +0 -0",
	} {
		release := engine.NewRelease(compiled(t, 1, giving("a", "weight = 2,", returned)), nil)
		e := release.Evaluate(t.Context(), sized(1), score.Now(), nil)
		got := fmt.Sprintf("%s %s: +%v -%v", e.Runs[0].Verdict(), e.Runs[0].PointsText(), e.PositiveScore, e.NegativeScore)
		if replay := replayed(t, release, e); got != want || !replay.Matches {
			t.Errorf("return %s: got %q, want %q; %v", returned, got, want, replay.Differences)
		}
	}
}

func TestARunThatFailedByReturningANumberStillDoes(t *testing.T) {
	release := engine.NewRelease(compiled(t, 1, giving("a", "", "5")), nil)
	old := release.Evaluate(t.Context(), sized(1), score.Now(), nil)
	old.Runs[0].Runtime = 1
	old.Runs[0].Finish(&score.Diagnostic{
		Line: 3, Message: `evaluate_context must return "positive", "negative" or "inconclusive", but it returned a number`,
	})
	old.Tally()
	if replay := replayed(t, release, old); !replay.Matches {
		t.Error(replay.Differences)
	}
}

func TestAFaultNeitherApprovesNorDeclines(t *testing.T) {
	algorithms := compiled(t, 1, giving("good", "", "3"), giving("broken", "", "error('down')"))
	for _, c := range []struct{ keys, body, want string }{
		{``, `return "decline"`, "review: broken failed"},
		{`optional = { "broken" },`, `return "decline", evaluation.runs.broken.status`, "decline: failed"},
		{`algorithms = { "good" },`, `return "approve", evaluation.trust_score`, "approve: 3"},
		{`algorithms = { "good", "gone" },`, `return "approve"`, "review: gone is not among the algorithms"},
		{`algorithms = { "good" },`, `error("oops")`, "review: the policy failed: line 2: oops"},
		{`algorithms = { "good" },`, `return "aprove"`, `did you mean "approve"?`},
		{`algorithms = { "good" },`, `return`, "review: the policy failed: line 2: decide must return"},
		{`algorithms = { "good" },`, `while true do end`, "review: the policy failed"},
		{`algorithms = { "good" },`, `evaluation.runs.good.context.size = 1`, "review: the policy failed"},
	} {
		release := engine.NewRelease(append(compiled(t, 4, deciding("default", c.keys, c.body)), algorithms...), nil)
		e := release.Evaluate(t.Context(), sized(1), score.Now(), nil)
		got, replay := string(e.Decision)+": "+e.DecisionReason, replayed(t, release, e)
		if !strings.Contains(got, c.want) || e.PolicyVersion != 4 || !replay.Matches {
			t.Errorf("%s %s: got %q, want %q; %v", c.keys, c.body, got, c.want, replay.Differences)
		}
	}
}

func TestWhatAPolicySees(t *testing.T) {
	release := engine.NewRelease(compiled(t, 1, giving("a", "weight = 2,", `-1.5, "why"`), giving("b", "", `"positive"`),
		deciding("default", "", `return "approve", json.encode(evaluation) .. company.name`)), nil)
	const want = `{"algorithms_concluded":2,"algorithms_selected":2,"complete":true,"negative_score":3,"positive_score":1,` +
		`"results":{"a":"negative","b":"positive"},"runs":{` +
		`"a":{"context":{"size":7},"points":-1.5,"reason":"why","result":"negative","status":"processed","weight":2},` +
		`"b":{"context":{"size":7},"points":1,"reason":"","result":"positive","status":"processed","weight":1}},` +
		`"trust_score":-2}Acme`
	if got := release.Evaluate(t.Context(), sized(7), score.Now(), nil).DecisionReason; got != want {
		t.Error(cmp.Diff(want, got))
	}
}

func TestATimeOutIsDecidedToo(t *testing.T) {
	slow := `return { name = "slow", should_run_for = "true", sources = { "s" },
	  generate_context = function() return {} end, evaluate_context = function() return 1 end }`
	for keys, want := range map[string]score.Decision{"": score.Review, `optional = { "slow" },`: score.Approve} {
		release := engine.NewRelease(compiled(t, 1, slow, deciding("default", keys, `return "approve"`)), nil)
		waiting, begun := score.NewEvaluation(sized(1), score.Now()), score.NewEvaluation(sized(1), score.Now())
		if release.Begin(begun, sized(1)); begun.Decision != "" {
			t.Errorf("%s: decided %s before its run ended", keys, begun.Decision)
		}
		release.TimeOut(waiting, sized(1))
		release.TimeOut(begun, sized(1))
		if waiting.Decision != score.Review || begun.Decision != want {
			t.Errorf("%s: decided %s before selection, and %s after", keys, waiting.Decision, begun.Decision)
		}
		if !replayed(t, release, waiting).Matches || !replayed(t, release, begun).Matches {
			t.Errorf("%s: does not replay", keys)
		}
	}
}

func TestReplayNoticesAnotherDecisionOrOtherPoints(t *testing.T) {
	release := engine.NewRelease(compiled(t, 1, giving("a", "weight = 0,", "3"), deciding("default", "", `return "decline"`)), nil)
	e := release.Evaluate(t.Context(), sized(1), score.Now(), nil)
	e.Decision, e.Runs[0].Points = score.Approve, new(4.0)
	want := []string{"a gave 4 points and now gives 3", "default decided approve and now decides decline"}
	if got := replayed(t, release, e).Differences; !slices.Equal(got, want) {
		t.Error(got)
	}
}

func TestFaultsOfAPolicysTable(t *testing.T) {
	for keys, want := range map[string]string{
		`weight = 2,`:               "weight: belongs to an algorithm",
		`algorithms = {},`:          "algorithms: is empty",
		`recheck_after_days = 0.5,`: "recheck_after_days: must be a whole number",
		`algorithms = { "age" }, optional = { "agee" },`: `"agee" is not in ` + "`algorithms`",
		`recheck_after_day = 3,`:                         `did you mean "recheck_after_days"`,
	} {
		if _, err := engine.CompileNew(deciding("p", keys, ""), 1); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", keys, err, want)
		}
	}
}

func TestANewPolicyMayReadOnlyWhatItRuns(t *testing.T) {
	const listed = `algorithms = { "watch_list" },`
	shared := score.Module{Name: "shared", Source: `return { old = function(e) return e.results.age end }`}
	for _, c := range []struct{ keys, body, want string }{
		{listed, `return evaluation.results.watchlist`, `line 2: "watchlist" is not in ` + "`algorithms`"},
		{listed, `local runs = evaluation.runs return runs["watchlist"].reason`, `did you mean "watch_list"?`},
		{listed, `local function old(e) return e.results.age end return old(evaluation)`, `"age" is not in`},
		{listed, `return evaluation.runs.watch_list.context.results.age`, ""},
		{listed, `return company.results.age`, ""},
		{listed, `return require("shared").old(evaluation)`, ""},
		{"", `return evaluation.results.age`, ""},
	} {
		_, err := engine.CompileNew(deciding("p", c.keys, c.body), 1, shared)
		if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", c.body, err, c.want)
		}
	}
}

// A re-evaluation keeps runs and reads recorded answers, and must still come out as a new evaluation would.
func TestReevaluatingEqualsEvaluating(t *testing.T) {
	const screening = `return { name = "screen", should_run_for = "company.size > %d", lists = { "l" }, sources = { "s" },
	  generate_context = function(company, world)
	    return { hits = #world.search("l", company.name), status = world.get("s", "/").status } end,
	  evaluate_context = function(context) return -context.hits * %d end }`
	outside := func(context.Context, *score.Company, score.Request) (jsontext.Value, error) {
		return jsontext.Value(`{"status":200}`), nil
	}
	scriptsOf := func(t *rapid.T, version int) []*engine.Algorithm {
		digit := func() int { return rapid.IntRange(0, 3).Draw(t, "digit") }
		return compiled(t, version, fmt.Sprintf(screening, digit(), digit()),
			giving("size", "", fmt.Sprintf("context.size - %d", digit())),
			deciding("default", rapid.SampledFrom([]string{"", `algorithms = { "size" },`}).Draw(t, "keys"),
				fmt.Sprintf(`return evaluation.trust_score >= %d and "approve" or "decline"`, digit())))
	}
	listOf := func(t *rapid.T, version int) map[string]engine.List {
		name := rapid.SampledFrom([]string{"Acme", "Other"}).Draw(t, "listed")
		return map[string]engine.List{"l": {List: lists.New([]lists.Entry{{Name: name}}), Version: version}}
	}
	gist := func(e *score.Evaluation) string { return fmt.Sprint(e.Scores, e.Ruling, e.NotSelected) }
	testkit.Property(t, func(t *rapid.T) {
		before, company := engine.NewRelease(scriptsOf(t, 1), listOf(t, 1)), sized(rapid.IntRange(0, 4).Draw(t, "size"))
		stored := before.Evaluate(t.Context(), company, score.Now(), outside)
		changed := slices.DeleteFunc(scriptsOf(t, 2), func(*engine.Algorithm) bool { return rapid.Bool().Draw(t, "same") })
		after := before.With(changed, nil, rapid.SampledFrom([]map[string]engine.List{nil, listOf(t, 2)}).Draw(t, "lists"))

		got, want := after.Reevaluate(stored, company), after.Evaluate(t.Context(), company, stored.CreatedAt, outside)
		if neverAsked := stored.Run("screen") == nil && want.Run("screen") != nil; got.Unknown != neverAsked {
			t.Fatalf("unknown is %v, with %v", got.Unknown, got.Unrecorded)
		}
		if !got.Unknown && (gist(got.Evaluation) != gist(want) || !replayed(t, after, got.Evaluation).Matches) {
			t.Fatalf("got %s, want %s", gist(got.Evaluation), gist(want))
		}
	})
}
