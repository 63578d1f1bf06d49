package cases

import (
	"fmt"
	"strings"
	"time"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/fault"
	"github.com/assay-engine/assay/internal/record"
)

// Status is whether a case needs anyone.
type Status string

// A case that awaits a second person is still open.
const (
	Open     Status = "open"
	Resolved Status = "resolved"
	Erased   Status = "erased" // its company was, while it was open
)

// Statuses is every status.
var Statuses = []Status{Open, Resolved, Erased}

// Cause is why a case is open.
type Cause string

// The causes.
const (
	ByReview     Cause = "review"     // the policy asked for one
	ByFault      Cause = "fault"      // a run or the policy failed, so a retry may be all that it needs
	ByMonitoring Cause = "monitoring" // a re-check made the decision worse
	ByChange     Cause = "changed"    // an analyst had decided, on other facts or better results
	ByOverride   Cause = "override"
	ByReopening  Cause = "reopened"
)

// Causes is every cause.
var Causes = []Cause{ByReview, ByFault, ByMonitoring, ByChange, ByOverride, ByReopening}

// Row is a row of the table cases.
type Row struct {
	ID       int                `json:"id"`
	Company  *record.CompanyRef `json:"-"` // nil once it has been erased
	Policy   string             `json:"policy"`
	Status   Status             `json:"status"`
	Cause    Cause              `json:"cause"`
	OpenedAt time.Time          `json:"opened_at"`

	// These are of its newest evaluation.
	Evaluation     record.ID      `json:"evaluation_id"`
	Precedence     []byte         `json:"-"`
	Country        string         `json:"country,omitempty"`
	TrustScore     float64        `json:"trust_score"`
	PolicyDecision score.Decision `json:"policy_decision"`
	FlaggedBy      []string       `json:"flagged_by"` // the algorithms that were negative, or failed

	LastEvent  int       `json:"-"`
	Holder     string    `json:"holder,omitempty"`
	HeldUntil  time.Time `json:"held_until,omitzero"`
	ProposedBy string    `json:"proposed_by,omitempty"` // whose resolution awaits a second person

	Decision   score.Decision `json:"decision"` // null while it is open
	ResolvedBy string         `json:"resolved_by,omitempty"`
	ResolvedAt time.Time      `json:"resolved_at,omitzero"`
}

// Case is a row with what only its newest evaluation holds, and an erasure takes away.
type Case struct {
	Row
	Key          score.CompanyKey `json:"company,omitempty"`
	Name         string           `json:"name,omitempty"`
	NationalID   string           `json:"national_id,omitempty"`
	PolicyReason string           `json:"policy_reason"`
}

// EventKind is what happened to a case.
type EventKind string

// The kinds of event.
const (
	WasOpened   EventKind = "opened"
	WasJoined   EventKind = "joined" // by a later evaluation
	WasProposed EventKind = "proposed"
	WasResolved EventKind = "resolved"
	WasReopened EventKind = "reopened"
	Withdrawn   EventKind = "clearing_withdrawn"
)

// EventKinds is every kind of event.
var EventKinds = []EventKind{WasOpened, WasJoined, WasProposed, WasResolved, WasReopened, Withdrawn}

// Event is a row of the table case_events.
type Event struct {
	Case       int            `json:"-" db:"case_id"`
	Number     int            `json:"number"`
	Kind       EventKind      `json:"kind"`
	At         time.Time      `json:"at"`
	Actor      string         `json:"actor"`
	Evaluation record.ID      `json:"evaluation_id"` // the case's newest at the time
	Decision   score.Decision `json:"decision"`      // the actor's, or else that evaluation's
	Reason     string         `json:"reason"`        // empty once that evaluation has been erased
	Matches    []string       `json:"matches"`       // the ids of those cleared, or withdrawn
}

// follow makes an evaluation the case's newest. What was proposed was about another, and so lapses.
func (r *Row) follow(e *evaluation) {
	r.Evaluation, r.Precedence, r.Country = e.id, e.precedence, ""
	r.TrustScore, r.PolicyDecision, r.ProposedBy, r.FlaggedBy = e.TrustScore, e.Decision, "", nil
	if e.Subject != nil {
		r.Country = countryOf(e.Subject.Country)
	}
	for i := range e.Runs {
		if run := &e.Runs[i]; run.Verdict() == string(score.Negative) || failed(run.Verdict()) {
			r.FlaggedBy = append(r.FlaggedBy, run.Name)
		}
	}
}

func (r *Row) close(decision score.Decision, by string, at time.Time) {
	r.Status, r.Decision, r.ResolvedBy, r.ResolvedAt, r.ProposedBy = Resolved, decision, by, at, ""
	r.release()
}

func (r *Row) release() { r.Holder, r.HeldUntil = "", time.Time{} }

func (r *Row) requireOpen() error {
	switch r.Status {
	case Resolved:
		return fault.Conflict.Errorf("case %d has been resolved already: %s, by %s", r.ID, r.Decision, r.ResolvedBy)
	case Erased:
		return r.errErased()
	}
	return nil
}

func (r *Row) errErased() error {
	return fault.Gone.Errorf("the company of case %d has been erased", r.ID)
}

func (r *Row) subject() subject { return subject{*r.Company, r.Policy} }

// countryOf gives a country as a company's key has it, cut short: it may be any text, and it is indexed.
func countryOf(typed string) string {
	return fmt.Sprintf("%.64s", strings.TrimSuffix(string(score.KeyOf(typed, "")), ":"))
}
