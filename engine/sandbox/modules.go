package sandbox

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/assay-engine/assay/engine/sandbox/internal/compile"
	"github.com/assay-engine/assay/engine/sandbox/internal/library"
	"github.com/assay-engine/assay/engine/sandbox/internal/vm"
	"github.com/assay-engine/assay/engine/score"
)

func compileScript(runtime int, source string, modules []score.Module) (*compile.Script, score.Diagnostics) {
	return compile.Source(source, compile.Setting{Runtime: runtime, Library: library.GlobalsOf(runtime), Modules: modules})
}

// Modules are those that the program requires, directly or not, in order of name.
func (p *Program) Modules() []score.Module {
	return slices.SortedFunc(slices.Values(p.script.Required),
		func(a, b score.Module) int { return cmp.Compare(a.Name, b.Name) })
}

// CheckModule compiles one of the modules with those that it requires, and runs its top level.
// The error is [score.Diagnostics].
func CheckModule(name string, modules []score.Module) error {
	script, faults := compileScript(Runtime, "require("+strconv.Quote(name)+")", modules)
	if faults == nil {
		m := vm.Acquire(&script.Chunk, nil)
		defer m.Release()
		if failure := m.Run(func() { m.Call1(script.Main) }); failure != nil {
			faults = append(faults, *failure)
		}
	}
	for i := range faults {
		faults[i].File = cmp.Or(faults[i].File, score.ModuleFile(name))
	}
	return faults.Err()
}
