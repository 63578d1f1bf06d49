package engine

import "slices"

// ChangeKind is a reason for a reviewer to look at an evaluation. One evaluation may have several.
type ChangeKind string

// These are about the evaluation as a whole. Each kind has its count in [Counts].
const (
	KindDecisionsChanged ChangeKind = "decisions_changed" // another decision, or one that cannot be known
	KindDecisionsUnknown ChangeKind = "decisions_unknown" // one that cannot be known
	KindChanged          ChangeKind = "changed"           // another decision, outcome or part in the trust score
	KindUndecidedChanged ChangeKind = "undecided_changed" // changed, and no policy decides it before or after
)

// These hold of an evaluation if they hold of one of its runs.
const (
	KindHit           ChangeKind = "hit"             // worse for the company, with another version of a list
	KindFreed         ChangeKind = "freed"           // better for it, likewise
	KindFlipped       ChangeKind = "flipped"         // selected before and after, with another resulting_score
	KindNewlySelected ChangeKind = "newly_selected"  // selected only after
	KindDropped       ChangeKind = "dropped"         // selected only before
	KindReweighted    ChangeKind = "reweighted"      // the same result, at another weight or with other points
	KindFailed        ChangeKind = "failed"          // the new run fails, whatever the old one did
	KindNeedsLiveData ChangeKind = "needs_live_data" // the new run's result cannot be known
)

// ChangeKinds is every kind. Stored reports refer to it by place: only append.
var ChangeKinds = []ChangeKind{
	KindDecisionsChanged, KindDecisionsUnknown, KindChanged, KindUndecidedChanged, KindHit, KindFreed,
	KindFlipped, KindNewlySelected, KindDropped, KindReweighted, KindFailed, KindNeedsLiveData,
}

// ChangeKindSet has a bit for each kind, by its place in [ChangeKinds].
type ChangeKindSet uint16

// Set is the set of this one kind.
func (k ChangeKind) Set() ChangeKindSet { return 1 << slices.Index(ChangeKinds, k) }

// Has reports whether a kind is in the set.
func (s ChangeKindSet) Has(kind ChangeKind) bool { return s&kind.Set() != 0 }

func (s *ChangeKindSet) add(kind ChangeKind, holds bool) {
	if holds {
		*s |= kind.Set()
	}
}

// Counts has the number of evaluations of each [ChangeKind].
type Counts struct {
	DecisionsChanged int `json:"decisions_changed"`
	DecisionsUnknown int `json:"decisions_unknown"`
	Changed          int `json:"changed"`
	UndecidedChanged int `json:"undecided_changed"`
	Hit              int `json:"hit"`
	Freed            int `json:"freed"`
	Flipped          int `json:"flipped"`
	NewlySelected    int `json:"newly_selected"`
	Dropped          int `json:"dropped"`
	Reweighted       int `json:"reweighted"`
	Failed           int `json:"failed"`
	NeedsLiveData    int `json:"needs_live_data"`
}

// Of gives the count of a kind.
func (c Counts) Of(kind ChangeKind) int { return *c.at(slices.Index(ChangeKinds, kind)) }

// at takes a place in [ChangeKinds].
func (c *Counts) at(place int) *int {
	return [...]*int{
		&c.DecisionsChanged, &c.DecisionsUnknown, &c.Changed, &c.UndecidedChanged, &c.Hit, &c.Freed,
		&c.Flipped, &c.NewlySelected, &c.Dropped, &c.Reweighted, &c.Failed, &c.NeedsLiveData,
	}[place]
}
