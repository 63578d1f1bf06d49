package admin

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"github.com/assay-engine/assay/admin/backtests"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/fault"
	"github.com/assay-engine/assay/internal/store"
)

// NewApproval is what a reviewer saw. Every part is optional.
type NewApproval struct {
	SHA256   string `json:"sha256,omitempty"`
	Backtest string `json:"backtest,omitempty"` // the id of a backtest or shadow of this version
	Note     string `json:"note,omitempty"`
	Expectation
}

// Approve lets authors and reviewers activate a version. It replaces any earlier approval by the same person.
func (r Reviews) Approve(ctx context.Context, who auth.Identity, name string, number int, seen NewApproval) (*store.Approval, error) {
	version, err := r.versionFor(ctx, who, name, number)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(mayApprove(who, version), checkNote(seen.Note)); err != nil {
		return nil, err
	}
	if seen.SHA256 != "" && seen.SHA256 != version.SHA256 {
		return nil, fault.Conflict.Errorf("version %d of %s is not the text that you saw: its sha256 is %s", number, name, version.SHA256)
	}
	approval := &store.Approval{CreatedBy: who.Actor(), SHA256: version.SHA256, Note: seen.Note}
	if approval.Backtest, err = r.seenBacktest(ctx, version, seen.Backtest); err != nil {
		return nil, err
	}
	return approval, r.queue.Change(ctx, who.Actor(), func(tx *store.Tx) error {
		release, releaseErr := r.store.CurrentRelease(ctx)
		review, reviewErr := r.review(ctx, name, number)
		if err := cmp.Or(releaseErr, reviewErr); err != nil {
			return err
		}
		approval.CreatedAt, approval.Against = tx.Now, release.Algorithms[name]
		r.addApproval(tx, version, review, approval)
		return seen.check(name, approval.Against)
	})
}

func (r Reviews) addApproval(tx *store.Tx, version *store.Version, review *store.Review, approval *store.Approval) {
	others := slices.DeleteFunc(review.Approvals, func(earlier store.Approval) bool { return earlier.CreatedBy == approval.CreatedBy })
	if len(others) == len(review.Approvals) {
	}
	review.Approvals = append(others, *approval)
	row := store.RowID(version.Name, version.Version)
	r.store.Reviews().Put(tx, row, review)
	r.store.ReviewRequests().Delete(tx, row)

	details := map[string]string{"version": strconv.Itoa(version.Version), "sha256": version.SHA256, "against_version": strconv.Itoa(approval.Against)}
	if seen := approval.Backtest; seen != nil {
		details["backtest"], details["examined"], details["flipped"] = seen.ID, strconv.Itoa(seen.Examined), strconv.Itoa(seen.Flipped)
	}
	tx.Audit("algorithm.approve", version.Name, details)
}

func mayApprove(who auth.Identity, version *store.Version) error {
	switch {
	case who.Actor() == version.CreatedBy:
		return fault.Forbidden.Errorf("you uploaded version %d of %s, so another person must approve it", version.Version, version.Name)
	case version.Tests.Failed > 0:
		return errTestsFail(version)
	}
	return who.Require(auth.Reviewer)
}

func (r Reviews) seenBacktest(ctx context.Context, version *store.Version, id string) (*store.SeenBacktest, error) {
	if id == "" {
		return nil, nil
	}
	backtest, err := backtests.Find(ctx, r.queue.DB, id)
	switch {
	case err != nil:
		return nil, err
	case backtest == nil || backtest.Name != version.Name || backtest.Version != version.Version:
		return nil, score.Invalid("backtest", "is not a backtest of version %d of %s", version.Version, version.Name)
	case !backtest.Shadow && !backtest.Status.Finished():
		return nil, fault.Conflict.Errorf("the backtest is still running: wait for its report, or cancel it")
	}
	return &store.SeenBacktest{ID: id, Examined: backtest.Examined, Counts: backtest.Counts}, nil
}

func (s services) review(ctx context.Context, name string, number int) (*store.Review, error) {
	review, err := s.store.Reviews().Find(ctx, store.RowID(name, number))
	return cmp.Or(review, new(store.Review)), err
}

// approvers names those who approved exactly this content.
func approvers(version *store.Version, review *store.Review) (names []string) {
	for _, approval := range review.Approvals {
		if approval.SHA256 == version.SHA256 {
			names = append(names, approval.CreatedBy)
		}
	}
	return names
}

// expectedLive is the live version, unless this one has yet to go live and was approved only against others.
func expectedLive(review *store.Review, live int) int {
	sawLive := func(approval store.Approval) bool { return approval.Against == live }
	if review.FirstLiveAt != nil || len(review.Approvals) == 0 || slices.ContainsFunc(review.Approvals, sawLive) {
		return live
	}
	return review.Approvals[len(review.Approvals)-1].Against
}

func errTestsFail(version *store.Version) error {
	return fault.Conflict.Errorf("version %d of %s fails %d of its tests, so it cannot go live", version.Version, version.Name, version.Tests.Failed)
}

func checkNote(note string) error {
	if len(note) > maxMessage {
		return score.Invalid("note", "is longer than %d bytes", maxMessage)
	}
	return nil
}
