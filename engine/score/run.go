package score

import (
	"time"

	"github.com/go-json-experiment/json/jsontext"
)

// Result is what evaluate_context returned. A run without one has the empty result, which is null in JSON.
type Result string

// The results that a script may return.
const (
	Positive     Result = "positive"
	Negative     Result = "negative"
	Inconclusive Result = "inconclusive"
)

// ResultOf is the result of a script that returns points.
func ResultOf(points float64) Result {
	if points < 0 {
		return Negative
	}
	return Positive
}

// Concluded reports whether the result counts toward a score.
func (r Result) Concluded() bool { return r == Positive || r == Negative }

// MarshalJSONTo writes the empty result as null.
func (r Result) MarshalJSONTo(out *jsontext.Encoder) error {
	if r == "" {
		return out.WriteToken(jsontext.Null)
	}
	return out.WriteToken(jsontext.String(string(r)))
}

// Run is one algorithm's part in an evaluation.
type Run struct {
	AlgorithmVersion
	Weight  float64 `json:"weight"`
	Runtime int     `json:"runtime_version"`
	Status  Status  `json:"status"`

	StartedAt  *time.Time `json:"started_at"`
	FinishedAt *time.Time `json:"finished_at"`
	DurationMS float64    `json:"duration_ms"`

	Context jsontext.Value `json:"context_data"`
	Result  Result         `json:"resulting_score"`
	Reason  string         `json:"reason"`
	Points  *float64       `json:"points,omitzero"` // if the script returned a number
	Error   *Diagnostic    `json:"error,omitzero"`

	Log          []string       `json:"log,omitempty"`
	Calls        []Call         `json:"calls,omitempty"`
	ListVersions map[string]int `json:"list_versions,omitempty"`
}

// Start marks the moment at which the script began.
func (r *Run) Start() {
	now := Now()
	r.Status, r.StartedAt = Processing, &now
}

// Finish ends a started run, as failed if there is a fault.
func (r *Run) Finish(fault *Diagnostic) {
	now := Now()
	r.Status, r.FinishedAt, r.DurationMS = Processed, &now, Milliseconds(now.Sub(*r.StartedAt))
	if fault != nil {
		r.Status, r.Result, r.Points, r.Error = Failed, "", nil, fault
	}
}

// points counts a plain "positive" as 1, "negative" as -1, and anything else as 0.
func (r *Run) points() float64 {
	switch {
	case r.Points != nil:
		return *r.Points
	case r.Result == Positive:
		return 1
	case r.Result == Negative:
		return -1
	}
	return 0
}

// PointsText is the number that the script returned, or empty if it returned none.
func (r *Run) PointsText() string {
	if r.Points == nil {
		return ""
	}
	return string(jsontext.AppendFloat(nil, *r.Points, 64))
}

// Trust is what the run adds to the trust score. A nil run adds nothing.
func (r *Run) Trust() float64 {
	if r == nil {
		return 0
	}
	// The conversion rounds the product, which some processors would otherwise fuse with the sum that follows.
	return float64(r.Weight * r.points())
}

// Verdict is the result, or the status of a run that has none.
func (r *Run) Verdict() string {
	switch {
	case r.Result != "":
		return string(r.Result)
	case r.Status != ErasedRun:
		return string(r.Status)
	case r.Error != nil: // erasure hides the status, but only a run that failed has an error
		return string(Failed)
	}
	return string(TimedOut)
}

// Explanation is the reason, or the error of a run that failed.
func (r *Run) Explanation() string {
	if r.Error != nil {
		return r.Error.Error()
	}
	return r.Reason
}
