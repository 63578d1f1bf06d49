package engine

import (
	"fmt"
	"maps"
	"slices"

	"github.com/assay-engine/assay/engine/sandbox"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/engine/selector"
)

// CompileNew is [Compile] for a script that has just been written. It must also pass [Algorithm.CheckCountries],
// return nothing after its reason, and read no algorithm that it does not run. A stored version, which has past
// decisions to replay, need not.
func CompileNew(source string, version int, modules ...score.Module) (*Algorithm, error) {
	algorithm, err := compileUnder(sandbox.Runtime, source, version, modules)
	if err != nil {
		return nil, err
	}
	traps := algorithm.traps()
	if faults := slices.Concat(traps.Countries, traps.ThirdValues, algorithm.readsOfAbsentRuns(traps)); faults != nil {
		return nil, faults.Sorted()
	}
	return algorithm, nil
}

// CheckStored says why a stored version may not score new submissions. The error is [score.Diagnostics].
// A third value is let pass: the version decides as it always has, and a rollback may need it.
func CheckStored(source string, modules ...score.Module) error {
	algorithm, err := compileUnder(sandbox.Runtime, source, 0, modules)
	if err != nil {
		return err
	}
	return algorithm.CheckCountries()
}

// CheckCountries refuses a script or its selector that compares the company's country with another spelling of a
// country, such as "UK", and not with its code: no new submission would match. The error is [score.Diagnostics].
func (a *Algorithm) CheckCountries() error { return a.traps().Countries.Sorted().Err() }

// RunsRead gives the algorithms whose results or runs a policy reads by name.
func (a *Algorithm) RunsRead() []string { return slices.Sorted(maps.Keys(a.traps().RunsRead)) }

// readsOfAbsentRuns finds where a policy reads an algorithm that it does not run. That is always nil, so a misspelt
// check for "negative" would pass every company.
func (a *Algorithm) readsOfAbsentRuns(traps sandbox.Traps) (faults score.Diagnostics) {
	for name, line := range traps.RunsRead {
		if len(a.Algorithms) > 0 && !slices.Contains(a.Algorithms, name) {
			faults = append(faults, score.Diagnostic{Line: line, Message: fmt.Sprintf(
				"%.64q is not in `algorithms`, so it never has a result%s", name, score.DidYouMean(name, a.Algorithms))})
		}
	}
	return faults
}

// traps has those of the selector too.
func (a *Algorithm) traps() sandbox.Traps {
	traps := sandbox.FindTraps(a.Source, a.Modules)
	if err := selector.CheckCountries(a.Selector); err != nil {
		for _, fault := range score.DiagnosticsOf(err) {
			fault.Field, fault.Line, fault.Column = "should_run_for", a.program.SelectorLine, 0
			traps.Countries = append(traps.Countries, fault)
		}
	}
	return traps
}
