package score

import "time"

// ErasedRun is the status of a run that has lost its data in an evaluation that keeps the rest. Its result still counts.
const ErasedRun Status = "erased"

// Erase leaves a tombstone: the times, versions, results and scores.
func (e *Evaluation) Erase(now time.Time) {
	e.Company, e.ErasedAt = nil, now
	for i := range e.Runs {
		e.Runs[i].strip()
	}
}

// Erase keeps the result, if there is one. Replay skips the run from then on.
func (r *Run) Erase() {
	r.strip()
	r.Status = ErasedRun
}

func (r *Run) strip() {
	r.Context, r.Reason, r.Log, r.Calls = nil, "", nil, nil
	if r.Error != nil {
		r.Error = &Diagnostic{Message: "erased", Line: r.Error.Line, Limit: r.Error.Limit}
	}
}
