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

	LiveVersion int `json:"live_version"` // 0 for none

	// ExpectedVersion is what to expect when activating. It differs from the live version if another went live
	// after this one was approved: a person should then compare the two, and expect the live one only on purpose.
	ExpectedVersion int `json:"expected_version"`

	MayApprove  bool `json:"may_approve"`
	MayActivate bool `json:"may_activate"`
}

// Status tells where a version stands.
func (r *Reviews) Status(ctx context.Context, who auth.Identity, name string, number int) (*Status, error) {
	if err := requireStaff(who); err != nil {
		return nil, err
	}
	var c *candidate
	err := r.db.Snapshot(ctx, func(tx *db.Tx) (err error) {
		c, err = load(ctx, tx, name, number)
		return err
	})
	if err != nil {
		return nil, err
	}
	return &Status{
		Name: name, Version: number, Stage: c.stage(), Approvals: c.approvals, FirstLiveAt: c.firstLiveAt(),
		Request: c.request, LiveVersion: c.live, ExpectedVersion: c.expectedLive(),
		MayApprove: c.mayApprove(who) == nil, MayActivate: c.live != number && c.mayActivate(who, r.strict) == nil,
	}, nil
}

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
	case len(c.approvals) > 0:
		return StageApproved
	}
	return StageDraft
}
