package compile

import (
	lua "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/ast"

	"github.com/assay-engine/assay/engine/sandbox/internal/number"
	"github.com/assay-engine/assay/engine/sandbox/internal/vm"
)

// maxPending is how many values of one constructor or concatenation wait in registers at a time.
const maxPending = 50

// literal gives the value of an expression that is known now, or a Go nil.
func (f *function) literal(e ast.Expr) vm.Value {
	switch e := e.(type) {
	case *ast.NilExpr:
		return lua.LNil
	case *ast.TrueExpr:
		return lua.LTrue
	case *ast.FalseExpr:
		return lua.LFalse
	case *ast.StringExpr:
		return lua.LString(e.Value)
	case *ast.NumberExpr:
		value, ok := number.Parse(e.Value)
		if !ok {
			f.report(e.Line(), "syntax error: malformed number %.40q", e.Value)
		}
		return lua.LNumber(value)
	case *ast.UnaryMinusOpExpr:
		if operand, ok := e.Expr.(*ast.NumberExpr); ok {
			return -f.literal(operand).(lua.LNumber)
		}
	}
	return f.fromLibrary(e)
}

// push computes one value into a new register, and gives that register.
func (f *function) push(e ast.Expr) int {
	defer f.leave(f.enter(e))
	if value := f.literal(e); value != nil {
		return f.load(value)
	}
	target := f.top
	switch e := e.(type) {
	case *ast.IdentExpr:
		f.readName(e.Value)
	case *ast.AttrGetExpr:
		f.field(e)
	case *ast.FuncCallExpr, *ast.Comma3Expr:
		f.pushMany(e, 1)
	case *ast.FunctionExpr:
		f.closure(e)
	case *ast.TableExpr:
		f.table(e)
	case *ast.ArithmeticOpExpr:
		f.arithmetic(e)
	case *ast.StringConcatOpExpr:
		f.concat(e)
	case *ast.RelationalOpExpr:
		f.comparison(e)
	case *ast.LogicalOpExpr:
		f.logical(e)
	case *ast.UnaryMinusOpExpr:
		f.compute(lua.OP_UNM, target, f.register(e.Expr), 0)
	case *ast.UnaryNotOpExpr:
		f.compute(lua.OP_NOT, target, f.register(e.Expr), 0)
	case *ast.UnaryLenOpExpr:
		f.operate(vm.Operators["#"], 1, e.Expr)
	}
	return target
}

// arithmetic leaves to gopher-lua only what cannot give -0, which its instructions turn into 0.
func (f *function) arithmetic(e *ast.ArithmeticOpExpr) {
	step, _ := f.literal(e.Rhs).(lua.LNumber)
	switch target := f.top; {
	case e.Operator == "+" && step != 0:
		f.compute(lua.OP_ADD, target, f.operand(e.Lhs), f.operand(e.Rhs))
	case e.Operator == "-" && step != 0:
		f.compute(lua.OP_SUB, target, f.operand(e.Lhs), f.operand(e.Rhs))
	default:
		f.operate(vm.Operators[e.Operator], 1, e.Lhs, e.Rhs)
	}
}

// compute emits an instruction whose result takes the place of the temporaries from target upward.
func (f *function) compute(op, target, b, c int) {
	f.top = target
	f.emit(op, f.reserve(1), b, c)
}

// register is push, but leaves a local where it is.
func (f *function) register(e ast.Expr) int {
	if register := f.localOf(e); register >= 0 {
		return register
	}
	return f.push(e)
}

// operand is register, but leaves a constant where it is.
func (f *function) operand(e ast.Expr) int {
	if value := f.literal(e); value != nil && f.constant(value) < constantFlag {
		return f.constant(value) | constantFlag
	}
	return f.register(e)
}

// operate calls an operation. Locals are read last, as Lua's own instruction would read them:
// it matters when another operand calls a function that assigns one.
func (f *function) operate(operation vm.Value, results int, operands ...ast.Expr) {
	base := f.load(operation)
	for _, e := range operands {
		if f.localOf(e) >= 0 {
			f.reserve(1)
		} else {
			f.push(e)
		}
	}
	for i, e := range operands {
		if register := f.localOf(e); register >= 0 {
			f.emit(lua.OP_MOVE, base+1+i, register, 0)
		}
	}
	f.call(base, false, results)
}

// callWith calls an operation, for its effect, on values that are in registers.
func (f *function) callWith(operation vm.Value, registers ...int) {
	base := f.load(operation)
	for _, register := range registers {
		f.emit(lua.OP_MOVE, f.reserve(1), register, 0)
	}
	f.call(base, false, 0)
}

func (f *function) field(e *ast.AttrGetExpr) {
	site := &vm.Site{Object: spelling(e.Object), Text: spelling(e), Line: f.line}
	if key := f.literal(e.Key); key != nil {
		f.operate(site.Getter(key), 1, e.Object)
	} else {
		f.operate(site.Getter(nil), 1, e.Object, e.Key)
	}
}

func (f *function) concat(e *ast.StringConcatOpExpr) {
	base := f.load(vm.Operators[".."])
	var rest ast.Expr = e
	for more := true; more && f.top-base < maxPending; e, more = rest.(*ast.StringConcatOpExpr) {
		f.push(e.Lhs)
		rest = e.Rhs
	}
	f.push(rest)
	f.call(base, false, 1)
}

// isOpen reports whether an expression gives any number of values when it ends a list.
func isOpen(e ast.Expr) bool {
	switch e := e.(type) {
	case *ast.FuncCallExpr:
		return !e.AdjustRet
	case *ast.Comma3Expr:
		return !e.AdjustRet
	}
	return false
}

// pushMany computes so many values of a call or of "...".
func (f *function) pushMany(e ast.Expr, count int) {
	defer f.leave(f.enter(e))
	if call, ok := e.(*ast.FuncCallExpr); ok {
		base, open := f.prepareCall(call)
		f.call(base, open, count)
		return
	}
	if f.proto.IsVarArg == 0 {
		f.report(f.line, `syntax error: "..." is used outside a function that takes it`)
	}
	if count != allValues {
		f.emit(lua.OP_VARARG, f.reserve(count), count+1, 0)
		return
	}
	base := f.load(vm.Relay)
	f.emit(lua.OP_VARARG, f.top, 0, 0)
	f.call(base, true, allValues)
}

// prepareCall pushes the function and its arguments.
func (f *function) prepareCall(e *ast.FuncCallExpr) (base int, open bool) {
	base = f.top
	if f.isRequire(e.Func) {
		return f.load(f.loader(e.Args)), false
	}
	if e.Func != nil {
		f.checkCallee(e.Func)
		f.push(e.Func)
	} else {
		site := &vm.Site{Object: spelling(e.Receiver), Text: "the method " + e.Method, Line: f.line}
		f.operate(site.Method(lua.LString(e.Method)), 2, e.Receiver)
	}
	return base, f.pushAll(e.Args)
}

// pushAll computes a list, and reports whether its end is open.
func (f *function) pushAll(list []ast.Expr) bool {
	for i, e := range list {
		if i == len(list)-1 && isOpen(e) {
			f.pushMany(e, allValues)
			return true
		}
		f.push(e)
	}
	return false
}

// pushExactly computes a list, cut or filled with nil to count values.
func (f *function) pushExactly(list []ast.Expr, count int) {
	end := f.top + count
	for i, e := range list {
		if i == len(list)-1 && isOpen(e) {
			f.pushMany(e, max(end-f.top, 0))
		} else {
			f.push(e)
		}
	}
	for f.top < end {
		f.load(lua.LNil)
	}
	f.top = end
}
