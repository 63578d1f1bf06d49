package selector

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/parser/utils"

	"github.com/assay-engine/assay/engine/score"
)

// site is where in the source a value comes from.
type site struct {
	origin ast.Node
	path   []step // set when the value is a variable or a field of one
}

// step is one part of a path: a fixed spelling, or the current position of the loop at some depth.
type step struct {
	spelling string
	loop     int
}

// name spells the path as it stands now, as in company.members[3].share, or else gives the source text.
func (s site) name(r *run) string {
	if s.path == nil {
		return s.origin.String()
	}
	var name strings.Builder
	for _, step := range s.path {
		name.WriteString(step.spelling)
		if step.spelling == "" {
			name.WriteString("[" + strconv.Itoa(r.positions[step.loop]) + "]")
		}
	}
	return name.String()
}

// mismatch is the fault of a value of the wrong kind. It never quotes the value, which is company data.
func (s site) mismatch(r *run, value any, want kind) score.Diagnostic {
	if value != nil {
		return score.Diagnostic{Message: fmt.Sprintf("%s is %s, but must be %s", s.name(r), kindOf(value), want)}
	}
	return score.Diagnostic{
		Message: fmt.Sprintf("%s is missing or null, but must be %s; give it a default, as in (%s ?? %s)",
			s.name(r), want, s.origin, want.example())}
}

func (s site) toWhole(r *run, value any) int {
	float := toFloat(value)
	if float != math.Trunc(float) || math.Abs(float) > score.MaxExactInteger {
		panic(score.Diagnostic{Message: s.name(r) + " must be a whole number"})
	}
	return int(float)
}

func (s site) field(r *run, value any, name string) any {
	fields, ok := value.(map[string]any)
	if !ok && value != nil {
		panic(s.mismatch(r, value, object))
	}
	return fields[name]
}

func (s site) under(next step) site {
	if s.path == nil {
		return site{}
	}
	return site{path: append(slices.Clip(s.path), next)}
}

func fieldSpelling(name string) string {
	if utils.IsValidIdentifier(name) {
		return "." + name
	}
	return "[" + strconv.Quote(name) + "]"
}
