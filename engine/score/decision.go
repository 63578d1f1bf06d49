package score

import (
	"slices"

	"github.com/go-json-experiment/json/jsontext"
)

// DefaultPolicy is the policy of a submission that names none. While none of that name is live, every algorithm runs
// and nothing is decided.
const DefaultPolicy = "default"

// Decision is what a policy made of an evaluation. Without a policy it is empty, which is null in JSON.
type Decision string

// The decisions that a policy may return.
const (
	Approve Decision = "approve"
	Review  Decision = "review"
	Decline Decision = "decline"
)

// Decisions is every decision, from the mildest to the strictest.
var Decisions = []Decision{Approve, Review, Decline}

// Stricter reports whether d is worse for the company. Any decision is stricter than none.
func (d Decision) Stricter(than Decision) bool {
	return slices.Index(Decisions, d) > slices.Index(Decisions, than)
}

// MarshalJSONTo writes the empty decision as null.
func (d Decision) MarshalJSONTo(out *jsontext.Encoder) error { return Result(d).MarshalJSONTo(out) }

// Ruling is a policy's part in an evaluation. Only Policy is set until the evaluation has finished.
type Ruling struct {
	Policy         string   `json:"policy"`
	PolicyVersion  int      `json:"policy_version"` // 0 if no policy was live
	Decision       Decision `json:"decision"`
	DecisionReason string   `json:"decision_reason"`

	PolicyRuntime int         `json:"policy_runtime_version,omitzero"`
	PolicyError   *Diagnostic `json:"policy_error,omitzero"`
	PolicyLog     []string    `json:"policy_log,omitempty"`
}

// Cause is why an evaluation was made.
type Cause string

// Only a submission brings new facts.
const (
	CauseSubmission Cause = "submission"
	CauseRetry      Cause = "retry"
	CauseList       Cause = "list"    // a list changed
	CauseRecheck    Cause = "recheck" // the last evaluation had grown old, or could not answer what a new list asks
	CauseRelease    Cause = "release" // an admin applied a release to the book
)

// Causes is every cause.
var Causes = []Cause{CauseSubmission, CauseRetry, CauseList, CauseRecheck, CauseRelease}
