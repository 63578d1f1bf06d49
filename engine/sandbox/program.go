package sandbox

import (
	"cmp"
	"slices"

	"github.com/assay-engine/assay/engine/sandbox/internal/compile"
	"github.com/assay-engine/assay/engine/sandbox/internal/vm"
	"github.com/assay-engine/assay/engine/score"
)

const (
	// Runtime is stored with every run. It goes up with any change that could alter a script's outcome.
	// Runtime 2 added points, policies, require and the functions on times. It changed the rounding of sums, and
	// names.similarity: its answers, its third argument, and its price for Chinese and Korean.
	Runtime = 2

	// MaxSourceBytes is the longest script.
	MaxSourceBytes = compile.MaxSourceBytes
)

// Program is a compiled algorithm. It is safe for concurrent use.
type Program struct {
	Declaration  score.Declaration
	SelectorLine int
	Runtime      int

	script *compile.Script
}

// Compile checks a script, and runs its top level once to read the table that it returns.
// checkSelector, which may be nil, is given the text of should_run_for. The script may require any of the modules.
// The error is [score.Diagnostics] with every fault, by line; but parsing cannot go on past a syntax error.
func Compile(source string, checkSelector func(string) error, modules ...score.Module) (*Program, error) {
	return CompileUnder(Runtime, source, checkSelector, modules...)
}

// CompileUnder is [Compile] for a runtime from 1 to [Runtime]. The whole program keeps to it, even its top level.
func CompileUnder(
	runtime int, source string, checkSelector func(string) error, modules ...score.Module,
) (*Program, error) {
	script, faults := compileScript(runtime, source, modules)
	if script == nil {
		return nil, faults
	}
	m := vm.Acquire(&script.Chunk, nil)
	defer m.Release()
	reader := declarationReader{machine: m, script: script, checkSelector: checkSelector}
	failure := m.Run(reader.read)
	// A top level that trips over a fault already found has nothing new to say.
	atFailure := func(fault score.Diagnostic) bool { return fault.File == failure.File && fault.Line == failure.Line }
	if failure != nil && !slices.ContainsFunc(faults, atFailure) {
		failure.Line = cmp.Or(failure.Line, script.ReturnLine)
		faults = append(faults, *failure)
	}
	if faults = append(faults, reader.faults...); len(faults) > 0 {
		return nil, faults.Sorted()
	}
	return &Program{
		Declaration: reader.declaration, SelectorLine: lineOf(script, "should_run_for"), Runtime: runtime, script: script,
	}, nil
}

// lineOf gives the line of a key of the algorithm's table.
func lineOf(script *compile.Script, key string) int {
	return cmp.Or(script.KeyLines[key], script.ReturnLine)
}
