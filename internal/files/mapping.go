package files

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/assay-engine/assay/engine/score"
)

// placement puts the column at index into a field.
type placement struct {
	index int
	field string
}

// place gives each column the fields that it is mapped to, or else its default field.
func place(columns, defaults []string, mapped map[string]string) []placement {
	placements := make([]placement, 0, len(columns))
	for _, field := range slices.Sorted(maps.Keys(mapped)) {
		if i := findColumn(columns, mapped[field]); i >= 0 {
			placements = append(placements, placement{i, field})
		}
	}
	taken := placements
	for i, field := range defaults {
		if slices.ContainsFunc(taken, func(p placement) bool { return p.index == i }) {
			continue
		}
		if slices.ContainsFunc(taken, func(p placement) bool { return p.field == field }) {
			field = "original_" + field
		}
		placements = append(placements, placement{i, field})
	}
	slices.SortStableFunc(placements, func(a, b placement) int { return a.index - b.index })
	return placements
}

// findColumn prefers the exact spelling to one that differs in case or punctuation. It gives -1 if there is neither.
func findColumn(columns []string, name string) int {
	folded := score.FoldIdentifier(name)
	if i := slices.Index(columns, name); i >= 0 || folded == "" {
		return i
	}
	return slices.IndexFunc(columns, func(column string) bool { return score.FoldIdentifier(column) == folded })
}

// fieldName does not split words at capitals, or "PostTown" and "POSTTOWN" would be different fields.
func fieldName(column string, known []string) string {
	if i := findColumn(known, column); i >= 0 {
		return known[i]
	}
	return strings.Join(strings.FieldsFunc(strings.ToLower(column), func(r rune) bool {
		return !unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark)
	}), "_")
}

func unknownColumn(flag, name string, columns []string) error {
	message := fmt.Sprintf("there is no column %q among %s%s", name, listed(columns), score.DidYouMean(name, columns))
	return score.Diagnostic{Field: flag, Message: message}
}

func listed(columns []string) string {
	const most = 60
	quoted := make([]string, 0, most+1)
	for _, column := range columns[:min(len(columns), most)] {
		quoted = append(quoted, fmt.Sprintf("%.60q", column))
	}
	if len(columns) > most {
		quoted = append(quoted, "…")
	}
	return strings.Join(quoted, ", ")
}
