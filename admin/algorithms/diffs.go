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
	Name     string          `json:"name"`
	From     int             `json:"from"` // 0 stands for nothing, so that a first version has a diff too
	To       int             `json:"to"`
	Changes  DeclaredChanges `json:"changes"`
	TextDiff                 // of the script

	// Tests is the unified diff of the test files, so that a test is not weakened unseen.
	Tests string `json:"tests"`

	// Modules has those whose text differs, and those that only one of the versions requires, in order of name.
	Modules []ModuleDiff `json:"modules"`
}

// TextDiff is what changes in one file.
type TextDiff struct {
	Unified string `json:"unified"`
	Hunks   []Hunk `json:"hunks"`
}

// ModuleDiff has the module's own version in each of the two, or 0 in one that does not require it.
type ModuleDiff struct {
	Name string `json:"name"`
	From int    `json:"from"`
	To   int    `json:"to"`
	TextDiff
}

// DeclaredChanges has a field for each part of the declaration that differs.
type DeclaredChanges struct {
	Selector *FromTo[string]   `json:"should_run_for,omitzero"`
	Weight   *FromTo[float64]  `json:"weight,omitzero"`
	Sources  *FromTo[[]string] `json:"sources,omitzero"`
	Lists    *FromTo[[]string] `json:"lists,omitzero"`
	Links    *FromTo[bool]     `json:"links,omitzero"`
	Counts   *FromTo[[]string] `json:"counts,omitzero"`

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
	return diffOf(before, after)
}

// texts is a version with its tests and modules. Those of version 0 are empty.
type texts struct {
	score.Declaration
	number               int
	label, source, tests string
	modules              catalog.ModuleVersions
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
	return texts{version.Declaration, number, label, version.Source, tests.File, version.Modules}, nil
}

func diffOf(before, after texts) (*Diff, error) {
	script, err := DiffTexts(before.label, after.label, before.source, after.source)
	if err != nil {
		return nil, err
	}
	tests, err := DiffTexts(before.label+" tests", after.label+" tests", before.tests, after.tests)
	if err != nil {
		return nil, err
	}
	modules, err := diffModules(before.modules, after.modules)
	return &Diff{
		Name: after.Name, From: before.number, To: after.number,
		Changes:  declaredChanges(before.Declaration, after.Declaration),
		TextDiff: script, Tests: tests.Unified, Modules: modules,
	}, err
}

func diffModules(before, after catalog.ModuleVersions) (diffs []ModuleDiff, err error) {
	var names []string
	for _, module := range slices.Concat(before, after) {
		names = append(names, module.Name)
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		from, to := before.Find(name), after.Find(name)
		if from.SHA256 == to.SHA256 {
			continue
		}
		label := func(version int) string { return fmt.Sprintf("%s v%d", score.ModuleFile(name), version) }
		text, err := DiffTexts(label(from.Version), label(to.Version), from.Source, to.Source)
		if err != nil {
			return nil, err
		}
		diffs = append(diffs, ModuleDiff{name, from.Version, to.Version, text})
	}
	return diffs, nil
}

// DiffTexts evens out line endings, so that no editor's habit looks like a change.
func DiffTexts(fromLabel, toLabel, from, to string) (TextDiff, error) {
	from, to = catalog.PlainText(from), catalog.PlainText(to)
	unified, err := udiff.ToUnifiedDiff(fromLabel, toLabel, from, udiff.Lines(from, to), udiff.DefaultContextLines)
	diff := TextDiff{Unified: unified.String()}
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
		Counts:   changedSet(before.Counts, after.Counts),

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
