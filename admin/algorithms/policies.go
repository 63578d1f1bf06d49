package algorithms

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay-engine/assay/engine"
	"github.com/assay-engine/assay/engine/sandbox"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/auth"
)

// This file is what trying and explaining mean for a policy, which needs its algorithms' runs first.

// explainRuling applies a policy, with a trace, to an evaluation whose runs have ended.
func explainRuling(
	who auth.Identity, policy *engine.Algorithm, evaluation *score.Evaluation, company *score.Company,
) *Explanation {
	trace := &sandbox.Trace{}
	ruling := policy.Decide(evaluation, company, trace)
	explanation := explanationOf(who, policy, company, nil, trace)
	explanation.Selected, explanation.Ruling = true, &ruling
	return explanation
}

// explainPolicy gives a trace only of a decision that replays as it was stored.
func (p pastDecision) explainPolicy(who auth.Identity, policy *engine.Algorithm) (*Explanation, error) {
	replay := p.release.ReplayOn(p.Evaluation, p.company)
	untraced := explanationOf(who, policy, p.company, nil, &sandbox.Trace{})
	untraced.Selected, untraced.Ruling, untraced.Warning = true, &p.Ruling, replay.DecisionSkipped
	if !replay.Matches {
		untraced.Warning = "the replay differs from the record: " + replay.Differences[0]
	}
	if untraced.Warning != "" {
		return untraced, nil
	}
	policy, err := policy.Under(p.PolicyRuntime)
	if err != nil {
		return nil, err
	}
	return explainRuling(who, policy, p.Evaluation, p.company), nil
}

// tryPolicyOnRecording lets a draft decide a stored evaluation, whatever policy that was under.
// An algorithm that did not run then is run now, on what was recorded.
func (a *Algorithms) tryPolicyOnRecording(
	ctx context.Context, who auth.Identity, draft *engine.Algorithm, past pastDecision,
) (*Explanation, error) {
	added := []*engine.Algorithm{draft}
	for _, name := range draft.Algorithms {
		if live := a.queue.Catalog.Current().Algorithm(name); live != nil && past.release.Algorithm(name) == nil {
			added = append(added, live)
		}
	}
	release := past.release.With(added, nil, nil)
	for _, algorithm := range release.AlgorithmsUnder(draft.Name) {
		if past.Run(algorithm.Name) != nil {
			continue
		}
		lists, err := a.queue.Catalog.ListsFor(ctx, algorithm, past.ListsFrom())
		if err != nil {
			return nil, err
		}
		maps.Copy(release.Lists, lists)
	}
	stored := *past.Evaluation
	stored.Policy = draft.Name
	again := release.Reevaluate(&stored, past.company)
	explanation := explainRuling(who, draft, again.Evaluation, past.company)
	if lacking := slices.Sorted(maps.Keys(again.Unrecorded)); lacking != nil {
		explanation.Warning = unanswered(new(again.Unrecorded[lacking[0]]))
	} else if again.HasErasedRun() {
		explanation.Warning = "a run of this evaluation was erased, so a real decision may go another way"
	}
	return explanation, nil
}

// tryPolicy runs the live algorithms that a draft policy names, and lets it decide.
func tryPolicy(
	who auth.Identity, draft *engine.Algorithm, live *engine.Release, company *score.Company, now time.Time,
	ask func(score.Request) (jsontext.Value, error),
) *Explanation {
	evaluation := score.NewEvaluation(company, now)
	for _, algorithm := range live.With([]*engine.Algorithm{draft}, nil, nil).AlgorithmsUnder(draft.Name) {
		if run := algorithm.Try(company, now, ask, nil); run != nil {
			evaluation.Runs = append(evaluation.Runs, *run)
		} else {
			evaluation.NotSelected = append(evaluation.NotSelected, algorithm.ID())
		}
	}
	evaluation.Tally()
	return explainRuling(who, draft, evaluation, company)
}
