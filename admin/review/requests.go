package review

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/assay-engine/assay/admin/access"
	"github.com/assay-engine/assay/admin/notifications"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/fault"
)

// Request asks for the approval of a version, or of its retirement.
// It is a row of the table review_requests, or of retirement_requests.
type Request struct {
	Name      string    `json:"name"`
	Version   int       `json:"version"`
	CreatedBy string    `json:"created_by"`
	CreatedAt time.Time `json:"created_at"`
	Reviewers []string  `json:"reviewers"` // who has been told; any reviewer may approve
	Note      string    `json:"note"`
}

// NewReviewRequest names the people to ask. Without any, all who may approve are asked.
type NewReviewRequest struct {
	Reviewers []string `json:"reviewers,omitempty"`
	Note      string   `json:"note,omitempty"`
}

// Request puts a version among those that await review. Asking again tells only those who were not yet asked.
func (r *Reviews) Request(
	ctx context.Context, who auth.Identity, name string, number int, ask NewReviewRequest,
) (request *Request, err error) {
	if err := who.RequireStaff(); err != nil {
		return nil, err
	}
	if err := checkNote(ask.Note); err != nil {
		return nil, err
	}
	err = r.change(ctx, who, name, number, func(tx *db.Tx, c *candidate) error {
		if c.live == number {
			return fault.Conflict.Errorf("%s is live already, so it awaits no review; a reviewer may still approve it", c)
		}
		if err := c.checkFit(); err != nil {
			return err
		}
		request = cmp.Or(c.request, &Request{Name: name, Version: number, CreatedBy: tx.Actor, CreatedAt: tx.Now})
		added, err := request.extend(ctx, tx, ask, c.mayApprove)
		if err != nil {
			return err
		}
		if err := tx.Put("review_requests", "name, version", request); err != nil {
			return err
		}
		tx.Audit("review.request", name, map[string]string{"version": strconv.Itoa(number)})
		notice := notifications.Notice{Kind: notifications.ReviewRequested, Name: name, Version: number}
		return notifications.Notify(ctx, tx, notice, added...)
	})
	return request, err
}

// extend adds the named reviewers to a request, or else all who may approve, and gives those who are new to it.
func (r *Request) extend(
	ctx context.Context, tx *db.Tx, ask NewReviewRequest, mayApprove func(auth.Identity) error,
) (added []string, err error) {
	users, err := access.Users(ctx, tx)
	if err != nil {
		return nil, err
	}
	var able []string
	for _, user := range users {
		if mayApprove(auth.Identity{User: user.Name, Roles: user.Roles}) == nil {
			able = append(able, user.Name)
		}
	}
	for _, name := range ask.Reviewers {
		if !slices.Contains(able, name) {
			return nil, score.Invalid("reviewers", "%.64q is not a reviewer, or is the author of this change%s",
				name, score.DidYouMean(name, able))
		}
	}
	added = slices.DeleteFunc(able, func(name string) bool {
		return slices.Contains(r.Reviewers, name) || len(ask.Reviewers) > 0 && !slices.Contains(ask.Reviewers, name)
	})
	r.Reviewers, r.Note = append(r.Reviewers, added...), cmp.Or(ask.Note, r.Note)
	return added, nil
}

// Withdraw takes back a request for review. Whoever made it may, and so may the version's author and any reviewer.
func (r *Reviews) Withdraw(ctx context.Context, who auth.Identity, name string, number int) error {
	if err := who.RequireStaff(); err != nil {
		return err
	}
	return r.change(ctx, who, name, number, func(tx *db.Tx, c *candidate) error {
		if c.request == nil {
			return nil
		}
		if tx.Actor != c.request.CreatedBy && tx.Actor != c.CreatedBy && !who.Has(auth.Reviewer) {
			return fault.Forbidden.Errorf("only %s or a reviewer can withdraw this request", c.request.CreatedBy)
		}
		tx.Audit("review.withdraw", name, map[string]string{"version": strconv.Itoa(number)})
		return c.closeRequest(tx)
	})
}

func (c *candidate) closeRequest(tx *db.Tx) error {
	return tx.Exec("DELETE FROM review_requests"+ofVersion, c.Name, c.number())
}

// Awaiting lists the open requests, in order of name and version. An approval or an activation closes one.
func (r *Reviews) Awaiting(ctx context.Context, paging db.Paging) (db.Page[Request], error) {
	return r.requestsIn(ctx, "review_requests", paging)
}

func (r *Reviews) requestsIn(ctx context.Context, table string, paging db.Paging) (db.Page[Request], error) {
	name, digits, _ := strings.Cut(cmp.Or(paging.Cursor, "/0"), "/")
	number, err := strconv.Atoi(digits)
	if err != nil {
		return db.Page[Request]{}, db.ErrBadCursor
	}
	cursor := func(request *Request) string { return fmt.Sprintf("%s/%d", request.Name, request.Version) }
	return db.PageOf(ctx, r.db, paging, cursor,
		"SELECT * FROM "+table+" WHERE (name, version) > ($1, $2) ORDER BY name, version", name, number)
}
