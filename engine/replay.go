package engine

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay-engine/assay/engine/score"
)

// ErrErased is the answer to any attempt to re-run an evaluation whose data is gone.
var ErrErased = errors.New("this evaluation was erased, so nothing is left to replay")

// Replay is a stored evaluation run again from its own record.
type Replay struct {
	Matches     bool          `json:"matches"`
	Differences []string      `json:"differences"`
	Runs        []ReplayedRun `json:"runs"`

	// The decision as it came out this time. It is the stored one if DecisionSkipped says why it cannot be repeated.
	Decision        score.Decision `json:"decision"`
	DecisionReason  string         `json:"decision_reason"`
	DecisionSkipped string         `json:"decision_skipped,omitempty"`
}

// ReplayedRun is a run as it came out this time.
type ReplayedRun struct {
	score.Run
	Matches bool `json:"matches"`

	// Skipped says why the run has no decision to repeat. It is then given as it was stored.
	Skipped string `json:"skipped,omitempty"`
}

// Replay re-runs every selector, both phases of every run and the policy, and compares all that they give with the
// record. Each gets the script runtime that it was recorded with. The release must hold the scripts that it names.
func (r *Release) Replay(evaluation *score.Evaluation) (*Replay, error) {
	company, err := CompanyOf(evaluation)
	if err != nil {
		return nil, err
	}
	return r.ReplayOn(evaluation, company), nil
}

// ReplayOn is [Release.Replay] for a caller that has the result of [CompanyOf] already.
func (r *Release) ReplayOn(evaluation *score.Evaluation, company *score.Company) *Replay {
	replay := &Replay{}
	for _, id := range evaluation.NotSelected {
		if algorithm := r.Algorithm(id.Name); algorithm == nil {
			replay.differs(id.Name, "is not among the algorithms")
		} else if !algorithm.everPassedOver(company) {
			replay.differs(id.Name, "is now selected")
		}
	}
	again := *evaluation
	again.Runs = nil
	for _, stored := range evaluation.Runs {
		recording := Recording{Company: company, Now: evaluation.FixedTime(), Calls: stored.Calls}
		run := replay.run(r.Algorithm(stored.Name), stored, recording)
		replay.Runs, again.Runs = append(replay.Runs, run), append(again.Runs, run.Run)
	}
	again.Tally()
	if again.Scores != evaluation.Scores {
		replay.differs("scores", fmt.Sprintf("are now %+v", again.Scores))
	}
	if evaluation.Decision != "" {
		replay.decide(r.Policy(evaluation.Policy), &again, company)
	}
	replay.Matches = len(replay.Differences) == 0
	return replay
}

// decide takes an evaluation with the replayed runs and the stored ruling.
func (r *Replay) decide(policy *Algorithm, evaluation *score.Evaluation, company *score.Company) {
	stored := evaluation.Ruling
	r.Decision, r.DecisionReason = stored.Decision, stored.DecisionReason
	switch {
	case policy == nil:
		r.differs(stored.Policy, "is not among the policies")
		return
	case evaluation.HasErasedRun():
		r.DecisionSkipped = "a run that the policy saw was erased"
		return
	case stored.PolicyError != nil && !stored.PolicyError.Repeatable():
		r.DecisionSkipped = "a backstop ended the policy"
		return
	}
	policy, err := policy.Under(stored.PolicyRuntime)
	if err != nil {
		r.differs(stored.Policy, "cannot be replayed: "+err.Error())
		return
	}
	ruling := policy.Decide(evaluation, company, nil)
	r.Decision, r.DecisionReason = ruling.Decision, ruling.DecisionReason
	switch {
	case ruling.Decision != stored.Decision:
		r.differs(stored.Policy, fmt.Sprintf("decided %s and now decides %s", stored.Decision, ruling.Decision))
	case ruling.DecisionReason != stored.DecisionReason:
		r.differs(stored.Policy, fmt.Sprintf("said %q and now says %q", stored.DecisionReason, ruling.DecisionReason))
	case !slices.Equal(ruling.PolicyLog, stored.PolicyLog):
		r.differs(stored.Policy, "logs other lines")
	}
}

// everPassedOver reports whether some runtime leaves the algorithm unselected. Only runs record their runtime, and a
// script's top level may make its selector from answers that have changed.
func (a *Algorithm) everPassedOver(company *score.Company) bool {
	for runtime := a.program.Runtime; runtime > 0; runtime-- {
		if then, err := a.Under(runtime); err == nil {
			if _, selected := then.open(company); !selected {
				return true
			}
		}
	}
	return false
}

// CompanyOf decodes an evaluation's snapshot, or gives [ErrErased].
func CompanyOf(evaluation *score.Evaluation) (*score.Company, error) {
	if evaluation.Erased() {
		return nil, ErrErased
	}
	return score.ParseCompany(evaluation.Company)
}

func (r *Replay) run(algorithm *Algorithm, stored score.Run, recording Recording) ReplayedRun {
	switch {
	case algorithm == nil:
		r.differs(stored.Name, "is not among the algorithms")
		return ReplayedRun{Run: stored}
	case stored.Status == score.ErasedRun:
		return ReplayedRun{Run: stored, Matches: true, Skipped: "the run was erased"}
	case stored.Status != score.Processed && stored.Status != score.Failed:
		return ReplayedRun{Run: stored, Matches: true, Skipped: "the run did not finish"}
	case stored.Error != nil && !stored.Error.Repeatable():
		return ReplayedRun{Run: stored, Matches: true, Skipped: "a backstop ended the run, and no decision came of it"}
	}
	algorithm, err := algorithm.Under(stored.Runtime)
	if err != nil {
		r.differs(stored.Name, "cannot be replayed: "+err.Error())
		return ReplayedRun{Run: stored}
	}
	rerun := algorithm.Rerun(recording, nil)
	rerun.Run.AlgorithmVersion, rerun.Run.ListVersions = stored.AlgorithmVersion, stored.ListVersions
	difference := differenceOf(&stored, &rerun)
	if difference != "" {
		r.differs(stored.Name, difference)
	}
	return ReplayedRun{Run: rerun.Run, Matches: difference == ""}
}

func (r *Replay) differs(subject, how string) {
	r.Differences = append(r.Differences, subject+" "+how)
}

func differenceOf(stored *score.Run, rerun *Rerun) string {
	run := &rerun.Run
	switch {
	case !rerun.Selected:
		return "is no longer selected"
	case rerun.Unrecorded != nil:
		return "asks something that was not recorded"
	case run.Verdict() != stored.Verdict():
		return fmt.Sprintf("was %s and is now %s", stored.Verdict(), run.Verdict())
	case run.PointsText() != stored.PointsText():
		return fmt.Sprintf("gave %s points and now gives %s", cmp.Or(stored.PointsText(), "no"),
			cmp.Or(run.PointsText(), "none"))
	case run.Explanation() != stored.Explanation():
		return fmt.Sprintf("said %q and now says %q", stored.Explanation(), run.Explanation())
	case !sameJSON(run.Context, stored.Context):
		return "gathers another context"
	case !slices.Equal(run.Log, stored.Log):
		return "logs other lines"
	}
	return ""
}

// sameJSON looks past spacing, escapes and key order, which a record may gain on its way through other programs.
func sameJSON(a, b jsontext.Value) bool {
	if bytes.Equal(a, b) {
		return true
	}
	canonical := func(value jsontext.Value) string {
		if len(value) == 0 {
			return "null"
		}
		value = value.Clone()
		_ = value.Canonicalize() // what is not JSON stays as it is, and so differs
		return string(value)
	}
	return canonical(a) == canonical(b)
}
