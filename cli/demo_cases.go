package cli

import (
	"context"

	"github.com/assay-engine/assay/admin/access"
	"github.com/assay-engine/assay/admin/cases"
	"github.com/assay-engine/assay/admin/comments"
	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/db"
)

var demoAnalyst = auth.Identity{User: "lia", Roles: []auth.Role{auth.Analyst}}

// workCases leaves most cases open. An analyst has cleared a namesake, declined a few, and asked about another.
func (d demoStory) workCases(ctx context.Context) error {
	analyst := access.NewUser{Name: demoAnalyst.User, Roles: demoAnalyst.Roles}
	if _, err := d.Admin.Users.Create(ctx, demoAdmin, analyst); err != nil {
		return err
	}
	for _, work := range []struct {
		algorithm, decision, reason string
		count                       int
	}{
		{"watch_list", "approve", "A namesake: the passport shows another date of birth than the entry's.", 1},
		{"restricted_activity", "decline", "It has no licence for this trade.", 3},
		{"company_age", "approve", "A new arm of a group that has banked with us for years.", 5},
	} {
		newest, err := d.openCases(ctx, cases.Filter{FlaggedBy: work.algorithm, Order: "-opened_at"}, work.count+1)
		if err != nil {
			return err
		}
		for _, open := range newest[:max(len(newest)-1, 0)] { // one of each kind stays
			if err := d.resolve(ctx, open.ID, work.decision, work.reason); err != nil {
				return err
			}
		}
	}
	oldest, err := d.openCases(ctx, cases.Filter{FlaggedBy: "watch_list"}, 1)
	if err != nil || len(oldest) == 0 {
		return err
	}
	_, _, err = d.Admin.Cases.Comment(ctx, demoAnalyst, oldest[0].ID, comments.NewComment{
		Body: "The legal form differs from the entry's. I have asked for the certificate of incorporation.",
	})
	return err
}

func (d demoStory) openCases(ctx context.Context, filter cases.Filter, limit int) ([]cases.Case, error) {
	page, err := d.Admin.Cases.List(ctx, cases.Query{Status: string(cases.Open), Filter: filter}, db.Paging{Limit: limit})
	return page.Items, err
}

// resolve clears the matches of a company that it approves.
func (d demoStory) resolve(ctx context.Context, id int, decision, reason string) error {
	found, err := d.Admin.Cases.Get(ctx, id)
	if err != nil {
		return err
	}
	resolution := cases.Resolution{Evaluation: found.Evaluation.String(), Decision: decision, Reason: reason}
	for _, match := range found.Matches {
		if decision == "approve" {
			resolution.Cleared = append(resolution.Cleared, match.ID)
		}
	}
	_, err = d.Admin.Cases.Resolve(ctx, demoAnalyst, id, resolution)
	return err
}
