package verify

import (
	"context"

	"github.com/assay-engine/assay/engine"
	"github.com/assay-engine/assay/engine/sandbox"
)

// Report is how an algorithm's tests came out.
type Report struct {
	Passed   int              `json:"passed"`
	Failed   int              `json:"failed"`
	Results  []Result         `json:"results"`
	Coverage sandbox.Coverage `json:"coverage"`
}

// Result is one test, which passed if it has no failures.
type Result struct {
	Name     string    `json:"name"`
	Line     int       `json:"line"` // in the test file
	Failures []Failure `json:"failures"`
}

// Run puts an algorithm through every test. The only error is the end of ctx.
func (s *Suite) Run(ctx context.Context, algorithm *engine.Algorithm) (*Report, error) {
	report, trace := &Report{}, &sandbox.Trace{}
	for _, test := range s.tests {
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		result := Result{Name: test.name, Line: test.line, Failures: test.run(algorithm, trace)}
		if report.Results = append(report.Results, result); result.Failures == nil {
			report.Passed++
		} else {
			report.Failed++
		}
	}
	report.Coverage = algorithm.Coverage(trace)
	return report, nil
}

func (t test) run(algorithm *engine.Algorithm, trace *sandbox.Trace) (found failures) {
	switch {
	case algorithm.IsPolicy() && t.policy != nil:
		return t.policy.run(algorithm, t.company, trace)
	case algorithm.IsPolicy():
		found.add("expect", "a decision, since the script is a policy", "an algorithm's test")
		return found
	case t.policy != nil:
		found.add("expect", "a result, since the script is an algorithm", "a policy's test, with runs or a decision")
		return found
	}
	player := player{world: t.world, stored: t.storedAnswers(algorithm), used: map[*call]bool{}}
	run := algorithm.Try(t.company, t.now, player.answer, trace)
	// Even if the script caught the error: an outage must be asked for, not stumbled into.
	if player.unanswered != nil {
		found.add("calls", "only requests that the test answers", Describe(*player.unanswered))
		return found
	}
	return t.expect.check(run)
}
