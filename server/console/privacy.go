package console

import (
	"strconv"
	"strings"

	"github.com/assay-engine/assay/admin/privacy"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/record"
)

func partyOf(r *request) privacy.Party {
	return privacy.Party{Country: r.field("country"), NationalID: r.field("national_id"), Document: r.field("document")}
}

func (c *console) erasuresPage(r *request) error {
	erasures, err := c.admin.Privacy.Erasures.List(r.ctx, r.paging())
	if err != nil {
		return err
	}
	return r.page("erasures", "Erasures", erasures)
}

// startErasure leaves the form as it is after a dry run, which does not remember whom it counted.
func (c *console) startErasure(r *request) error {
	request := privacy.NewErasure{Party: partyOf(r), Names: r.lines("names"), DryRun: r.form("erase") == ""}
	for _, text := range strings.Fields(r.form("evaluation_ids")) {
		id, err := record.ParseID(text)
		if err != nil {
			return score.Invalid("evaluation_ids", "%.64q is not the id of an evaluation", text)
		}
		request.Evaluations = append(request.Evaluations, id)
	}
	if !request.DryRun && r.form("sure") == "" {
		return score.Invalid("", "tick the box to say that you know this cannot be undone")
	}
	erasure, err := c.admin.Privacy.Erasures.Start(r.ctx, r.who, request)
	if err != nil {
		return err
	}
	if request.DryRun {
		return r.fragment("dry-run", "Erasures", erasure)
	}
	return r.redirect("/erasures/" + erasure.ID)
}

func (c *console) erasurePage(r *request) error {
	erasure, err := c.admin.Privacy.Erasures.Get(r.ctx, r.param("id"))
	if err != nil {
		return err
	}
	return r.page("erasure", "Erasure", erasure)
}

func (c *console) holdsPage(r *request) error {
	holds, err := c.admin.Privacy.Holds.List(r.ctx, r.paging())
	if err != nil {
		return err
	}
	return r.page("holds", "Legal holds", holds)
}

func (c *console) placeHold(r *request) error {
	hold, err := c.admin.Privacy.Holds.Place(r.ctx, r.who, privacy.NewHold{Party: partyOf(r), Reason: r.field("reason")})
	if err != nil {
		return err
	}
	return r.done(nil, "/holds", "Placed the hold. It covers %s now, and all to come.", plural(hold.Covers, "evaluation"))
}

func (c *console) releaseHold(r *request) error {
	return r.done(c.admin.Privacy.Holds.Release(r.ctx, r.who, r.param("id")), "/holds", "Released the hold.")
}

func (c *console) retentionPage(r *request) error {
	retention, err := c.admin.Privacy.Retention.Get(r.ctx)
	if err != nil {
		return err
	}
	return r.page("retention", "Retention", retention)
}

func (c *console) setRetention(r *request) (err error) {
	var request privacy.NewRetention
	if request.Days, err = r.dayCount("days"); err != nil {
		return err
	}
	if request.MinimumDays, err = r.dayCount("minimum_days"); err != nil {
		return err
	}
	_, err = c.admin.Privacy.Retention.Set(r.ctx, r.who, request)
	return r.done(err, "/retention", "Saved the retention.")
}

// dayCount takes a blank for 0, which sets no limit. It refuses a slip, which must not pass for either.
func (r *request) dayCount(name string) (*int, error) {
	if r.field(name) == "" {
		return new(0), nil
	}
	days, err := strconv.Atoi(r.field(name))
	if err != nil {
		return nil, score.Invalid(name, "must be a whole number of days")
	}
	return &days, nil
}
