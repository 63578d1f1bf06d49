// Package compile turns Lua source into code for gopher-lua's virtual machine.
//
// The parser is gopher-lua's. Its code generator is not used, because it gets ordinary statements wrong, among them
// `a, b = b, a` and `ok = x.a and x.b`. This one takes no short cuts: each value is computed into a fresh register
// on top of a stack, and whatever must be metered becomes a call to an operation of package vm.
//
//   - compile.go has [Source], the way in. parse.go words syntax errors.
//   - function.go has registers, scopes and the format of instructions.
//   - statement.go, loop.go, expression.go, condition.go and table.go generate the code. names.go resolves names.
//   - modules.go compiles what a script requires into the same chunk.
//   - traps.go and traps_values.go follow the company's country to the literals that it is compared with,
//     the result to any value that is returned after its reason (third_value.go), and a policy to the runs it reads.
package compile

import (
	"fmt"
	"slices"

	lua "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/ast"

	"github.com/assay-engine/assay/engine/sandbox/internal/vm"
	"github.com/assay-engine/assay/engine/score"
)

const (
	// MaxSourceBytes is the longest script.
	MaxSourceBytes = 256 << 10

	maxNesting       = 1000    // a chain of elseif or of operators nests one level for each link
	maxInstructions  = 120_000 // within the reach of a jump
	maxFunctionDepth = 50
	maxRegisters     = 240
	maxUpvalues      = 60
	maxFaults        = 100
)

// Script is a compiled chunk with what is known of its source.
type Script struct {
	vm.Chunk
	Statements []Statement
	Branches   []Branch
	Required   []score.Module // in the order of the chunk's Modules

	// KeyLines has the line on which the top level last sets each named field, and ReturnLine that of its last return.
	KeyLines   map[string]int
	ReturnLine int
}

// Statement ran if its first instruction did.
type Statement struct{ Line, Instruction int }

// Branch is one way out of the condition of an if or elseif.
type Branch struct {
	Line         int
	When         bool  // what the condition gave
	Instructions []int // the branch was taken if any of these ran
}

type compiler struct {
	linker
	script  *Script
	library map[string]vm.Value
	globals map[string]*global // of the file in hand: a script and its modules share none
	faults  score.Diagnostics
	nesting int

	unlinked bool // a module could not be brought in
}

// Setting is all that a script is compiled against.
type Setting struct {
	Runtime int
	Library map[string]vm.Value // the globals
	Modules []score.Module      // that it may require
}

// Source compiles a script with the modules that it requires. The script is nil if the faults leave nothing to run.
func Source(source string, setting Setting) (script *Script, faults score.Diagnostics) {
	body, fault := parseSource(source)
	if fault != nil {
		return nil, score.Diagnostics{*fault}
	}
	c := &compiler{
		script: &Script{KeyLines: map[string]int{}, ReturnLine: 1}, library: setting.Library,
		linker: linker{available: setting.Modules, loaders: map[string]vm.Value{}},
	}
	c.script.Runtime, c.script.Strings = setting.Runtime, setting.Library["string"].(*vm.Table)
	c.script.Lines = []int{0} // instructions count from 1
	defer func() {
		switch thrown := recover().(type) {
		case nil:
		case score.Diagnostic:
			script, faults = nil, append(c.faults, thrown)
		default:
			panic(thrown)
		}
		faults = c.script.Modules.PlaceAll(faults)
	}()
	if c.script.Main = c.compileFile(body, 1); c.unlinked {
		return nil, c.faults
	}
	return c.script, c.faults
}

// compileFile compiles the script or a module.
func (c *compiler) compileFile(body []ast.Stmt, firstLine int) *lua.LFunction {
	outer := c.globals
	c.globals = map[string]*global{}
	file := &ast.FunctionExpr{ParList: &ast.ParList{HasVargs: true}, Stmts: body}
	file.SetLine(firstLine)
	file.SetLastLine(firstLine)
	main := c.compileFunction(nil, file)
	c.checkGlobals()
	c.globals = outer
	return &lua.LFunction{Proto: main.proto}
}

// report notes a fault and goes on.
func (c *compiler) report(line int, format string, args ...any) {
	fault := score.Diagnostic{Line: line, Message: fmt.Sprintf(format, args...)}
	if len(c.faults) < maxFaults && !slices.Contains(c.faults, fault) {
		c.faults = append(c.faults, fault)
	}
}

// abandon ends the compilation.
func (f *function) abandon(format string, args ...any) {
	panic(score.Diagnostic{Line: f.line, Message: fmt.Sprintf(format, args...)})
}

// enter moves to a node of the tree, and gives what leave needs to move back.
func (f *function) enter(node ast.PositionHolder) (outerLine int) {
	outerLine, f.line = f.line, node.Line()
	if f.nesting++; f.nesting > maxNesting {
		f.abandon("the script is nested deeper than the limit of %d levels", maxNesting)
	}
	return outerLine
}

func (f *function) leave(outerLine int) {
	f.nesting--
	f.line = outerLine
}
