package verify

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/assay-engine/assay/engine/score"
)

// expectation is what a test checks. A run that fails passes no test but one that expects its error.
type expectation struct {
	selected bool
	result   string
	points   *float64
	reason   *string
	failure  string         // a part of the error
	context  map[string]any // some of its fields
}

var results = []string{string(score.Positive), string(score.Negative), string(score.Inconclusive)}

func (r *reader) expectation(test, v *value) expectation {
	if v == nil || v.kind == null || v.kind == object && len(v.keys) == 0 {
		r.fault(test, "expect", "is required: a test that expects nothing cannot fail")
		return expectation{}
	}
	fields := r.fields(v, "expect", "selected", "result", "points", "reason", "error", "context")
	e := expectation{selected: true, result: r.text(fields["result"], "result"), failure: r.text(fields["error"], "error")}
	e.points = r.number(fields["points"], "points")
	if r.is(boolean, fields["selected"], "selected") {
		e.selected = fields["selected"].isTrue()
	}
	if fields["reason"] != nil {
		e.reason = new(r.text(fields["reason"], "reason"))
	}
	if r.is(object, fields["context"], "context") {
		if e.context, _ = r.data(fields["context"], "context").(map[string]any); len(fields["context"].keys) == 0 {
			r.fault(fields["context"], "context", "names no field, so it checks nothing")
		}
	}
	switch {
	case fields["result"] != nil && !slices.Contains(results, e.result):
		r.fault(fields["result"], "result", "must be positive, negative or inconclusive%s",
			score.DidYouMean(e.result, results))
	case fields["error"] != nil && e.failure == "":
		r.fault(fields["error"], "error", "must be a part of the error's message")
	case !e.selected && len(fields) > 1:
		r.fault(v, "expect", "an algorithm that is not selected gives nothing else to expect")
	case e.failure != "" && (e.result != "" || e.points != nil || e.reason != nil):
		r.fault(v, "expect", "a run that fails has no result or reason")
	}
	return e
}

// Failure is one way in which a run was not as its test expected.
type Failure struct {
	Field    string `json:"field"`
	Expected string `json:"expected"`
	Actual   string `json:"actual"`
}

func (f Failure) String() string {
	return fmt.Sprintf("%s: expected %s, got %s", f.Field, f.Expected, f.Actual)
}

type failures []Failure

func (f *failures) add(field, expected, actual string) {
	*f = append(*f, Failure{field, Shorten(expected), Shorten(actual)})
}

// Shorten keeps a report small, whatever the script gave.
func Shorten(text string) string {
	if short := fmt.Sprintf("%.500s", text); short != text {
		return short + "…"
	}
	return text
}

// check takes nil for an algorithm that was not selected.
func (e expectation) check(run *score.Run) (found failures) {
	switch {
	case run != nil && run.Error != nil && e.failure == "":
		found.add("error", "none", run.Error.Error())
		return found
	case e.selected != (run != nil):
		found.add("selected", strconv.FormatBool(e.selected), strconv.FormatBool(!e.selected))
		return found
	case run == nil:
		return nil
	case e.failure != "" && run.Error == nil:
		found.add("error", strconv.Quote(e.failure), "none, and the result "+run.Verdict())
	case e.failure != "" && !strings.Contains(run.Error.Error(), e.failure):
		found.add("error", strconv.Quote(e.failure), run.Error.Error())
	}
	if e.result != "" && e.result != run.Verdict() {
		found.add("result", e.result, run.Verdict())
	}
	if e.points != nil && (run.Points == nil || *run.Points != *e.points) {
		found.add("points", asJSON(*e.points), cmp.Or(run.PointsText(), "none"))
	}
	if e.reason != nil && *e.reason != run.Reason {
		found.add("reason", strconv.Quote(*e.reason), strconv.Quote(run.Reason))
	}
	return append(found, e.checkContext(run)...)
}

func (e expectation) checkContext(run *score.Run) (found failures) {
	decoded, _ := score.DecodeJSON(run.Context) // nil if the run failed before it had one
	context, _ := decoded.(map[string]any)
	for _, key := range slices.Sorted(maps.Keys(e.context)) {
		if !reflect.DeepEqual(e.context[key], context[key]) {
			found.add("context."+key, asJSON(e.context[key]), asJSON(context[key]))
		}
	}
	return found
}

func asJSON(data any) string {
	encoded, _ := json.Marshal(data, json.Deterministic(true)) // it came from JSON
	return string(encoded)
}
