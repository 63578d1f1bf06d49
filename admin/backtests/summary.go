package backtests

import (
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/assay-engine/assay/engine"
	"github.com/assay-engine/assay/engine/score"
)

// Decided reports whether a policy decides any evaluation that was examined, before or after the change.
func (b *Backtest) Decided() bool {
	return b.Decisions.Cell(engine.Undecided, engine.Undecided) < b.Examined
}

// Affected is how many evaluations a client could act otherwise on: their decision changes or cannot be known, or
// they have none and their results or score change.
func (b *Backtest) Affected() int { return b.DecisionsChanged + b.UndecidedChanged }

// FirstKind is the kind of change that a reviewer should read first.
func (b *Backtest) FirstKind() engine.ChangeKind {
	if b.DecisionsChanged > 0 {
		return engine.KindDecisionsChanged
	}
	return engine.KindChanged
}

// summarize leads with decisions, the largest move first: "41 approvals become reviews; 1 review becomes a decline".
func (b *Backtest) summarize() string {
	if b.Examined == 0 {
		return "No evaluation has been examined"
	}
	if !b.Decided() {
		return fmt.Sprintf("No policy decides these evaluations; results or scores differ in %s of %s",
			count(b.Changed), count(b.Examined))
	}
	var parts []string
	largestFirst := func(a, b engine.Cell) int { return b.Count - a.Count }
	for _, cell := range slices.SortedStableFunc(slices.Values(b.Decisions), largestFirst) {
		if cell.Before != cell.After {
			parts = append(parts, moveOf(cell))
		}
	}
	if parts == nil {
		parts = append(parts, "No decision changes")
	}
	if b.Labels.Any() {
		parts = append(parts, b.Labels.String())
	}
	if b.UndecidedChanged > 0 {
		parts = append(parts, fmt.Sprintf("results or scores differ in %s that no policy decides", count(b.UndecidedChanged)))
	}
	return strings.Join(parts, "; ")
}

var nouns = map[engine.Outcome]struct{ article, noun string }{
	engine.Outcome(score.Approve): {"an", "approval"},
	engine.Outcome(score.Review):  {"a", "review"},
	engine.Outcome(score.Decline): {"a", "decline"},
	engine.Undecided:              {"an", "undecided evaluation"},
}

func moveOf(cell engine.Cell) string {
	before, after := nouns[cell.Before], nouns[cell.After]
	subject, verb, object := count(cell.Count)+" "+before.noun+"s", "become", after.noun+"s"
	if cell.Count == 1 {
		subject, verb, object = "1 "+before.noun, "becomes", after.article+" "+after.noun
	}
	switch cell.After {
	case engine.Unknown:
		return subject + " cannot be decided from what was recorded"
	case engine.Undecided:
		object = "undecided"
	}
	return subject + " " + verb + " " + object
}

var english = message.NewPrinter(language.English)

func count(n int) string { return english.Sprintf("%d", n) }

// ShiftBand is how many trust scores move by an amount in a range.
type ShiftBand struct {
	From, To float64
	Count    int
}

// ShiftBands gives the moves of trust scores in few enough lines to read: each amount, or all falls and all rises.
func (b *Backtest) ShiftBands() (bands []ShiftBand) {
	const readable = 8
	for _, each := range b.TrustShift.Distribution {
		last := len(bands) - 1
		switch {
		case each.Shift == 0:
		case len(b.TrustShift.Distribution) > readable && last >= 0 && bands[last].To*each.Shift > 0:
			bands[last].To, bands[last].Count = each.Shift, bands[last].Count+each.Count
		default:
			bands = append(bands, ShiftBand{each.Shift, each.Shift, each.Count})
		}
	}
	return bands
}

// RunTells reports whether a change's run adds anything to its decisions: there is one, and it is not as it was.
func (c Change) RunTells() bool {
	same := c.Before == c.After && c.ReasonBefore == c.ReasonAfter && c.TrustShift == 0
	return c.Before != "" && (!same || c.Decision.Before == c.Decision.After)
}
