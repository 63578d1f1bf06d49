package engine

import (
	"math"

	"github.com/assay-engine/assay/engine/score"
)

// Outcome is what one algorithm made of one company: a [score.Run.Verdict], or one of the two below.
type Outcome string

// The outcomes that no stored run has.
const (
	NotSelected   Outcome = "not_selected"
	NeedsLiveData Outcome = "needs_live_data" // the run asked something that was never recorded
)

// Outcomes is every outcome, in the order in which reports show them. Stored reports refer to it by place: only append.
var Outcomes = []Outcome{
	NotSelected, Outcome(score.Positive), Outcome(score.Negative), Outcome(score.Inconclusive),
	Outcome(score.Failed), Outcome(score.TimedOut), NeedsLiveData,
}

// result is the outcome as a run's resulting_score.
func (o Outcome) result() score.Result {
	if result := score.Result(o); result.Concluded() || result == score.Inconclusive {
		return result
	}
	return ""
}

// Transition is the outcome that was stored, with the one that another version gives.
type Transition struct {
	Before Outcome `json:"before"`
	After  Outcome `json:"after"`
}

// Comparison sets a version's run against what was decided.
type Comparison struct {
	Transition

	// Shift is what the version adds to the trust score. It is 0 when the run needs live data.
	Shift float64

	Stored *score.Run // nil unless selected
	Rerun  Rerun
}

// Compare puts this version through a finished evaluation, in place of whichever version ran.
// The lists are those of the evaluation's own release.
func (a *Algorithm) Compare(evaluation *score.Evaluation, company *score.Company, lists map[string]List) Comparison {
	recording := RecordingOf(evaluation, company, a.Name)
	recording.Lists = lists
	c := Comparison{
		Transition: Transition{NotSelected, NotSelected}, Stored: evaluation.Run(a.Name), Rerun: a.Rerun(recording, nil),
	}
	if c.Stored != nil {
		c.Before = Outcome(c.Stored.Verdict())
	}
	if c.Rerun.Unrecorded != nil {
		c.After = NeedsLiveData
		return c
	}
	if c.Rerun.Selected {
		c.After = Outcome(c.Rerun.Run.Verdict())
	}
	c.Shift = sixDecimals(c.Rerun.Run.Trust() - c.Stored.Trust())
	return c
}

// sixDecimals rounds as scores are rounded.
func sixDecimals(value float64) float64 { return math.Round(value*1e6)/1e6 + 0 }

// ChangeKind is a reason for a reviewer to look at an evaluation. One evaluation may have several.
type ChangeKind string

// Each kind has its count in [Counts].
const (
	KindChanged       ChangeKind = "changed"         // another outcome or another trust score
	KindFlipped       ChangeKind = "flipped"         // selected before and after, with another resulting_score
	KindNewlySelected ChangeKind = "newly_selected"  // selected only after
	KindDropped       ChangeKind = "dropped"         // selected only before
	KindReweighted    ChangeKind = "reweighted"      // the same result at another weight
	KindFailed        ChangeKind = "failed"          // the new run fails, whatever the old one did
	KindNeedsLiveData ChangeKind = "needs_live_data" // the new run's result cannot be known
)

// ChangeKinds is every kind.
var ChangeKinds = []ChangeKind{
	KindChanged, KindFlipped, KindNewlySelected, KindDropped, KindReweighted, KindFailed, KindNeedsLiveData,
}

// Is reports whether the comparison is of a kind.
func (c *Comparison) Is(kind ChangeKind) bool {
	wasSelected, isSelected := c.Before != NotSelected, c.After != NotSelected
	switch kind {
	case KindFlipped:
		return wasSelected && isSelected && c.After != NeedsLiveData && c.Before.result() != c.After.result()
	case KindNewlySelected:
		return !wasSelected && isSelected
	case KindDropped:
		return wasSelected && !isSelected
	case KindReweighted:
		return c.Before == c.After && c.Shift != 0
	case KindFailed:
		return c.After == Outcome(score.Failed)
	case KindNeedsLiveData:
		return c.After == NeedsLiveData
	}
	return c.Before != c.After || c.Shift != 0
}
