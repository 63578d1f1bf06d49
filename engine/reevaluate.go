package engine

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/assay-engine/assay/engine/score"
)

// With gives this release with a change made: scripts added or replaced, others retired, and lists replaced.
// It keeps the number.
func (r *Release) With(scripts []*Algorithm, retired []string, lists map[string]List) *Release {
	replaced := append(namesOf(scripts), retired...)
	kept := slices.DeleteFunc(r.Scripts(), func(old *Algorithm) bool { return slices.Contains(replaced, old.Name) })
	all := map[string]List{}
	maps.Copy(all, r.Lists)
	maps.Copy(all, lists)
	changed := NewRelease(append(kept, scripts...), all)
	changed.Number, changed.Clearings = r.Number, r.Clearings
	return changed
}

// Reevaluation is what another release makes of a stored evaluation.
type Reevaluation struct {
	// Evaluation is a copy of the stored one, with its id and times, and with the new runs, scores and decision.
	*score.Evaluation

	// Rerun names the algorithms whose selectors, and scripts if selected, ran again.
	Rerun []string

	// Unrecorded has, by algorithm, the first request that had no answer. Such a run means nothing.
	Unrecorded map[string]score.Request

	// Unknown says that the decision means nothing: an answer was lacking, or the policy would read an erased run.
	Unknown bool

	cleared cleared // nil for those of the stored evaluation's time
	afresh  bool    // the lists are asked again even where they are the same, because the clearings may not be
}

// Reevaluate takes a finished evaluation through this release, as of its own time and without calling out.
// It keeps each run whose script and lists are the same here. The others get the recorded answers, but for those of
// a list that has changed, which is asked afresh. What was cleared at the time stays cleared.
func (r *Release) Reevaluate(stored *score.Evaluation, company *score.Company) *Reevaluation {
	return r.reevaluate(&Reevaluation{}, stored, company)
}

// Rescreen is [Release.Reevaluate] with the clearings of today, for a result that is to be stored. Every list of the
// release must be loaded. The only error is that the clearings could not be read.
func (r *Release) Rescreen(
	ctx context.Context, stored *score.Evaluation, company *score.Company,
) (_ *Reevaluation, failure error) {
	if r.Clearings == nil {
		return r.Reevaluate(stored, company), nil
	}
	today := r.Clearings.of(ctx, company, time.Time{})
	next := &Reevaluation{afresh: slices.ContainsFunc(stored.Runs, leftHitsOut)}
	next.cleared = func() (ids map[string]bool, _ error) {
		ids, failure = today()
		return ids, failure
	}
	if slices.ContainsFunc(stored.Runs, hadHits) {
		ids, _ := next.cleared()
		next.afresh = next.afresh || len(ids) > 0
	}
	r.reevaluate(next, stored, company)
	return next, failure
}

func (r *Release) reevaluate(next *Reevaluation, stored *score.Evaluation, company *score.Company) *Reevaluation {
	next.Evaluation = new(*stored)
	next.Runs, next.NotSelected = make([]score.Run, 0, len(stored.Runs)+1), nil
	if !stored.NeverBegan() {
		for _, algorithm := range r.AlgorithmsUnder(stored.Policy) {
			r.reevaluateOne(next, algorithm, stored, company)
		}
	}
	next.Tally()
	policy := r.Policy(stored.Policy)
	samePolicy := policy != nil && policy.Version == stored.PolicyVersion
	if samePolicy && next.Rerun == nil && len(next.Runs) == len(stored.Runs) {
		return next
	}
	r.decide(next.Evaluation, company)
	next.Unknown = next.Unrecorded != nil || policy != nil && next.HasErasedRun()
	return next
}

func (r *Release) reevaluateOne(
	next *Reevaluation, algorithm *Algorithm, stored *score.Evaluation, company *score.Company,
) {
	own, versions := stored.Run(algorithm.Name), r.listVersions(algorithm)
	sameScript := own != nil && own.Version == algorithm.Version
	clearingsMatter := sameScript && next.afresh && (hadHits(*own) || leftHitsOut(*own))
	switch {
	case sameScript && maps.Equal(own.ListVersions, versions) && !clearingsMatter:
		next.Runs = append(next.Runs, *own)
		return
	case slices.Contains(stored.NotSelected, algorithm.ID()):
		next.NotSelected = append(next.NotSelected, algorithm.ID())
		return
	case sameScript: // only a list is to differ, and not the runtime
		if then, err := algorithm.Under(own.Runtime); err == nil {
			algorithm = then
		}
	}
	next.Rerun = append(next.Rerun, algorithm.Name)
	recording := r.Recording(stored, company, algorithm.Name)
	if next.cleared != nil {
		recording.cleared = next.cleared
	}
	if next.afresh {
		recording.Calls = slices.DeleteFunc(recording.Calls, func(call score.Call) bool { return call.ReadsList() })
	}
	rerun := algorithm.Rerun(recording, nil)
	if !rerun.Selected {
		next.NotSelected = append(next.NotSelected, algorithm.ID())
		return
	}
	rerun.Run.ListVersions = versions
	next.Runs = append(next.Runs, rerun.Run)
	if rerun.Unrecorded != nil {
		if next.Unrecorded == nil {
			next.Unrecorded = map[string]score.Request{}
		}
		next.Unrecorded[algorithm.Name] = *rerun.Unrecorded
	}
}

// Recording is [RecordingOf] with this release's lists, and without the answers of their other versions.
func (r *Release) Recording(stored *score.Evaluation, company *score.Company, algorithm string) Recording {
	recording := recordingOf(stored, company, algorithm, func(run *score.Run, call *score.Call) bool {
		return !call.ReadsList() || run.ListVersions[call.Target] == r.Lists[call.Target].Version
	})
	recording.Lists, recording.Recount = r.Lists, r.Recount
	recording.cleared = r.Clearings.of(context.Background(), company, stored.CreatedAt).andRecorded(stored, company)
	return recording
}
