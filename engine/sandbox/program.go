package sandbox

import (
	"cmp"
	"slices"

	"github.com/assay-engine/assay/engine/sandbox/internal/compile"
	"github.com/assay-engine/assay/engine/sandbox/internal/library"
	"github.com/assay-engine/assay/engine/sandbox/internal/vm"
	"github.com/assay-engine/assay/engine/score"
)

const (
	// Runtime is stored with every run. It goes up with any change that could alter a script's outcome.
	// Runtime 2 added points and policies. It changed names.similarity: its answers, its third argument, and its price
	// for Chinese and Korean.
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
// checkSelector, which may be nil, is given the text of should_run_for.
// The error is [score.Diagnostics] with every fault, by line; but parsing cannot go on past a syntax error.
func Compile(source string, checkSelector func(string) error) (*Program, error) {
	return CompileUnder(Runtime, source, checkSelector)
}

// CompileUnder is [Compile] for a runtime from 1 to [Runtime]. The whole program keeps to it, even its top level.
func CompileUnder(runtime int, source string, checkSelector func(string) error) (*Program, error) {
	script, faults := compile.Source(source, library.Globals)
	if script == nil {
		return nil, faults
	}
	script.Runtime = runtime
	m := vm.Acquire(&script.Chunk, nil)
	defer m.Release()
	reader := declarationReader{machine: m, script: script, checkSelector: checkSelector}
	failure := m.Run(reader.read)
	// A top level that trips over a fault already found has nothing new to say.
	if failure != nil && !slices.ContainsFunc(faults, func(fault score.Diagnostic) bool { return fault.Line == failure.Line }) {
		failure.Line = cmp.Or(failure.Line, script.ReturnLine)
		faults = append(faults, *failure)
	}
	if faults = append(faults, reader.faults...); len(faults) > 0 {
		slices.SortStableFunc(faults, func(a, b score.Diagnostic) int { return cmp.Compare(a.Line, b.Line) })
		return nil, faults
	}
	return &Program{
		Declaration: reader.declaration, SelectorLine: lineOf(script, "should_run_for"), Runtime: runtime, script: script,
	}, nil
}

// lineOf gives the line of a key of the algorithm's table.
func lineOf(script *compile.Script, key string) int {
	return cmp.Or(script.KeyLines[key], script.ReturnLine)
}
