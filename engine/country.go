package engine

import (
	"slices"

	"github.com/assay-engine/assay/engine/sandbox"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/engine/selector"
)

// CompileNew is [Compile] for a script that is to score new submissions, so it must also pass
// [Algorithm.CheckCountries]. A stored version, which has past decisions to replay, need not.
func CompileNew(source string, version int) (*Algorithm, error) {
	algorithm, err := compileUnder(sandbox.Runtime, source, version)
	if err != nil {
		return nil, err
	}
	if err := algorithm.CheckCountries(); err != nil {
		return nil, err
	}
	return algorithm, nil
}

// CheckCountries refuses a script or its selector that compares the company's country with another spelling of a
// country, such as "UK", and not with its code: no new submission would match. The error is [score.Diagnostics].
func (a *Algorithm) CheckCountries() error {
	faults := sandbox.CountryFaults(a.Source)
	if err := selector.CheckCountries(a.Selector); err != nil {
		for _, fault := range score.DiagnosticsOf(err) {
			fault.Field, fault.Line, fault.Column = "should_run_for", a.program.SelectorLine, 0
			faults = append(faults, fault)
		}
	}
	slices.SortStableFunc(faults, func(a, b score.Diagnostic) int { return a.Line - b.Line })
	return faults.Err()
}
