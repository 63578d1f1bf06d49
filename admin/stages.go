package admin

import (
	"cmp"
	"context"

	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/store"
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

// Standing is where a version stands, and what the caller may do about it.
type Standing struct {
	Name    string `json:"name"`
	Version int    `json:"version"`
	Status  Stage  `json:"status"`
	store.Review
	Request *store.ReviewRequest `json:"request"`

	LiveVersion int `json:"live_version"` // 0 for none

	// ExpectedVersion is what to expect when activating. It differs from the live version if another went live
	// after this one was approved: a person should then compare the two, and expect the live one only on purpose.
	ExpectedVersion int `json:"expected_version"`

	MayApprove  bool `json:"may_approve"`
	MayActivate bool `json:"may_activate"`
}

// Standing tells where a version stands.
func (r Reviews) Standing(ctx context.Context, who auth.Identity, name string, number int) (*Standing, error) {
	version, err := r.versionFor(ctx, who, name, number)
	if err != nil {
		return nil, err
	}
	release, releaseErr := r.store.CurrentRelease(ctx)
	review, reviewErr := r.review(ctx, name, number)
	request, requestErr := r.store.ReviewRequests().Find(ctx, store.RowID(name, number))
	if err := cmp.Or(releaseErr, reviewErr, requestErr); err != nil {
		return nil, err
	}
	live := release.Algorithms[name]
	standing := &Standing{
		Name: name, Version: number, Review: *review, Request: request, LiveVersion: live, ExpectedVersion: expectedLive(review, live),
		MayApprove: mayApprove(who, version) == nil, MayActivate: live != number && r.mayActivate(who, version, review) == nil,
	}
	standing.Status = standing.stage(version)
	return standing, nil
}

func (s *Standing) stage(version *store.Version) Stage {
	switch {
	case s.LiveVersion == s.Version:
		return StageLive
	case s.FirstLiveAt != nil:
		return StageWasLive
	case version.Tests.Failed > 0:
		return StageTestsFail
	case s.Request != nil:
		return StageAwaitingReview
	case len(approvers(version, &s.Review)) > 0:
		return StageApproved
	}
	return StageDraft
}
