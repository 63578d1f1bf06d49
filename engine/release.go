package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay-engine/assay/engine/lists"
	"github.com/assay-engine/assay/engine/score"
)

// Release is an unchanging set of algorithms, policies and lists. It is safe for concurrent use.
type Release struct {
	Number     int
	Algorithms []*Algorithm // in order of name
	Policies   []*Algorithm // likewise
	Lists      map[string]List
	Clearings  Clearings // may be nil

	// Recount is [Recording.Recount] for the evaluation that is being re-evaluated,
	// and so only for a release that is not shared.
	Recount func(score.Request) jsontext.Value

	named     map[string][]*Algorithm // for each policy that names its algorithms
	throttles map[*Algorithm]*throttle
}

// List is one version of a watch list.
type List struct {
	*lists.List
	Version int
}

// Outside answers a run's requests to sources and about stored companies. Nil stands for a world with neither.
type Outside func(ctx context.Context, company *score.Company, request score.Request) (jsontext.Value, error)

// ask gives the answer without the spaces and escapes that a record loses as JSON.
// A script pays for each byte, so with them a run could spend more fuel than its replay.
func (o Outside) ask(ctx context.Context, company *score.Company, request score.Request) (jsontext.Value, error) {
	answer, err := o(ctx, company, request)
	if err != nil || len(answer) == 0 {
		return nil, err
	}
	if answer, err = jsontext.AppendFormat(nil, answer); err != nil {
		return nil, fmt.Errorf("the answer to world.%s is %s", request.Kind, score.SyntaxMessage(err))
	}
	return answer, nil
}

// NewRelease makes a release of algorithms and policies with distinct names. Lists may be nil.
func NewRelease(scripts []*Algorithm, lists map[string]List) *Release {
	r := &Release{Lists: lists, named: map[string][]*Algorithm{}, throttles: newThrottles(scripts)}
	inOrder := func(a, b *Algorithm) int { return strings.Compare(a.Name, b.Name) }
	for _, script := range slices.SortedFunc(slices.Values(scripts), inOrder) {
		if script.IsPolicy() {
			r.Policies = append(r.Policies, script)
		} else {
			r.Algorithms = append(r.Algorithms, script)
		}
	}
	for _, policy := range r.Policies {
		if len(policy.Algorithms) > 0 {
			unnamed := func(algorithm *Algorithm) bool { return !slices.Contains(policy.Algorithms, algorithm.Name) }
			r.named[policy.Name] = slices.DeleteFunc(slices.Clone(r.Algorithms), unnamed)
		}
	}
	return r
}

// Scripts gives the algorithms, and then the policies.
func (r *Release) Scripts() []*Algorithm { return slices.Concat(r.Algorithms, r.Policies) }

// Algorithm finds an algorithm or a policy by name, or gives nil.
func (r *Release) Algorithm(name string) *Algorithm {
	if algorithm := byName(r.Algorithms, name); algorithm != nil {
		return algorithm
	}
	return byName(r.Policies, name)
}

func byName(sorted []*Algorithm, name string) *Algorithm {
	i, found := slices.BinarySearchFunc(sorted, name, func(a *Algorithm, name string) int {
		return strings.Compare(a.Name, name)
	})
	if !found {
		return nil
	}
	return sorted[i]
}

func namesOf(scripts []*Algorithm) []string {
	names := make([]string, len(scripts))
	for i, script := range scripts {
		names[i] = script.Name
	}
	return names
}

// Evaluate scores a company as a new submission, as of now, and decides it if there is a default policy.
// Algorithms that call out run side by side.
func (r *Release) Evaluate(
	ctx context.Context, company *score.Company, now time.Time, outside Outside,
) *score.Evaluation {
	evaluation, _ := r.EvaluateUnder(ctx, score.DefaultPolicy, company, now, outside) // which no release refuses
	return evaluation
}

// EvaluateUnder is [Release.Evaluate] under any policy. The only error is that of [Release.CheckPolicy].
func (r *Release) EvaluateUnder(
	ctx context.Context, policy string, company *score.Company, now time.Time, outside Outside,
) (*score.Evaluation, error) {
	if err := r.CheckPolicy(policy); err != nil {
		return nil, err
	}
	company = company.Normalized()
	evaluation := score.NewEvaluation(company, now)
	evaluation.Policy = cmp.Or(policy, score.DefaultPolicy)
	r.Begin(evaluation, company)
	if evaluation.Status.Finished() {
		return evaluation, nil
	}
	var running sync.WaitGroup
	for i := range evaluation.Runs {
		if run := &evaluation.Runs[i]; run.Status == score.Waiting {
			running.Go(func() { r.Run(ctx, run, company, now, outside) })
		}
	}
	running.Wait()
	r.Settle(evaluation, company)
	return evaluation, nil
}

// unselected marks, until [Release.Settle], a run whose selector was put off and has now declined.
const unselected score.Status = "unselected"

// Settle adds up the runs that [Release.Run] has ended. If none is left open, it finishes and decides the evaluation.
func (r *Release) Settle(evaluation *score.Evaluation, company *score.Company) {
	evaluation.Runs = slices.DeleteFunc(evaluation.Runs, func(run score.Run) bool {
		if run.Status == unselected {
			evaluation.NotSelected = append(evaluation.NotSelected, run.AlgorithmVersion)
		}
		return run.Status == unselected
	})
	slices.SortFunc(evaluation.NotSelected,
		func(a, b score.AlgorithmVersion) int { return strings.Compare(a.Name, b.Name) })
	r.settle(evaluation, company)
}

func (r *Release) settle(evaluation *score.Evaluation, company *score.Company) {
	if evaluation.Settle(score.Now()); evaluation.Status.Finished() {
		r.decide(evaluation, company)
		evaluation.CompareWithPrevious()
	}
}

// TimeOut closes an evaluation and its open runs, and decides it.
func (r *Release) TimeOut(evaluation *score.Evaluation, company *score.Company) {
	evaluation.TimeOut(score.Now())
	r.decide(evaluation, company)
	evaluation.CompareWithPrevious()
}

// Begin selects among the algorithms of the evaluation's policy, and runs those that ask nothing of an [Outside] and are
// neither restrained nor long. The others are left waiting for [Release.Run]. Runs already in the evaluation, as in
// a retry, are kept if this release would use the same versions.
func (r *Release) Begin(evaluation *score.Evaluation, company *score.Company) {
	evaluation.Start(score.Now())
	evaluation.Release = r.Number
	algorithms := r.AlgorithmsUnder(evaluation.Policy)
	runs := make([]score.Run, 0, min(len(algorithms), 16))
	for _, algorithm := range algorithms {
		throttle := r.throttles[algorithm]
		run, selected := algorithm.waiting(), true
		if !throttle.selector.tooHigh() {
			run, selected = throttle.open(algorithm, company)
		}
		if !selected {
			evaluation.NotSelected = append(evaluation.NotSelected, algorithm.ID())
			continue
		}
		run.ListVersions = r.listVersions(algorithm)
		if kept := evaluation.Run(run.Name); kept != nil && kept.Version == run.Version &&
			maps.Equal(kept.ListVersions, run.ListVersions) && !r.clearingsMayAlter(algorithm, *kept) {
			run = *kept
		}
		runs = append(runs, run)
		if run.Status == score.Waiting && !algorithm.CallsOut() && !algorithm.ReadsHistory() {
			if turn := throttle.turn(); turn != nil {
				r.run(inPlace, algorithm, turn, &runs[len(runs)-1], company, evaluation.FixedTime(), nil)
			}
		}
	}
	evaluation.Runs = runs
	r.settle(evaluation, company)
}

// Run ends a run that [Release.Begin] left waiting, for [Release.Settle] to add up.
// It stays waiting if ctx ends before its turn comes, or if it has a hit and the clearings cannot be read.
func (r *Release) Run(ctx context.Context, run *score.Run, company *score.Company, now time.Time, outside Outside) {
	algorithm := r.Algorithm(run.Name)
	throttle := r.throttles[algorithm]
	turn := throttle.anyTurn(ctx)
	if turn == nil {
		return
	}
	// The selector again, because the process that began the evaluation may have put it off.
	switch opened, selected := throttle.open(algorithm, company); {
	case !selected:
		run.Status = unselected
	case opened.Status == score.Failed:
		opened.ListVersions = run.ListVersions
		*run = opened
	default:
		r.run(ctx, algorithm, turn, run, company, now, outside)
		return
	}
	turn.leave()
}

// run uses up a turn. It holds none while it waits for the world.
func (r *Release) run(
	ctx context.Context, algorithm *Algorithm, turn lane, run *score.Run, company *score.Company, now time.Time,
	outside Outside,
) {
	throttle, held := r.throttles[algorithm], stint{turn: turn}
	defer func() { held.turn.leave() }()
	var screen *screening
	if len(algorithm.Lists) > 0 {
		waiting := *run
		screen = &screening{company: company, run: run, cleared: r.Clearings.of(ctx, company, time.Time{})}
		defer func() {
			if screen.record(); screen.err != nil || held.stopped != nil {
				*run = waiting
			}
		}()
	}
	algorithm.execute(run, company, now, func(request score.Request) (jsontext.Value, error) {
		switch {
		case request.ReadsList():
			if err := held.beforeListQuestion(ctx, company); err != nil {
				return nil, err
			}
			return r.readList(screen, request)
		case outside == nil:
			return nil, errors.New("no sources or links are set up")
		}
		held.turn.leave()
		defer func(since time.Time) { held.resume(throttle.anyTurn(ctx), since) }(time.Now())
		return outside.ask(ctx, company, request)
	}, nil)
	if held.stopped == nil {
		throttle.script.charge(run.Error)
	}
}

func (r *Release) readList(screen *screening, request score.Request) (jsontext.Value, error) {
	list, ok := r.Lists[request.Target]
	if !ok {
		return nil, fmt.Errorf("the list %q has not been uploaded", request.Target)
	}
	return screen.answer(list, request)
}

func (r *Release) listVersions(algorithm *Algorithm) map[string]int {
	if len(algorithm.Lists) == 0 {
		return nil
	}
	versions := map[string]int{}
	for _, name := range algorithm.Lists {
		if list, ok := r.Lists[name]; ok {
			versions[name] = list.Version
		}
	}
	return versions
}
