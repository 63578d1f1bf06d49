package engine

import (
	"fmt"
	"slices"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay-engine/assay/engine/sandbox"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/engine/selector"
)

// answerer gives the answer to a request that the algorithm is allowed to make.
type answerer func(score.Request) (jsontext.Value, error)

// open applies the selector, and gives the run waiting. A selector that fails gives a failed run,
// so that a fault never looks like "not selected".
func (a *Algorithm) open(company *score.Company) (run score.Run, selected bool) {
	if a.IsPolicy() {
		return run, false
	}
	selected, err := a.selector.Bool(selector.Env{Company: company})
	run = a.waiting()
	if err != nil {
		cause := score.DiagnosticsOf(err)[0]
		run.Start()
		run.Finish(&score.Diagnostic{
			Field: "should_run_for", Line: a.program.SelectorLine, Message: cause.Message, Limit: cause.Limit,
		})
		return run, true
	}
	return run, selected
}

func (a *Algorithm) waiting() score.Run {
	return score.Run{AlgorithmVersion: a.ID(), Weight: a.Weight, Runtime: a.program.Runtime, Status: score.Waiting}
}

// execute takes a waiting run through both phases.
func (a *Algorithm) execute(
	run *score.Run, company *score.Company, now time.Time, answer answerer, trace *sandbox.Trace,
) {
	run.Start()
	run.Runtime = a.program.Runtime // the run may have waited through an upgrade
	world := sandbox.World{Now: now, Ask: func(request score.Request) (jsontext.Value, error) {
		if err := a.allows(request); err != nil {
			return nil, err
		}
		return record(run, request, answer)
	}}
	outcome := a.program.Generate(company, world, trace)
	run.Context, run.Log = outcome.Context, outcome.Log
	if outcome.Error == nil {
		outcome = a.program.Evaluate(run.Context, trace)
		run.Result, run.Points, run.Reason = outcome.Result, outcome.Points, outcome.Reason
		run.Log = append(run.Log, outcome.Log...)
	}
	run.Finish(outcome.Error)
}

// allows holds a script to the access that it declares, which is the access that a reviewer approved.
func (a *Algorithm) allows(request score.Request) error {
	switch {
	case request.Kind == score.Count:
		if !slices.Contains(a.Counts, request.Target) {
			return fmt.Errorf("the field %q is not in the algorithm's `counts`", request.Target)
		}
	case request.ReadsHistory():
		if !a.Links {
			return fmt.Errorf("world.%s needs `links = true` in the algorithm's table", request.Kind)
		}
	case request.ReadsList():
		if !slices.Contains(a.Lists, request.Target) {
			return fmt.Errorf("the list %q is not in the algorithm's `lists`", request.Target)
		}
	case !slices.Contains(a.Sources, request.Target):
		return fmt.Errorf("the source %q is not in the algorithm's `sources`", request.Target)
	}
	return nil
}

// record keeps the answer, or the failure, with the run. The script sees only what is kept.
func record(run *score.Run, request score.Request, answer answerer) (jsontext.Value, error) {
	started := time.Now()
	value, err := answer(request)
	call := score.Call{Request: request, Answer: value, DurationMS: score.Milliseconds(time.Since(started))}
	if err != nil {
		call.Answer, call.Error = nil, score.ValidText(err.Error())
	}
	run.Calls = append(run.Calls, call)
	return call.Outcome()
}
