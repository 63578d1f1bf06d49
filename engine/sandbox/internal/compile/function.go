package compile

import (
	"math"
	"slices"

	lua "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/ast"

	"github.com/assay-engine/assay/engine/sandbox/internal/vm"
)

// gopher-lua does not export the layout of an instruction: from the top, 6 bits of operation, 8 of A, 9 of C and 9 of B.
const (
	constantFlag = 1 << 8    // in B or C: a constant and not a register
	jumpBias     = 1<<17 - 1 // added to a distance, which takes the place of B and C
	allValues    = -1        // as a count: however many there are
)

// function is one Lua function being compiled. Its locals fill the lowest registers, and temporaries stack above them.
type function struct {
	*compiler
	parent       *function
	proto        *lua.FunctionProto
	constants    map[vm.Value]int
	locals       []local
	visible      map[string]int // the register of each local's name, plus one
	upvalues     []upvalue
	upvalueNamed map[string]int
	loop         *loop
	top          int // the first free register
	line         int
	depth        int // how many functions enclose it
}

type local struct {
	name     string
	captured bool
	hides    int // what visible had for the name before
}

type upvalue struct {
	isLocal bool // of the parent; otherwise one of the parent's upvalues
	index   int
}

type loop struct {
	outer  *loop
	base   int // the first register that belongs to it
	breaks []int
}

func (c *compiler) compileFunction(parent *function, source *ast.FunctionExpr) *function {
	f := &function{compiler: c, parent: parent, constants: map[vm.Value]int{}, line: max(source.Line(), 1)}
	f.visible, f.upvalueNamed = map[string]int{}, map[string]int{}
	if parent != nil {
		f.depth = parent.depth + 1
	}
	if f.depth > maxFunctionDepth {
		f.abandon("functions are nested deeper than the limit of %d", maxFunctionDepth)
	}
	f.proto = &lua.FunctionProto{SourceName: vm.ChunkName, LineDefined: f.line, NumUsedRegisters: 2}
	f.reserve(len(source.ParList.Names))
	f.declare(source.ParList.Names...)
	f.proto.NumParameters = uint8(f.top)
	if source.ParList.HasVargs {
		f.proto.IsVarArg = lua.VarArgIsVarArg
	}
	f.statements(source.Stmts)
	f.line = max(source.LastLine(), 1)
	f.emit(lua.OP_RETURN, 0, 1, 0)
	f.proto.NumUpvalues = uint8(len(f.upvalues))
	return f
}

// emit adds an instruction, and gives its address. A wide B runs over into C.
func (f *function) emit(op, a, b, c int) int {
	if len(f.script.Lines) == maxInstructions {
		f.abandon("the script is longer than the limit of %d instructions", maxInstructions)
	}
	f.proto.Code = append(f.proto.Code, uint32(op)<<26|uint32(a<<18|c<<9|b))
	f.proto.DbgSourcePositions = append(f.proto.DbgSourcePositions, len(f.script.Lines))
	f.script.Lines = append(f.script.Lines, f.line)
	return len(f.proto.Code) - 1
}

// atTopLevel is true of the script's own top level, and not of a module's.
func (f *function) atTopLevel() bool { return f.parent == nil && len(f.loading) == 0 }

// here is the address of the next instruction.
func (f *function) here() int { return len(f.proto.Code) }

// jump emits a jump for aim to complete.
func (f *function) jump() int { return f.emit(lua.OP_JMP, 0, 0, 0) }

func (f *function) aim(target int, jumps ...int) {
	for _, jump := range jumps {
		f.proto.Code[jump] |= uint32(target - jump - 1 + jumpBias)
	}
}

// reserve takes registers from the top, and gives the first.
func (f *function) reserve(count int) int {
	if f.top += count; f.top > maxRegisters {
		f.abandon("a function has more locals and nested values than the limit of %d", maxRegisters)
	}
	// A tail call in gopher-lua loses the last register of the frame, so there is always one to spare.
	f.proto.NumUsedRegisters = max(f.proto.NumUsedRegisters, uint8(f.top+2))
	return f.top - count
}

func (f *function) constant(value vm.Value) int {
	key := value
	if n, ok := value.(lua.LNumber); ok && n == 0 && math.Signbit(float64(n)) {
		key = nil // as a key of a map, -0 is 0
	}
	index, known := f.constants[key]
	if !known {
		index = len(f.proto.Constants)
		f.constants[key] = index
		f.proto.Constants = append(f.proto.Constants, value)
	}
	return index
}

// load pushes a constant, and gives its register.
func (f *function) load(value vm.Value) int {
	register := f.reserve(1)
	f.emit(lua.OP_LOADK, register, f.constant(value), 0)
	return register
}

// call calls the function in register base with all that is above it, and leaves the results in its place.
// It is open when the last argument was any number of values.
func (f *function) call(base int, open bool, results int) {
	count := f.top - base
	if open {
		count = 0
	}
	f.emit(lua.OP_CALL, base, count, results+1)
	f.top = base
	f.reserve(max(results, 0))
}

// declare names the registers just above the locals, which already hold their values.
func (f *function) declare(names ...string) {
	for _, name := range names {
		f.locals = append(f.locals, local{name: name, hides: f.visible[name]})
		f.visible[name] = len(f.locals)
	}
}

// forget ends the locals from base upward.
func (f *function) forget(base int) {
	for _, local := range slices.Backward(f.locals[base:]) {
		f.visible[local.name] = local.hides
	}
	f.locals, f.top = f.locals[:base], base
}

func (f *function) isCaptured(base int) bool {
	return slices.ContainsFunc(f.locals[base:], func(l local) bool { return l.captured })
}

// closeFrom gives the closures that captured locals from base upward their own copies.
func (f *function) closeFrom(base int) {
	if f.isCaptured(base) {
		f.emit(lua.OP_CLOSE, base, 0, 0)
	}
}

func (f *function) endScope(base int) {
	f.closeFrom(base)
	f.forget(base)
}

func (f *function) closure(source *ast.FunctionExpr) {
	inner := f.compileFunction(f, source)
	if !f.atTopLevel() || f.loop != nil { // the others are made once
		f.call(f.load(vm.Closure(len(inner.upvalues))), false, 0)
	}
	f.emit(lua.OP_CLOSURE, f.reserve(1), len(f.proto.FunctionPrototypes), 0)
	f.proto.FunctionPrototypes = append(f.proto.FunctionPrototypes, inner.proto)
	for _, upvalue := range inner.upvalues {
		if upvalue.isLocal {
			f.emit(lua.OP_MOVE, 0, upvalue.index, 0)
		} else {
			f.emit(lua.OP_GETUPVAL, 0, upvalue.index, 0)
		}
	}
}
