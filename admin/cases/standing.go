package cases

import (
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay-engine/assay/engine"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/record"
)

// evaluation is a finished one, decoded.
type evaluation struct {
	record.Summary
	id         record.ID
	precedence []byte
}

func decode(stored record.Record) (*evaluation, error) {
	whole, err := stored.Whole()
	if err != nil {
		// It still needs a person. With no runs and no snapshot, it is like no other.
		if whole, err = stored.Summary(); err != nil {
			return nil, err
		}
	}
	return &evaluation{whole, stored.ID, stored.Precedence()}, nil
}

func (e *evaluation) matches() (found, cleared []engine.Match) {
	if !slices.ContainsFunc(e.Runs, func(run score.Run) bool { return len(run.ListVersions) > 0 }) {
		return nil, nil
	}
	company, _ := engine.CompanyOf(e.Evaluation) // one that is erased has no matches
	return engine.MatchesOf(e.Evaluation, company)
}

func failed(verdict string) bool {
	return verdict == string(score.Failed) || verdict == string(score.TimedOut)
}

// faulty reports whether something that should have had a say had none.
func (e *evaluation) faulty() bool {
	return e.Status == score.TimedOut || e.PolicyError != nil ||
		slices.ContainsFunc(e.Runs, func(run score.Run) bool { return failed(run.Verdict()) })
}

// standing is an analyst's last decision on a company, and a row of the table standing_decisions.
type standing struct {
	Company    record.CompanyRef
	Policy     string
	Case       int `db:"case_id"`
	Decision   score.Decision
	DecidedBy  string
	Seen       outline
	Precedence []byte
}

// outline is enough of an evaluation to tell whether another is worse. It outlasts the evaluation's erasure.
type outline struct {
	Facts    string            `json:"facts"` // a hash of the snapshot, or empty if that was erased
	Decision score.Decision    `json:"decision"`
	TimedOut bool              `json:"timed_out"`
	Results  map[string]result `json:"results"`
	Matches  []string          `json:"matches"`
}

type result struct {
	Verdict string  `json:"verdict"`
	Points  float64 `json:"points"`
}

func (e *evaluation) outline() outline {
	o := outline{Decision: e.Decision, TimedOut: e.Status == score.TimedOut, Results: map[string]result{}}
	if facts := e.Company.Clone(); !e.Erased() && facts.Canonicalize(jsontext.CanonicalizeRawInts(false)) == nil {
		o.Facts = auth.Digest(facts)
	}
	for i := range e.Runs {
		run := &e.Runs[i]
		o.Results[run.Name] = result{Verdict: run.Verdict()}
		if run.Points != nil {
			o.Results[run.Name] = result{run.Verdict(), *run.Points}
		}
	}
	found, _ := e.matches()
	for _, match := range found {
		o.Matches = append(o.Matches, match.ID)
	}
	return o
}

// covers reports whether a later evaluation has the same facts, and nothing worse than the analyst saw.
// A second match is worse though the result is negative both times.
func (seen outline) covers(later outline) bool {
	if seen.Facts == "" || seen.Facts != later.Facts || later.Decision.Stricter(seen.Decision) ||
		later.TimedOut && (!seen.TimedOut || len(later.Results) < len(seen.Results)) {
		return false
	}
	for name, now := range later.Results {
		if now.worseThan(seen.Results[name]) {
			return false
		}
	}
	return !slices.ContainsFunc(later.Matches, func(id string) bool { return !slices.Contains(seen.Matches, id) })
}

// worseThan counts a run that newly fails as worse than any result, since nobody knows what it would have found.
func (r result) worseThan(before result) bool {
	switch r.Verdict {
	case string(score.Positive):
		return false
	case string(score.Negative):
		return before.Verdict != r.Verdict || r.Points < before.Points
	case string(score.Inconclusive):
		return before.Verdict == string(score.Positive)
	}
	return !failed(before.Verdict)
}
