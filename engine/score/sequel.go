package score

import (
	"cmp"
	"fmt"
	"hash/fnv"
	"slices"
)

// Sequel says how an evaluation that monitoring made stands to the one before it. It is zero in any other.
type Sequel struct {
	Previous         string   `json:"previous_evaluation_id,omitempty"` // the company's current one at the time
	PreviousDecision Decision `json:"previous_decision,omitzero"`

	// Changed says whether any answer or result differs, or the decision. It is nil until the evaluation has finished.
	Changed *bool `json:"changed,omitzero"`

	// SetAside marks an incomplete re-check. It is stored, but it never becomes current and is not in the feed.
	SetAside bool `json:"set_aside,omitzero"`

	// These are set if it asked no source: the evaluation that did, and the release whose lists it used.
	AnswersOf   string `json:"answers_of,omitempty"`
	ListRelease int    `json:"list_release,omitzero"`

	Baseline *Baseline `json:"-"`
}

// Baseline is what an open evaluation must know of the previous one, so that any worker can finish it.
type Baseline struct {
	Digest            string
	Concluded, Failed []string // algorithms
}

// HasChanged reports whether monitoring has found something new.
func (s *Sequel) HasChanged() bool { return s.Changed != nil && *s.Changed }

// ListsFrom is the release whose lists the evaluation used. Its scripts are always those of [Evaluation.Release].
func (e *Evaluation) ListsFrom() int { return cmp.Or(e.ListRelease, e.Release) }

// Asker is the evaluation that got this one's answers from the sources.
func (e *Evaluation) Asker() string { return cmp.Or(e.AnswersOf, e.ID) }

// Follow makes the evaluation a sequel of another. [Evaluation.CompareWithPrevious] completes it.
func (e *Evaluation) Follow(previous *Evaluation, cause Cause) {
	baseline := &Baseline{Digest: previous.digest()}
	for i := range previous.Runs {
		switch run := &previous.Runs[i]; {
		case run.Result.Concluded():
			baseline.Concluded = append(baseline.Concluded, run.Name)
		case run.Verdict() == string(Failed):
			baseline.Failed = append(baseline.Failed, run.Name)
		}
	}
	e.Cause, e.Sequel = cause, Sequel{Previous: previous.ID, PreviousDecision: previous.Decision, Baseline: baseline}
}

// CompareWithPrevious sets Changed and SetAside in a sequel that has just been decided.
func (e *Evaluation) CompareWithPrevious() {
	if e.Baseline == nil {
		return
	}
	e.Changed = new(e.digest() != e.Baseline.Digest || e.Decision != e.PreviousDecision)
	e.SetAside = e.Cause == CauseRecheck && (e.Status == TimedOut || slices.ContainsFunc(e.Runs, e.Baseline.fallsShort))
	e.Baseline = nil
}

// fallsShort reports whether a run that did not conclude may do so at another attempt. Any other is spared,
// or it would keep a company from ever being re-checked. A source may also be out with an answer that makes no sense.
func (b *Baseline) fallsShort(run Run) bool {
	concluded := slices.Contains(b.Concluded, run.Name)
	calledOut := slices.ContainsFunc(run.Calls, func(call Call) bool { return !call.ReadsList() && !call.ReadsHistory() })
	switch {
	case run.Result.Concluded():
		return false
	case run.MetOutage(), run.Error != nil && !run.Error.Repeatable():
		return true
	case run.Status == Failed:
		return concluded || calledOut && !slices.Contains(b.Failed, run.Name)
	}
	return concluded && calledOut
}

// MetOutage reports whether a run that did not conclude ran out of time, or got no answer from outside.
func (r *Run) MetOutage() bool {
	unanswered := func(call Call) bool { return call.Error != "" && !call.ReadsList() }
	return !r.Result.Concluded() && (r.Status == TimedOut || slices.ContainsFunc(r.Calls, unanswered))
}

// digest covers the results and the answers. It leaves out questions and reasons, which may quote today's date.
func (e *Evaluation) digest() string {
	hash := fnv.New128a()
	for i := range e.Runs {
		run := &e.Runs[i]
		fmt.Fprintln(hash, run.Name, run.Verdict(), run.Trust(), len(run.Calls))
		for _, call := range run.Calls {
			fmt.Fprintln(hash, len(call.Answer), call.Error != "")
			hash.Write(call.Answer)
		}
	}
	return string(hash.Sum(nil))
}
