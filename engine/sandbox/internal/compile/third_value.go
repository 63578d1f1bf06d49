package compile

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/yuin/gopher-lua/ast"

	"github.com/assay-engine/assay/engine/score"
)

// hasThirdValue reports whether a return gives something after a result and its reason.
// A helper may compute one for its other callers, so there only a literal counts.
func hasThirdValue(s *ast.ReturnStmt, inEntryPoint bool) bool {
	if len(s.Exprs) < 3 {
		return false
	}
	switch s.Exprs[2].(type) {
	case *ast.NilExpr:
		return false
	case *ast.StringExpr, *ast.TrueExpr, *ast.FalseExpr:
		return true
	}
	return inEntryPoint || numeral(s.Exprs[2]) != ""
}

// numeral gives a literal number as it is written, and "" for anything else.
func numeral(e ast.Expr) string {
	sign := ""
	if negation, ok := e.(*ast.UnaryMinusOpExpr); ok {
		sign, e = "-", negation.Expr
	}
	if number, ok := e.(*ast.NumberExpr); ok {
		return sign + number.Value
	}
	return ""
}

func thirdValueFaults(returns []*ast.ReturnStmt) (faults score.Diagnostics) {
	for _, s := range returns {
		points := cmp.Or(numeral(s.Exprs[2]), "5")
		if result, ok := s.Exprs[0].(*ast.StringExpr); ok && result.Value == string(score.Negative) && points[0] != '-' {
			points = "-" + points
		}
		fault := score.Diagnostic{Line: s.Line(), Message: fmt.Sprintf("a third value after the result and its reason is "+
			`never read; to give points, return them in place of the result, as in return %.20s, "reason"`, points)}
		if len(faults) < maxFaults && !slices.Contains(faults, fault) {
			faults = append(faults, fault)
		}
	}
	return faults
}
