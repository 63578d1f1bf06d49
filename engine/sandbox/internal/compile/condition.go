package compile

import (
	lua "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/ast"

	"github.com/assay-engine/assay/engine/sandbox/internal/vm"
)

// jumpIf gives the jumps that are taken when the truth of e is want. Otherwise the code falls through.
func (f *function) jumpIf(e ast.Expr, want bool) []int {
	defer f.leave(f.enter(e))
	defer func(top int) { f.top = top }(f.top)
	switch e := e.(type) {
	case *ast.UnaryNotOpExpr:
		return f.jumpIf(e.Expr, !want)
	case *ast.LogicalOpExpr:
		if decides := e.Operator == "or"; decides == want {
			return append(f.jumpIf(e.Lhs, want), f.jumpIf(e.Rhs, want)...)
		}
		decided := f.jumpIf(e.Lhs, !want)
		jumps := f.jumpIf(e.Rhs, want)
		f.aim(f.here(), decided...)
		return jumps
	case *ast.RelationalOpExpr:
		if f.isCheap(e) {
			f.compare(e, want)
			return []int{f.jump()}
		}
	}
	f.emit(lua.OP_TEST, f.register(e), 0, flag(want))
	return []int{f.jump()}
}

func flag(set bool) int {
	if set {
		return 1
	}
	return 0
}

// isCheap reports whether gopher-lua's own instruction will do: with a number or a short constant on one side,
// a comparison can neither take long nor call a metamethod.
func (f *function) isCheap(e *ast.RelationalOpExpr) bool {
	for _, side := range []ast.Expr{e.Lhs, e.Rhs} {
		switch side := side.(type) {
		case *ast.NumberExpr, *ast.UnaryLenOpExpr:
			return true
		case *ast.StringExpr:
			return len(side.Value) <= 64
		case *ast.NilExpr, *ast.TrueExpr, *ast.FalseExpr:
			return e.Operator == "==" || e.Operator == "~="
		}
	}
	return false
}

// compare emits a test that skips the next instruction unless the comparison gives want.
func (f *function) compare(e *ast.RelationalOpExpr, want bool) {
	left, right := f.operand(e.Lhs), f.operand(e.Rhs)
	switch e.Operator {
	case "==":
		f.emit(lua.OP_EQ, flag(want), left, right)
	case "~=":
		f.emit(lua.OP_EQ, flag(!want), left, right)
	case "<":
		f.emit(lua.OP_LT, flag(want), left, right)
	case ">":
		f.emit(lua.OP_LT, flag(want), right, left)
	case "<=":
		f.emit(lua.OP_LE, flag(want), left, right)
	case ">=":
		f.emit(lua.OP_LE, flag(want), right, left)
	}
}

// comparison pushes true or false.
func (f *function) comparison(e *ast.RelationalOpExpr) {
	if !f.isCheap(e) {
		f.operate(vm.Operators[e.Operator], 1, e.Lhs, e.Rhs)
		return
	}
	target := f.top
	f.compare(e, true)
	f.compute(lua.OP_LOADBOOL, target, 1, 1) // and skip the next
	f.compute(lua.OP_LOADBOOL, target, 0, 0)
}

// logical pushes the value of `and` or `or`.
func (f *function) logical(e *ast.LogicalOpExpr) {
	target := f.push(e.Lhs)
	f.emit(lua.OP_TEST, target, 0, flag(e.Operator == "or"))
	decided := f.jump()
	f.top = target
	f.push(e.Rhs)
	f.aim(f.here(), decided)
}
