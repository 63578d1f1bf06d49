package engine

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/assay-engine/assay/engine/score"
)

// Outcome is what one algorithm or one policy made of one company: a [score.Run.Verdict], a [score.Decision], or
// one of those below.
type Outcome string

// The outcomes that no stored run or decision has.
const (
	NotSelected   Outcome = "not_selected"
	NeedsLiveData Outcome = "needs_live_data" // the run asked something that was never recorded
	Undecided     Outcome = "undecided"       // no policy applies
	Unknown       Outcome = "unknown"         // the policy would read a run that needs live data, or was erased
)

// Outcomes is every outcome, in the order in which reports show them. Stored reports refer to it by place: only append.
var Outcomes = []Outcome{
	NotSelected, Outcome(score.Positive), Outcome(score.Negative), Outcome(score.Inconclusive),
	Outcome(score.Failed), Outcome(score.TimedOut), NeedsLiveData,
	Outcome(score.Approve), Outcome(score.Review), Outcome(score.Decline), Undecided, Unknown,
}

// result is the outcome as a run's resulting_score.
func (o Outcome) result() score.Result {
	if result := score.Result(o); result.Concluded() || result == score.Inconclusive {
		return result
	}
	return ""
}

func outcomeOf(run *score.Run) Outcome {
	if run == nil {
		return NotSelected
	}
	return Outcome(run.Verdict())
}

func decisionOf(evaluation *score.Evaluation) Outcome {
	return cmp.Or(Outcome(evaluation.Decision), Undecided)
}

// Transition is the outcome that was stored, with the one that a change gives.
type Transition struct {
	Before Outcome `json:"before,omitempty"`
	After  Outcome `json:"after,omitempty"`
}

// Comparison sets what another release makes of an evaluation against what was decided.
type Comparison struct {
	Decision Transition

	// Runs has each algorithm that was asked for, ran again or no longer runs, in order of name.
	Runs []RunComparison

	// Shift is how far the trust score moves. It is 0 when a run needs live data.
	Shift float64

	Kinds ChangeKindSet
	After *Reevaluation
}

// RunComparison is one algorithm's part in a [Comparison].
type RunComparison struct {
	Algorithm string `json:"algorithm"`
	Transition
	RunBefore *score.Run `json:"run_before" doc:"Null unless selected."`
	RunAfter  *score.Run `json:"run_after" doc:"Null unless selected, and if it needs live data."`

	Unrecorded *score.Request `json:"unrecorded" doc:"The request for which the new run needs live data."`
}

// Compare puts a finished evaluation through this release, as [Release.Reevaluate] does, and tells what differs.
// The algorithms that are asked for are among its runs even where they are not selected or stay as they were.
func (r *Release) Compare(stored *score.Evaluation, company *score.Company, asked ...string) Comparison {
	var c Comparison
	if r.CheckPolicy(stored.Policy) == nil {
		c.After = r.Reevaluate(stored, company)
	} else { // with its policy retired, the submission would be refused, and not run under another
		c.After = &Reevaluation{Evaluation: new(*stored)}
		c.After.Ruling = score.Ruling{Policy: stored.Policy}
	}
	c.Decision = Transition{decisionOf(stored), decisionOf(c.After.Evaluation)}
	if c.After.Unknown && c.Decision.After != Undecided {
		c.Decision.After = Unknown
	}
	if c.After.Unrecorded == nil {
		c.Shift = sixDecimals(c.After.TrustScore - stored.TrustScore)
	}
	for _, name := range touched(stored, c.After, asked) {
		c.Runs = append(c.Runs, compareRun(name, stored, c.After))
	}
	c.Kinds = c.kinds()
	return c
}

func touched(stored *score.Evaluation, after *Reevaluation, asked []string) []string {
	names := slices.Concat(asked, after.Rerun)
	for i := range stored.Runs {
		if name := stored.Runs[i].Name; after.Run(name) == nil {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func compareRun(name string, stored *score.Evaluation, after *Reevaluation) RunComparison {
	c := RunComparison{Algorithm: name, RunBefore: stored.Run(name), RunAfter: after.Run(name)}
	c.Transition = Transition{outcomeOf(c.RunBefore), outcomeOf(c.RunAfter)}
	if request, lacking := after.Unrecorded[name]; lacking {
		c.After, c.RunAfter, c.Unrecorded = NeedsLiveData, nil, new(request)
	}
	return c
}

// Lead is the run that best tells why an evaluation is of a kind: one of that kind, or else one that needs live data,
// has another outcome, or moves the score most. It is nil if there is none, as when only a policy changes.
func (c *Comparison) Lead(kind ChangeKind) (lead *RunComparison) {
	for i := range c.Runs {
		if run := &c.Runs[i]; lead == nil || slices.Compare(run.rank(kind), lead.rank(kind)) > 0 {
			lead = run
		}
	}
	return lead
}

func (c *RunComparison) rank(kind ChangeKind) []float64 {
	rank := []float64{0, 0, 0, math.Abs(c.shift())}
	for i, holds := range []bool{c.kinds().Has(kind), c.Unrecorded != nil, c.Before != c.After} {
		if holds {
			rank[i] = 1
		}
	}
	return rank
}

// ReasonBefore explains the stored run, if there is one.
func (c *RunComparison) ReasonBefore() string {
	if c.RunBefore == nil {
		return ""
	}
	return c.RunBefore.Explanation()
}

// ReasonAfter explains the new run, or says what it lacks.
func (c *RunComparison) ReasonAfter() string {
	switch request := c.Unrecorded; {
	case c.RunAfter != nil:
		return c.RunAfter.Explanation()
	case request == nil:
		return ""
	case request.Target == "":
		return "no recorded answer to world." + string(request.Kind)
	default:
		return "no recorded answer to world." + string(request.Kind) + " on " + request.Target
	}
}

func (c *RunComparison) shift() float64 { return sixDecimals(c.RunAfter.Trust() - c.RunBefore.Trust()) }

// sixDecimals rounds as scores are rounded.
func sixDecimals(value float64) float64 { return math.Round(value*1e6)/1e6 + 0 }

func (c *Comparison) kinds() (kinds ChangeKindSet) {
	for i := range c.Runs {
		kinds |= c.Runs[i].kinds()
	}
	moved := c.Decision.Before != c.Decision.After
	kinds.add(KindChanged, moved)
	kinds.add(KindDecisionsChanged, moved)
	kinds.add(KindDecisionsUnknown, c.Decision.After == Unknown)
	kinds.add(KindUndecidedChanged, !moved && c.Decision.After == Undecided && kinds.Has(KindChanged))
	return kinds
}

func (c *RunComparison) kinds() (kinds ChangeKindSet) {
	kinds.add(KindFailed, c.After == Outcome(score.Failed))
	if c.Before == c.After && c.shift() == 0 {
		return kinds
	}
	kinds.add(KindChanged, true)
	kinds.add(KindNewlySelected, c.Before == NotSelected)
	kinds.add(KindDropped, c.After == NotSelected)
	kinds.add(KindReweighted, c.Before == c.After)
	kinds.add(KindNeedsLiveData, c.After == NeedsLiveData)
	if c.RunBefore == nil || c.RunAfter == nil {
		return kinds
	}
	kinds.add(KindFlipped, c.Before.result() != c.After.result())
	if c.After.result() != "" && !maps.Equal(c.RunBefore.ListVersions, c.RunAfter.ListVersions) {
		better := cmp.Or(cmp.Compare(favour(c.After), favour(c.Before)), cmp.Compare(c.shift(), 0))
		kinds.add(KindHit, better < 0)
		kinds.add(KindFreed, better > 0 && c.Before.result() != "")
	}
	return kinds
}

// favour orders outcomes from the worst for a company to the best.
func favour(outcome Outcome) int {
	switch outcome.result() {
	case score.Negative:
		return -1
	case score.Positive:
		return 1
	}
	return 0
}
