package score

import (
	"slices"
	"time"
)

// ErasedRun is the status of a run that has lost its data in an evaluation that keeps the rest. Its result still counts.
const ErasedRun Status = "erased"

// Erase leaves a tombstone: the times, versions, results, scores and decision.
func (e *Evaluation) Erase(now time.Time) {
	e.Company, e.ErasedAt = nil, now
	e.stripRuling()
	for i := range e.Runs {
		e.Runs[i].strip()
	}
}

// EraseRun keeps the run's result, if it has one. The decision loses its reason, which may quote the run.
// Replay skips both from then on.
func (e *Evaluation) EraseRun(run *Run) {
	run.strip()
	run.Status = ErasedRun
	e.stripRuling()
}

// HasErasedRun reports whether part of what the policy saw is gone.
func (e *Evaluation) HasErasedRun() bool {
	return slices.ContainsFunc(e.Runs, func(run Run) bool { return run.Status == ErasedRun })
}

func (r *Run) strip() {
	r.Context, r.Reason, r.Log, r.Calls, r.Error = nil, "", nil, nil, r.Error.erased()
}

func (r *Ruling) stripRuling() {
	r.DecisionReason, r.PolicyLog, r.PolicyError = "", nil, r.PolicyError.erased()
}

func (d *Diagnostic) erased() *Diagnostic {
	if d == nil {
		return nil
	}
	return &Diagnostic{Message: "erased", File: d.File, Line: d.Line, Limit: d.Limit}
}
