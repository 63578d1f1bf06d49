package admin

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"github.com/assay-engine/assay/admin/access"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/fault"
	"github.com/assay-engine/assay/internal/store"
)

// Reviews is the asking for approval. The giving of it is in approvals.go, and how far a version has come in stages.go.
// [Releases.Activate] is what demands it.
type Reviews struct{ services }

// NewReviewRequest names the people to ask. Without any, all who may approve are asked.
type NewReviewRequest struct {
	Reviewers []string `json:"reviewers,omitempty"`
	Note      string   `json:"note,omitempty"`
}

// Request puts a version among those that await review. Asking again tells only those who were not yet asked.
func (r Reviews) Request(ctx context.Context, who auth.Identity, name string, number int, ask NewReviewRequest) (request *store.ReviewRequest, err error) {
	version, err := r.versionFor(ctx, who, name, number)
	if err := cmp.Or(err, checkNote(ask.Note)); err != nil {
		return nil, err
	}
	if version.Tests.Failed > 0 {
		return nil, errTestsFail(version)
	}
	reviewers, err := r.reviewersOf(ctx, version, ask.Reviewers)
	if err != nil {
		return nil, err
	}
	err = r.queue.Change(ctx, who.Actor(), func(tx *store.Tx) error {
		open, err := r.store.ReviewRequests().Find(ctx, store.RowID(name, number))
		request = cmp.Or(open, &store.ReviewRequest{Name: name, Version: number, CreatedBy: tx.Actor, CreatedAt: tx.Now})
		added := slices.DeleteFunc(slices.Clone(reviewers), func(user string) bool { return slices.Contains(request.Reviewers, user) })
		request.Reviewers, request.Note = append(request.Reviewers, added...), cmp.Or(ask.Note, request.Note)
		r.store.ReviewRequests().Put(tx, store.RowID(name, number), request)
		tx.Audit("review.request", name, map[string]string{"version": strconv.Itoa(number)})
		return err
	})
	return request, err
}

// reviewersOf gives those who may approve a version: the named ones, or else all.
func (r Reviews) reviewersOf(ctx context.Context, version *store.Version, named []string) ([]string, error) {
	users, err := access.Users(ctx, r.queue.DB)
	if err != nil {
		return nil, err
	}
	var able []string
	for _, user := range users {
		if mayApprove(auth.Identity{User: user.Name, Roles: user.Roles}, version) == nil {
			able = append(able, user.Name)
		}
	}
	for _, name := range named {
		if !slices.Contains(able, name) {
			return nil, score.Invalid("reviewers", "%.64q is not a reviewer, or is the version's author%s", name, score.DidYouMean(name, able))
		}
	}
	return slices.DeleteFunc(able, func(name string) bool { return len(named) > 0 && !slices.Contains(named, name) }), nil
}

// Withdraw takes back a request for review. Whoever made it may, and so may the version's author and any reviewer.
func (r Reviews) Withdraw(ctx context.Context, who auth.Identity, name string, number int) error {
	version, err := r.versionFor(ctx, who, name, number)
	if err != nil {
		return err
	}
	return r.queue.Change(ctx, who.Actor(), func(tx *store.Tx) error {
		request, err := r.store.ReviewRequests().Find(ctx, store.RowID(name, number))
		if err != nil || request == nil {
			return err
		}
		if tx.Actor != request.CreatedBy && tx.Actor != version.CreatedBy && !who.Has(auth.Reviewer) {
			return fault.Forbidden.Errorf("only %s or a reviewer can withdraw this request", request.CreatedBy)
		}
		r.store.ReviewRequests().Delete(tx, store.RowID(name, number))
		tx.Audit("review.withdraw", name, map[string]string{"version": strconv.Itoa(number)})
		return nil
	})
}

// Awaiting lists the open requests, in order of name and version. An approval or an activation closes one.
func (r Reviews) Awaiting(ctx context.Context, paging db.Paging) (db.Page[store.ReviewRequest], error) {
	return r.store.ReviewRequests().Page(ctx, store.Rows{Paging: paging})
}
