package compile

import (
	"slices"

	lua "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/ast"

	"github.com/assay-engine/assay/engine/sandbox/internal/vm"
)

func (f *function) block(body []ast.Stmt) {
	base := len(f.locals)
	f.statements(body)
	f.endScope(base)
}

func (f *function) statements(body []ast.Stmt) {
	for _, s := range body {
		f.statement(s)
	}
}

func (f *function) statement(s ast.Stmt) {
	defer f.leave(f.enter(s))
	start := f.here()
	switch s := s.(type) {
	case *ast.LocalAssignStmt:
		f.localStatement(s)
	case *ast.AssignStmt:
		f.assignment(s.Lhs, s.Rhs)
	case *ast.FuncDefStmt:
		f.definition(s)
	case *ast.FuncCallStmt:
		f.pushMany(s.Expr, 0)
	case *ast.ReturnStmt:
		f.returnStatement(s.Exprs)
	case *ast.IfStmt:
		f.ifStatement(s)
	case *ast.DoBlockStmt:
		f.block(s.Stmts)
		return // its first instruction is that of its first statement
	case *ast.WhileStmt:
		f.inLoop(func() { f.whileLoop(s) })
	case *ast.RepeatStmt:
		f.inLoop(func() { f.repeatLoop(s) })
	case *ast.NumberForStmt:
		f.inLoop(func() { f.numericLoop(s) })
	case *ast.GenericForStmt:
		f.inLoop(func() { f.genericLoop(s) })
	case *ast.BreakStmt:
		f.breakStatement()
	default:
		f.abandon("syntax error: goto and labels are not part of Lua 5.1")
	}
	f.top = len(f.locals)
	f.script.Statements = append(f.script.Statements, Statement{s.Line(), f.proto.DbgSourcePositions[start]})
}

func (f *function) localStatement(s *ast.LocalAssignStmt) {
	if isLocalFunction := s.LastLine() != 0; isLocalFunction { // the parser marks it in no other way
		register := f.load(lua.LNil)
		f.declare(s.Names...)
		f.emit(lua.OP_MOVE, register, f.push(s.Exprs[0]), 0)
		return
	}
	f.pushExactly(s.Exprs, len(s.Names))
	f.declare(s.Names...)
}

func (f *function) definition(s *ast.FuncDefStmt) {
	target := s.Name.Func
	if target == nil {
		key := &ast.StringExpr{Value: s.Name.Method}
		key.SetLine(f.line)
		target = &ast.AttrGetExpr{Object: s.Name.Receiver, Key: key}
		s.Func.ParList.Names = append([]string{"self"}, s.Func.ParList.Names...)
	}
	f.assignment([]ast.Expr{target}, []ast.Expr{s.Func})
}

// assignment computes every object, key and value before it stores any, and then stores from the right.
func (f *function) assignment(targets, values []ast.Expr) {
	if field, ok := targets[0].(*ast.AttrGetExpr); ok && len(targets) == 1 && len(values) == 1 {
		f.operate(vm.Setter, 0, field.Object, field.Key, values[0])
		f.noteKey(field.Key)
		return
	}
	if len(targets) > maxRegisters {
		f.abandon("an assignment has more targets than the limit of %d", maxRegisters)
	}
	objects, keys := make([]int, len(targets)), make([]int, len(targets))
	for i, target := range targets {
		if field, ok := target.(*ast.AttrGetExpr); ok {
			objects[i], keys[i] = f.hold(field.Object, targets[i:]), f.hold(field.Key, targets[i:])
		}
	}
	first := f.top
	f.pushExactly(values, len(targets))
	for i := len(targets) - 1; i >= 0; i-- {
		if name, ok := targets[i].(*ast.IdentExpr); ok {
			f.writeName(name.Value, first+i)
		} else {
			f.callWith(vm.Setter, objects[i], keys[i], first+i)
		}
	}
}

// hold gives a register for e that storing to these targets will not change.
func (f *function) hold(e ast.Expr, targets []ast.Expr) int {
	register := f.localOf(e)
	if register < 0 || slices.ContainsFunc(targets, func(target ast.Expr) bool { return f.localOf(target) == register }) {
		return f.push(e)
	}
	return register
}

func (f *function) returnStatement(values []ast.Expr) {
	if f.atTopLevel() {
		f.script.ReturnLine = f.line
	}
	base := f.top
	if len(values) == 0 || !isOpen(values[len(values)-1]) {
		f.pushAll(values)
		f.emit(lua.OP_RETURN, base, len(values)+1, 0)
		return
	}
	if call, ok := values[0].(*ast.FuncCallExpr); ok && len(values) == 1 {
		if _, open := f.prepareCall(call); open {
			f.emit(lua.OP_TAILCALL, base, 0, 0)
		} else {
			f.emit(lua.OP_TAILCALL, base, f.top-base, 0)
		}
		return
	}
	f.load(vm.Relay)
	f.call(base, f.pushAll(values), allValues)
	f.emit(lua.OP_RETURN, base, 0, 0)
}

func (f *function) ifStatement(s *ast.IfStmt) {
	otherwise := f.jumpIf(s.Condition, false)
	then := f.here()
	if f.block(s.Then); f.here() == then {
		f.emit(lua.OP_NOP, 0, 0, 0) // so that a trace can tell that the branch was taken
	}
	f.noteBranch(true, then)
	f.noteBranch(false, otherwise...)
	if len(s.Else) == 0 {
		f.aim(f.here(), otherwise...)
		return
	}
	done := f.jump()
	f.aim(f.here(), otherwise...)
	f.block(s.Else)
	f.aim(f.here(), done)
}

func (f *function) noteBranch(when bool, addresses ...int) {
	branch := Branch{Line: f.line, When: when}
	for _, address := range addresses {
		branch.Instructions = append(branch.Instructions, f.proto.DbgSourcePositions[address])
	}
	f.script.Branches = append(f.script.Branches, branch)
}
