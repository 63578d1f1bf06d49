package compile

import (
	lua "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/ast"

	"github.com/assay-engine/assay/engine/sandbox/internal/vm"
)

func (f *function) inLoop(generate func()) {
	f.loop = &loop{outer: f.loop, base: len(f.locals)}
	generate()
	f.aim(f.here(), f.loop.breaks...)
	f.forget(f.loop.base)
	f.loop = f.loop.outer
}

func (f *function) breakStatement() {
	if f.loop == nil {
		f.abandon("syntax error: break is outside a loop")
	}
	f.closeFrom(f.loop.base)
	f.loop.breaks = append(f.loop.breaks, f.jump())
}

func (f *function) whileLoop(s *ast.WhileStmt) {
	start := f.here()
	f.loop.breaks = f.jumpIf(s.Condition, false)
	f.block(s.Stmts)
	f.aim(start, f.jump())
}

// repeatLoop keeps the body's locals in scope for the condition.
func (f *function) repeatLoop(s *ast.RepeatStmt) {
	start := f.here()
	f.statements(s.Stmts)
	done := f.jumpIf(s.Condition, true)
	f.closeFrom(f.loop.base)
	f.aim(start, f.jump())
	f.aim(f.here(), done...)
	f.closeFrom(f.loop.base)
}

func (f *function) numericLoop(s *ast.NumberForStmt) {
	base := f.top
	f.bound(s.Init, "initial value")
	f.bound(s.Limit, "limit")
	if s.Step == nil {
		f.load(lua.LNumber(1))
	} else {
		f.bound(s.Step, "step")
	}
	prepare := f.emit(lua.OP_FORPREP, base, 0, 0)
	f.loopBody([]string{s.Name}, s.Stmts)
	f.aim(f.here(), prepare)
	f.aim(prepare+1, f.emit(lua.OP_FORLOOP, base, 0, 0))
}

func (f *function) bound(e ast.Expr, role string) {
	_, isNumber := f.literal(e).(lua.LNumber)
	if _, isLength := e.(*ast.UnaryLenOpExpr); isNumber || isLength {
		f.push(e)
	} else {
		f.operate(vm.LoopBound(role), 1, e)
	}
}

func (f *function) genericLoop(s *ast.GenericForStmt) {
	base := f.top
	f.pushExactly(s.Exprs, 3)
	enter := f.jump()
	f.loopBody(s.Names, s.Stmts)
	f.aim(f.here(), enter)
	f.emit(lua.OP_TFORLOOP, base, 0, len(s.Names))
	f.aim(enter+1, f.jump())
}

// loopBody follows the three registers in which a for keeps its place. Its variables are new on each round.
func (f *function) loopBody(names []string, body []ast.Stmt) {
	f.declare("", "", "")
	base := f.reserve(len(names))
	f.declare(names...)
	f.statements(body)
	f.endScope(base)
}
