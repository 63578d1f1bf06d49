package engine

import (
	"errors"
	"fmt"
	"io/fs"
	"sync"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay-engine/assay/engine/sandbox"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/engine/selector"
)

// Algorithm is one compiled version of one Lua file, which may be a policy: see [score.Declaration.IsPolicy].
// It is safe for concurrent use.
type Algorithm struct {
	score.Declaration
	Version int
	Source  string
	Modules []score.Module // those that it requires, directly or not, in order of name

	program  *sandbox.Program
	selector *selector.Expression // nil in a policy

	under [sandbox.Runtime]func() (*Algorithm, error) // for each runtime, the script compiled for it at first need
}

// Compile checks and compiles a Lua file as the given version. The error is [score.Diagnostics], with every fault.
// It takes every version that was ever stored; a script that is new goes through [CompileNew].
// The script may require any of the modules.
func Compile(source string, version int, modules ...score.Module) (*Algorithm, error) {
	algorithm, err := compileUnder(sandbox.Runtime, source, version, modules)
	// A top level that depends on an earlier runtime's answers keeps that runtime, or its decisions would be lost.
	for runtime := sandbox.Runtime - 1; err != nil && runtime > 0; runtime-- {
		if earlier, err := compileUnder(runtime, source, version, modules); err == nil {
			return earlier, nil
		}
	}
	return algorithm, err
}

func compileUnder(runtime int, source string, version int, modules []score.Module) (*Algorithm, error) {
	algorithm := &Algorithm{Version: version, Source: source}
	program, err := sandbox.CompileUnder(runtime, source, func(text string) (err error) {
		algorithm.selector, err = selector.CompileUnder(runtime, text)
		return err
	}, modules...)
	if err != nil {
		return nil, err
	}
	algorithm.Declaration, algorithm.Modules, algorithm.program = program.Declaration, program.Modules(), program
	for i := range algorithm.under {
		algorithm.under[i] = sync.OnceValues(func() (*Algorithm, error) {
			return compileUnder(i+1, source, version, algorithm.Modules)
		})
	}
	return algorithm, nil
}

// Under gives the algorithm as a version of the script runtime ran it, to repeat a run that was recorded with that.
func (a *Algorithm) Under(runtime int) (*Algorithm, error) {
	switch {
	case runtime == a.program.Runtime:
		return a, nil
	case runtime < 1 || runtime > sandbox.Runtime:
		return nil, fmt.Errorf("it ran on script runtime %d, and this build has 1 to %d", runtime, sandbox.Runtime)
	default:
		return a.under[runtime-1]()
	}
}

// CompileDir compiles the scripts that [ScriptsIn] finds, with the modules of [ModulesIn], as [CompileFiles] does.
func CompileDir(dir fs.FS) ([]*Algorithm, error) {
	files, err := ScriptsIn(dir)
	if err != nil {
		return nil, err
	}
	modules, err := ModulesIn(dir)
	if err != nil {
		return nil, err
	}
	return CompileFiles(files, func(file string) ([]byte, error) { return fs.ReadFile(dir, file) }, modules...)
}

// ScriptsIn names the .lua files at the top of a folder. To find none is an error.
func ScriptsIn(dir fs.FS) (files []string, err error) {
	if files, err = luaFiles(dir, "."); err != nil {
		return nil, err
	}
	if files == nil {
		return nil, errors.New("found no .lua file")
	}
	return files, nil
}

// CompileFiles gives an algorithm for each file, in their order and as version 1. No two may have the same name.
// The error is that of read, or else [score.Diagnostics] with every fault of every file.
func CompileFiles(files []string, read func(string) ([]byte, error), modules ...score.Module) ([]*Algorithm, error) {
	return compileFiles(files, read, modules, CompileNew)
}

// CompileOldFiles is [CompileFiles] for scripts that only replay past decisions, with [Compile] for [CompileNew].
func CompileOldFiles(files []string, read func(string) ([]byte, error), modules ...score.Module) ([]*Algorithm, error) {
	return compileFiles(files, read, modules, Compile)
}

func compileFiles(
	files []string, read func(string) ([]byte, error), modules []score.Module,
	compile func(string, int, ...score.Module) (*Algorithm, error),
) ([]*Algorithm, error) {
	var algorithms []*Algorithm
	var faults score.Diagnostics
	fileOf := map[string]string{}
	for _, file := range files {
		source, err := read(file)
		if err != nil {
			return nil, err
		}
		algorithm, err := compile(string(source), 1, modules...)
		if err == nil && fileOf[algorithm.Name] != "" {
			err = fmt.Errorf("the name %q is taken by %s", algorithm.Name, fileOf[algorithm.Name])
		}
		if err != nil {
			faults = append(faults, score.DiagnosticsOf(err).In(file)...)
			continue
		}
		fileOf[algorithm.Name] = file
		algorithms = append(algorithms, algorithm)
	}
	if faults != nil {
		return nil, faults.Distinct() // each script that requires a module reports its faults
	}
	return algorithms, nil
}

// ID names this version in a record.
func (a *Algorithm) ID() score.AlgorithmVersion {
	return score.AlgorithmVersion{Name: a.Name, Version: a.Version}
}

// Try applies the selector and both phases, and leaves it to answer to stand in for the world.
// The run is nil if the algorithm is not selected. Trace may be nil.
func (a *Algorithm) Try(
	company *score.Company, now time.Time, answer func(score.Request) (jsontext.Value, error), trace *sandbox.Trace,
) *score.Run {
	run, selected := a.open(company)
	if !selected {
		return nil
	}
	if !run.Status.Finished() {
		a.execute(&run, company, now, answer, trace)
	}
	return &run
}

// WouldRun reports whether the algorithm's script would run for a company: its selector holds, and does not fail.
func (a *Algorithm) WouldRun(company *score.Company) bool {
	run, selected := a.open(company)
	return selected && run.Status == score.Waiting
}

// ExplainSelection gives the value of each part of the selector for a company.
func (a *Algorithm) ExplainSelection(company *score.Company) []selector.Clause {
	if a.IsPolicy() {
		return nil
	}
	return a.selector.Explain(selector.Env{Company: company})
}

// Coverage tells which lines and branches the traced runs reached.
func (a *Algorithm) Coverage(trace *sandbox.Trace) sandbox.Coverage { return a.program.Coverage(trace) }
