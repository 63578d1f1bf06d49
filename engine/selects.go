package engine

import "github.com/assay-engine/assay/engine/score"

// WouldRun reports whether the algorithm's script would run for a company: its selector holds, and does not fail.
func (a *Algorithm) WouldRun(company *score.Company) bool {
	run, selected := a.open(company)
	return selected && run.Status == score.Waiting
}
