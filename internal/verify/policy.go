package verify

import (
	"cmp"
	"errors"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v3"

	"github.com/assay-engine/assay/engine"
	"github.com/assay-engine/assay/engine/sandbox"
	"github.com/assay-engine/assay/engine/score"
)

// policyTest gives a policy the runs that it decides on. The scores are added up from them, as they would be.
type policyTest struct {
	runs     []score.Run
	decision score.Decision
	reason   *string
	failure  string // a part of the policy's error
}

var verdicts = append(slices.Clone(results), string(score.Failed), string(score.TimedOut))

// isPolicyTest goes by the file alone, which is read before its script is known.
func isPolicyTest(shared, own given, expect *value) bool {
	return shared.runs != nil || own.runs != nil || expect != nil && expect.kind == object && expect.index("decision") >= 0
}

// runs reads them by algorithm. A nil run is one that is not selected.
func (r *reader) runs(v *value) map[string]*score.Run {
	if !r.is(object, v, "runs") {
		return nil
	}
	runs := map[string]*score.Run{}
	for i, key := range v.keys {
		runs[key.text] = r.run(key.text, v.items[i])
	}
	return runs
}

// run reads a result alone, points alone, or an object.
func (r *reader) run(name string, v *value) *score.Run {
	fields := map[string]*value{"result": v}
	switch {
	case v.kind == text && v.text == string(engine.NotSelected):
		return nil
	case v.kind == number:
		fields = map[string]*value{"points": v}
	case v.kind == object:
		fields = r.fields(v, name, "result", "points", "weight", "reason", "context")
	}
	run := &score.Run{Status: score.Processed, Reason: r.text(fields["reason"], "reason"), Context: jsontext.Value("{}")}
	run.Name, run.Points = name, r.number(fields["points"], "points")
	if run.Weight = *cmp.Or(r.number(fields["weight"], "weight"), new(1.0)); run.Weight < 0 {
		r.fault(fields["weight"], "weight", "must be 0 or more")
	}
	if fields["context"] != nil {
		run.Context = fields["context"].json()
	}
	switch verdict := r.text(fields["result"], name); {
	case run.Points != nil && verdict != "" && verdict != string(score.ResultOf(*run.Points)):
		r.fault(v, name, "%s points are %s", run.PointsText(), score.ResultOf(*run.Points))
	case run.Points != nil:
		run.Result = score.ResultOf(*run.Points)
	case slices.Contains(results, verdict):
		run.Result = score.Result(verdict)
	case slices.Contains(verdicts, verdict):
		run.Status = score.Status(verdict)
	default:
		r.fault(v, name, "must be points, or one of %s or %s%s", strings.Join(verdicts, ", "), engine.NotSelected,
			score.DidYouMean(verdict, verdicts))
	}
	return run
}

// number gives nil if there is none.
func (r *reader) number(v *value, field string) *float64 {
	if !r.is(number, v, field) {
		return nil
	}
	n, isNumber := r.data(v, field).(float64)
	if !isNumber || math.Abs(n) > sandbox.MaxPoints {
		r.fault(v, field, "must be from %g to %g", -sandbox.MaxPoints, sandbox.MaxPoints)
	}
	return &n
}

func (r *reader) policyTest(item *value, shared, own given, expect *value) *policyTest {
	t, runs := new(policyTest), map[string]*score.Run{}
	maps.Copy(runs, shared.runs)
	maps.Copy(runs, own.runs)
	for _, name := range slices.Sorted(maps.Keys(runs)) {
		if runs[name] != nil {
			t.runs = append(t.runs, *runs[name])
		}
	}
	r.spend(item.line, len(runs))
	fields := r.fields(expect, "expect", "decision", "reason", "error")
	t.decision, t.failure = score.Decision(r.text(fields["decision"], "decision")), r.text(fields["error"], "error")
	if fields["reason"] != nil {
		t.reason = new(r.text(fields["reason"], "reason"))
	}
	switch {
	case t.decision == "" && t.failure == "":
		r.fault(cmp.Or(expect, item), "expect", "needs a decision, or a part of the error's message")
	case t.decision != "" && !slices.Contains(score.Decisions, t.decision):
		r.fault(fields["decision"], "decision", "must be approve, review or decline")
	}
	return t
}

func (t *policyTest) run(policy *engine.Algorithm, company *score.Company, trace *sandbox.Trace) (found failures) {
	evaluation := &score.Evaluation{Status: score.Processed, Runs: t.runs}
	for _, run := range t.runs {
		if len(policy.Algorithms) > 0 && !slices.Contains(policy.Algorithms, run.Name) {
			found.add("runs", "only the policy's algorithms", run.Name+score.DidYouMean(run.Name, policy.Algorithms))
		}
	}
	for _, name := range policy.Algorithms {
		if evaluation.Run(name) == nil {
			evaluation.NotSelected = append(evaluation.NotSelected, score.AlgorithmVersion{Name: name})
		}
	}
	evaluation.Tally()
	ruling := policy.Decide(evaluation, company, trace)
	switch {
	case ruling.PolicyError != nil && t.failure == "":
		found.add("error", "none", ruling.PolicyError.Error())
		return found
	case ruling.PolicyError == nil && t.failure != "":
		found.add("error", strconv.Quote(t.failure), "none, and the decision "+string(ruling.Decision))
	case t.failure != "" && !strings.Contains(ruling.PolicyError.Error(), t.failure):
		found.add("error", strconv.Quote(t.failure), ruling.PolicyError.Error())
	}
	if t.decision != "" && t.decision != ruling.Decision {
		found.add("decision", string(t.decision), string(ruling.Decision))
	}
	if t.reason != nil && *t.reason != ruling.DecisionReason {
		found.add("reason", strconv.Quote(*t.reason), strconv.Quote(ruling.DecisionReason))
	}
	return found
}

// addRuling writes what a policy saw and decided.
func addRuling(test *yaml.Node, evaluation *score.Evaluation) error {
	fault := evaluation.PolicyError
	if evaluation.NeverBegan() || evaluation.HasErasedRun() || fault != nil && !fault.Repeatable() {
		return errors.New("the decision cannot be repeated, so a test cannot expect it")
	}
	runs := mapping()
	for _, run := range evaluation.Runs {
		saved := mapping("result", run.Verdict(), "points", jsontext.Value(run.PointsText()),
			"weight", jsontext.Value(jsontext.AppendFloat(nil, run.Weight, 64)))
		if run.Result != "" {
			add(saved, "reason", run.Reason)
			add(saved, "context", run.Context)
		}
		add(runs, run.Name, saved)
	}
	add(test, "runs", runs)
	if fault != nil {
		add(test, "expect", mapping("error", cmp.Or(fault.Message, fault.Error())))
	} else {
		add(test, "expect", mapping("decision", string(evaluation.Decision), "reason", evaluation.DecisionReason))
	}
	return nil
}
