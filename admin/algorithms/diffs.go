package algorithms

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/catalog"
)

// Diff is what changes from one version to another.
type Diff struct {
	Name    string          `json:"name"`
	From    int             `json:"from"` // 0 stands for nothing, so that a first version has a diff too
	To      int             `json:"to"`
	Changes DeclaredChanges `json:"changes"`
	Unified string          `json:"unified"`
	Hunks   []Hunk          `json:"hunks"`

	// Tests is the unified diff of the test files, so that a test is not weakened unseen.
	Tests string `json:"tests"`
}

// DeclaredChanges has a field for each part of the declaration that differs.
type DeclaredChanges struct {
	Selector *FromTo[string]   `json:"should_run_for,omitzero"`
	Weight   *FromTo[float64]  `json:"weight,omitzero"`
	Sources  *FromTo[[]string] `json:"sources,omitzero"`
	Lists    *FromTo[[]string] `json:"lists,omitzero"`
	Links    *FromTo[bool]     `json:"links,omitzero"`

	// Of a policy.
	Algorithms       *FromTo[[]string] `json:"algorithms,omitzero"`
	Optional         *FromTo[[]string] `json:"optional,omitzero"`
	RecheckAfterDays *FromTo[int]      `json:"recheck_after_days,omitzero"`
	SecondPerson     *FromTo[bool]     `json:"second_person,omitzero"`
}

// FromTo is a value in each of two versions.
type FromTo[T any] struct {
	From T `json:"from"`
	To   T `json:"to"`
}

// Hunk is some changed lines with those around them.
type Hunk struct {
	Lines []DiffLine `json:"lines"`
}

// DiffLine has the line's number in each version that has it.
type DiffLine struct {
	Kind string `json:"kind"` // equal, delete or insert
	From int    `json:"from_line,omitzero"`
	To   int    `json:"to_line,omitzero"`
	Text string `json:"text"` // without its line ending
}

// Diff compares two versions. To is the newest if it is 0. From is the live one if it is nil,
// or the one before to if that is itself live or none is.
func (a *Algorithms) Diff(ctx context.Context, name string, from *int, to int) (*Diff, error) {
	algorithm, err := a.Get(ctx, name)
	if err != nil {
		return nil, err
	}
	to = cmp.Or(to, algorithm.LatestVersion)
	if live := algorithm.LiveVersion; from == nil && live != nil && *live != to {
		from = live
	}
	from = cmp.Or(from, new(to-1))

	after, err := a.texts(ctx, name, to)
	if err != nil {
		return nil, err
	}
	before, err := a.texts(ctx, name, *from)
	if err != nil {
		return nil, err
	}
	return diffOf(before.plain(), after.plain())
}

// texts is a version with its tests. Those of version 0 are empty.
type texts struct {
	score.Declaration
	number               int
	label, source, tests string
}

func (a *Algorithms) texts(ctx context.Context, name string, number int) (texts, error) {
	label := fmt.Sprintf("%s v%d", name, number)
	if number == 0 {
		return texts{label: label}, nil
	}
	version, err := a.Version(ctx, name, number)
	if err != nil {
		return texts{}, err
	}
	tests, err := a.Tests(ctx, name, number)
	if err != nil {
		return texts{}, err
	}
	return texts{version.Declaration, number, label, version.Source, tests.File}, nil
}

// plain evens out line endings, so that no editor's habit looks like a change.
func (t texts) plain() texts {
	t.source, t.tests = catalog.PlainText(t.source), catalog.PlainText(t.tests)
	return t
}

func diffOf(before, after texts) (*Diff, error) {
	edits := udiff.Lines(before.source, after.source)
	unified, err := udiff.ToUnifiedDiff(before.label, after.label, before.source, edits, udiff.DefaultContextLines)
	diff := &Diff{
		Name: after.Name, From: before.number, To: after.number,
		Changes: declaredChanges(before.Declaration, after.Declaration), Unified: unified.String(),
		Tests: udiff.Unified(before.label+" tests", after.label+" tests", before.tests, after.tests),
	}
	for _, hunk := range unified.Hunks {
		diff.Hunks = append(diff.Hunks, numbered(hunk))
	}
	return diff, err
}

func numbered(hunk *udiff.Hunk) Hunk {
	lines := make([]DiffLine, len(hunk.Lines))
	from, to := hunk.FromLine, hunk.ToLine
	for i, line := range hunk.Lines {
		lines[i] = DiffLine{Kind: line.Kind.String(), Text: strings.TrimSuffix(line.Content, "\n")}
		if line.Kind != udiff.Insert {
			lines[i].From, from = from, from+1
		}
		if line.Kind != udiff.Delete {
			lines[i].To, to = to, to+1
		}
	}
	return Hunk{lines}
}

func declaredChanges(before, after score.Declaration) DeclaredChanges {
	return DeclaredChanges{
		Selector: changedValue(before.Selector, after.Selector),
		Weight:   changedValue(before.Weight, after.Weight),
		Sources:  changedSet(before.Sources, after.Sources),
		Lists:    changedSet(before.Lists, after.Lists),
		Links:    changedValue(before.Links, after.Links),

		Algorithms:       changedSet(before.Algorithms, after.Algorithms),
		Optional:         changedSet(before.Optional, after.Optional),
		RecheckAfterDays: changedValue(before.RecheckAfterDays, after.RecheckAfterDays),
		SecondPerson:     changedValue(before.SecondPerson, after.SecondPerson),
	}
}

func changedValue[T comparable](from, to T) *FromTo[T] {
	if from == to {
		return nil
	}
	return &FromTo[T]{from, to}
}

func changedSet(from, to []string) *FromTo[[]string] {
	from, to = slices.Sorted(slices.Values(from)), slices.Sorted(slices.Values(to))
	if slices.Equal(from, to) {
		return nil
	}
	return &FromTo[[]string]{from, to}
}
