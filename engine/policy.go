package engine

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/assay-engine/assay/engine/sandbox"
	"github.com/assay-engine/assay/engine/score"
)

// Decide applies this policy to an evaluation whose runs have ended and been added up. Trace may be nil.
// A fault neither approves nor declines: the decision is then a review.
func (a *Algorithm) Decide(evaluation *score.Evaluation, company *score.Company, trace *sandbox.Trace) score.Ruling {
	ruling := score.Ruling{
		Policy: a.Name, PolicyVersion: a.Version, PolicyRuntime: a.program.Runtime,
		Decision: score.Review, DecisionReason: a.gapIn(evaluation),
	}
	if ruling.DecisionReason != "" {
		return ruling
	}
	outcome := a.program.Decide(evaluation, company, trace)
	ruling.PolicyLog, ruling.PolicyError = outcome.Log, outcome.Error
	if outcome.Error != nil {
		ruling.DecisionReason = "the policy failed: " + outcome.Error.Error()
	} else {
		ruling.Decision, ruling.DecisionReason = outcome.Decision, outcome.Reason
	}
	return ruling
}

// gapIn names the first check that the policy needs and that could not be made. It is empty if there is none.
func (a *Algorithm) gapIn(evaluation *score.Evaluation) string {
	if evaluation.NeverBegan() {
		return "the evaluation timed out before any algorithm ran"
	}
	for i := range evaluation.Runs {
		switch run := &evaluation.Runs[i]; {
		case run.Result != "", slices.Contains(a.Optional, run.Name):
		case run.Verdict() == string(score.Failed):
			return run.Name + " failed"
		default:
			return run.Name + " timed out"
		}
	}
	if len(evaluation.Runs)+len(evaluation.NotSelected) >= len(a.Algorithms) {
		return ""
	}
	for _, name := range a.Algorithms {
		passedOver := slices.ContainsFunc(evaluation.NotSelected,
			func(id score.AlgorithmVersion) bool { return id.Name == name })
		if !passedOver && evaluation.Run(name) == nil {
			return name + " is not among the algorithms"
		}
	}
	return ""
}

// Policy finds a policy by name, or gives nil. The empty name stands for [score.DefaultPolicy].
func (r *Release) Policy(name string) *Algorithm {
	return byName(r.Policies, cmp.Or(name, score.DefaultPolicy))
}

// CheckPolicy tells whether companies can be submitted under a policy. Under the default one they always can.
func (r *Release) CheckPolicy(name string) error {
	if name == "" || name == score.DefaultPolicy || r.Policy(name) != nil {
		return nil
	}
	return score.Invalid("policy", "no policy %.64q is live%s", name, score.DidYouMean(name, namesOf(r.Policies)))
}

// AlgorithmsUnder gives those that a policy runs, in order of name.
func (r *Release) AlgorithmsUnder(policy string) []*Algorithm {
	if named, ok := r.named[cmp.Or(policy, score.DefaultPolicy)]; ok {
		return named
	}
	return r.Algorithms
}

// Check refuses a release in which a policy names an algorithm that the release lacks.
func (r *Release) Check() error {
	declared := make([]score.Declaration, 0, len(r.Algorithms)+len(r.Policies))
	for _, script := range r.Scripts() {
		declared = append(declared, script.Declaration)
	}
	return CheckPolicies(declared)
}

// CheckPolicies is [Release.Check] for scripts of which only the declarations are at hand.
func CheckPolicies(scripts []score.Declaration) error {
	var algorithms []string
	for i := range scripts {
		if !scripts[i].IsPolicy() {
			algorithms = append(algorithms, scripts[i].Name)
		}
	}
	for _, policy := range scripts {
		for _, name := range slices.Concat(policy.Algorithms, policy.Optional) {
			if !slices.Contains(algorithms, name) {
				return fmt.Errorf("the policy %s names the algorithm %s, which the release would lack%s",
					policy.Name, name, score.DidYouMean(name, algorithms))
			}
		}
	}
	return nil
}

// decide gives a finished evaluation its decision, if the release has its policy.
func (r *Release) decide(evaluation *score.Evaluation, company *score.Company) {
	policy := r.Policy(evaluation.Policy)
	if policy == nil {
		evaluation.Ruling = score.Ruling{Policy: evaluation.Policy}
		return
	}
	// A policy is never restrained, since nothing can finish without it. Its turns still bound its memory.
	turns := r.throttles[policy].turns
	turns <- struct{}{}
	defer turns.leave()
	evaluation.Ruling = policy.Decide(evaluation, company, nil)
}
