package review

import (
	"context"
	"time"

	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/db"
)

// Stage is how far a version has come.
type Stage string

// A version is at the first of these stages that fits.
const (
	StageLive           Stage = "live"
	StageWasLive        Stage = "was_live"
	StageTestsFail      Stage = "tests_fail"
	StageAwaitingReview Stage = "awaiting_review"
	StageApproved       Stage = "approved"
	StageDraft          Stage = "draft"
)

// Stages is every stage.
var Stages = []Stage{StageLive, StageWasLive, StageTestsFail, StageAwaitingReview, StageApproved, StageDraft}

// Status is where a version stands, and what the caller may do about it.
type Status struct {
	Name        string     `json:"name"`
	Version     int        `json:"version"`
	Stage       Stage      `json:"status"`
	Approvals   []Approval `json:"approvals"` // one for each person, oldest first
	FirstLiveAt *time.Time `json:"first_live_at"`
	Request     *Request   `json:"request"`

	// Authors is whoever uploaded this script, here or earlier. None of them may approve it.
	Authors []string `json:"authors"`

	LiveVersion int      `json:"live_version"`       // 0 for none
	Retired     bool     `json:"retired"`            // the algorithm was live, and is not
	Retirement  *Request `json:"retirement_request"` // of the live version

	// ExpectedVersion is what to expect when activating. It differs from the live version if another went live
	// after this one was approved: a person should then compare the two, and expect the live one only on purpose.
	ExpectedVersion int `json:"expected_version"`

	MayApprove  bool `json:"may_approve"`
	MayActivate bool `json:"may_activate"`

	// ApprovalRefusal and ActivationRefusal say why the caller may not.
	ApprovalRefusal   string `json:"approval_refusal,omitempty"`
	ActivationRefusal string `json:"activation_refusal,omitempty"`
}

// Status tells where a version stands.
func (r *Reviews) Status(ctx context.Context, who auth.Identity, name string, number int) (*Status, error) {
	if err := who.Require(auth.Author, auth.Reviewer, auth.Auditor); err != nil {
		return nil, err
	}
	var status *Status
	err := r.db.Snapshot(ctx, func(tx *db.Tx) error {
		c, err := r.load(ctx, tx, name, number)
		if err != nil {
			return err
		}
		status = c.status(who)
		status.Retirement, err = findRetirement(ctx, tx, name)
		return err
	})
	return status, err
}

func (c *candidate) status(who auth.Identity) *Status {
	status := &Status{
		Name: c.Name, Version: c.number(), Stage: c.stage(), Approvals: c.approvals, FirstLiveAt: c.firstLiveAt(),
		Request: c.request, Authors: c.authors, LiveVersion: c.live, Retired: c.retired(), ExpectedVersion: c.expectedLive(),
	}
	if err := c.mayApprove(who); err != nil {
		status.ApprovalRefusal = err.Error()
	}
	if err := c.mayActivate(who); err != nil {
		status.ActivationRefusal = err.Error()
	}
	status.MayApprove = status.ApprovalRefusal == ""
	status.MayActivate = status.ActivationRefusal == "" && c.live != c.number()
	return status
}

// ApprovedBy names those whose approval has not lapsed.
func (s *Status) ApprovedBy() []string { return approvers(valid(s.Approvals)) }

func (c *candidate) stage() Stage {
	switch {
	case c.live == c.number():
		return StageLive
	case c.firstLiveAt() != nil:
		return StageWasLive
	case c.Tests.Failed > 0:
		return StageTestsFail
	case c.request != nil:
		return StageAwaitingReview
	case len(valid(c.approvals)) > 0:
		return StageApproved
	}
	return StageDraft
}
