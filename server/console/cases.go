package console

import (
	"cmp"
	"errors"
	"fmt"
	"html/template"
	"net/url"
	"slices"

	"github.com/assay-engine/assay/admin/cases"
	"github.com/assay-engine/assay/admin/comments"
	"github.com/assay-engine/assay/engine"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/fault"
	"github.com/assay-engine/assay/internal/history"
)

func (c *console) caseRoutes() []route {
	return []route{
		{"GET /cases", anyRole, c.casesPage},
		{"POST /cases/next", analysts, c.nextCase},
		{"GET /cases/:id", anyRole, c.casePage},
		{"POST /cases/:id/take", analysts, c.takeCase},
		{"POST /cases/:id/release", analysts, c.releaseCase},
		{"POST /cases/:id/resolve", analysts, c.resolveCase},
		{"POST /cases/:id/reopen", analysts, c.reopenCase},
		{"POST /cases/:id/comments", people, c.postCaseComment},
		{"POST /companies/:company/override", analysts, c.override},
		{"POST /clearings/:id/withdraw", analysts, c.withdrawClearing},
	}
}

// queueParameters are the filter of the queue. A case's page carries them, so that "next" keeps to the same queue.
var queueParameters = []string{"policy", "country", "cause", "flagged_by", "order"}

func (r *request) caseFilter() cases.Filter {
	filter := cases.Filter{
		Policy: r.query("policy"), Country: r.query("country"), Cause: r.query("cause"), FlaggedBy: r.query("flagged_by"),
		Order: r.query("order"),
	}
	if r.query("show") == "proposed" {
		filter.Proposed = new(true)
	}
	return filter
}

func (r *request) queueQuery() string {
	query := url.Values{}
	for _, name := range append(queueParameters, "show") {
		if value := r.query(name); value != "" {
			query.Set(name, value)
		}
	}
	if len(query) == 0 {
		return ""
	}
	return "?" + query.Encode()
}

// Queue is the query that keeps a link to the same queue of cases.
func (w view) Queue() template.URL { return template.URL(w.request.queueQuery()) }

func (r *request) casePath(id int) string { return fmt.Sprint("/cases/", id, r.queueQuery()) }

type casesPage struct {
	db.Page[cases.Case]
	cases.Backlog
	Filtered bool
	Release  *engine.Release
	Causes   []cases.Cause
}

func (c *console) casesPage(r *request) (err error) {
	query := cases.Query{Status: string(cases.Open), Filter: r.caseFilter()}
	switch r.query("show") {
	case "mine":
		query.Holder = r.who.Actor()
	case "resolved":
		query.Status, query.Order = string(cases.Resolved), cmp.Or(query.Order, "-opened_at")
	}
	page := casesPage{Filtered: r.queueQuery() != "", Release: c.queue.Catalog.Current(), Causes: cases.Causes}
	if page.Page, err = c.admin.Cases.List(r.ctx, query, r.paging()); err != nil {
		return err
	}
	if page.Backlog, err = c.admin.Cases.Backlog(r.ctx); err != nil {
		return err
	}
	return r.page("cases", "Cases", page)
}

type casePage struct {
	*cases.Detail
	Newest     evaluation
	Changes    *history.CompanyChanges // nil if there is nothing to compare with
	Graph      *graph                  // of today, and so only while the case is open
	Discussion discussion
}

// Proposed reports whether the first person has cleared a match, for the second to confirm.
func (p casePage) Proposed(match string) bool {
	return p.Proposal != nil && slices.Contains(p.Proposal.Matches, match)
}

func (c *console) casePage(r *request) (err error) {
	var page casePage
	if page.Detail, err = c.admin.Cases.Get(r.ctx, whole(r.param("id"))); err != nil {
		return err
	}
	if page.Newest, err = c.evaluation(r, page.Evaluation.String()); err != nil {
		return err
	}
	if page.Changes, err = c.sinceLastDecision(r, page.Detail); err != nil {
		return err
	}
	if page.Status == cases.Open && !page.Newest.Erased() {
		if page.Graph, err = c.graphOf(r, page.Key, page.Policy); err != nil {
			return err
		}
	}
	if r.who.Has(people...) || r.who.Has(scriptReaders...) {
		if page.Discussion, err = c.discussion(r, comments.Topic{Case: page.ID}); err != nil {
			return err
		}
	}
	return r.page("case", fmt.Sprintf("Case %d: %s", page.ID, page.Newest.Title()), page)
}

// sinceLastDecision compares with what an analyst last decided on, or else with the evaluation before.
func (c *console) sinceLastDecision(r *request, found *cases.Detail) (*history.CompanyChanges, error) {
	if found.Key == "" {
		return nil, nil
	}
	from := ""
	if !found.LastDecided.IsZero() {
		from = found.LastDecided.String()
	}
	changes, err := c.history.Between(r.ctx, found.Key, found.Policy, from, found.Evaluation.String())
	if fault.NotFound.Is(err) || errors.Is(err, engine.ErrErased) {
		return nil, nil
	}
	return changes, err
}

func (c *console) nextCase(r *request) error {
	next, err := c.admin.Cases.Next(r.ctx, r.who, r.caseFilter())
	if fault.NotFound.Is(err) {
		return r.done(nil, "/cases"+r.queueQuery(), "No open case is left for you to take.")
	}
	return r.onCase(next, err)
}

func (r *request) onCase(changed *cases.Detail, err error) error {
	if err != nil {
		return err
	}
	return r.redirect(r.casePath(changed.ID))
}

func (c *console) takeCase(r *request) error {
	return r.onCase(c.admin.Cases.Take(r.ctx, r.who, whole(r.param("id"))))
}

func (c *console) releaseCase(r *request) error {
	_, err := c.admin.Cases.Release(r.ctx, r.who, whole(r.param("id")))
	return r.done(err, "/cases"+r.queueQuery(), "Case %s is back in the queue.", r.param("id"))
}

func (r *request) resolution() cases.Resolution {
	return cases.Resolution{
		Evaluation: r.form("evaluation"), Decision: r.form("decision"), Reason: r.field("reason"),
		Cleared: checked[string](r, "cleared"),
	}
}

func (c *console) resolveCase(r *request) error {
	return r.onCase(c.admin.Cases.Resolve(r.ctx, r.who, whole(r.param("id")), r.resolution()))
}

func (c *console) override(r *request) error {
	company := score.ParseKey(r.param("company"))
	return r.onCase(c.admin.Cases.Override(r.ctx, r.who, company, r.form("policy"), r.resolution()))
}

func (c *console) reopenCase(r *request) error {
	why := cases.Justification{Reason: r.field("reason")}
	return r.onCase(c.admin.Cases.Reopen(r.ctx, r.who, whole(r.param("id")), why))
}

func (c *console) withdrawClearing(r *request) error {
	why := cases.Justification{Reason: r.field("reason")}
	return r.onCase(c.admin.Cases.Withdraw(r.ctx, r.who, r.param("id"), why))
}

func (c *console) postCaseComment(r *request) error {
	post := comments.NewComment{Body: r.form("body"), Parent: whole(r.form("parent"))}
	comment, _, err := c.admin.Cases.Comment(r.ctx, r.who, whole(r.param("id")), post)
	return c.showComment(r, comment, err)
}

// casework is what analysts have made of one company.
type casework struct {
	Cases     []cases.Case
	Clearings []cases.Clearing
}

// CaseworkOf is for a company's page.
func (w view) CaseworkOf(company score.CompanyKey, policy string) (work casework, err error) {
	r := w.request
	filter := cases.Filter{Company: string(company), Policy: policy, Order: "-opened_at"}
	latest, err := r.console.admin.Cases.List(r.ctx, cases.Query{Filter: filter}, db.Paging{Limit: 10})
	if err != nil {
		return work, err
	}
	work.Cases = latest.Items
	work.Clearings, err = r.console.admin.Cases.Clearings(r.ctx, company)
	return work, err
}
