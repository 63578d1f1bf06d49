package console

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/assay-engine/assay/admin/monitoring"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/files"
)

// glimpse is how much of each list the Monitoring page shows.
var glimpse = db.Paging{Limit: 8}

func (c *console) monitoringPage(r *request) (err error) {
	m := c.admin.Monitoring
	var page struct {
		*monitoring.Overview
		Changes db.Page[monitoring.BookEvent]
		Waiting db.Page[monitoring.Overdue]
		Passes  db.Page[monitoring.Pass]
		Busy    bool
	}
	if page.Overview, err = m.Overview(r.ctx); err != nil {
		return err
	}
	if page.Changes, err = m.Changes(r.ctx, glimpse); err != nil {
		return err
	}
	if page.Passes, err = m.Passes(r.ctx, glimpse); err != nil {
		return err
	}
	if page.Overdue > 0 {
		if page.Waiting, err = m.Overdue(r.ctx, glimpse); err != nil {
			return err
		}
	}
	page.Busy = slices.ContainsFunc(page.Passes.Items, func(p monitoring.Pass) bool { return !p.Status.Finished() })
	return r.page("monitoring", "Monitoring", &page)
}

// showList serves a page that is one list.
func showList[T any](r *request, name, title string, list func(context.Context, db.Paging) (db.Page[T], error)) error {
	page, err := list(r.ctx, r.paging())
	if err != nil {
		return err
	}
	return r.page(name, title, page)
}

func (c *console) bookChangesPage(r *request) error {
	return showList(r, "book-changes", "What changed", c.admin.Monitoring.Changes)
}

func (c *console) overduePage(r *request) error {
	return showList(r, "book-overdue", "Overdue", c.admin.Monitoring.Overdue)
}

func (c *console) takenOutPage(r *request) error {
	return showList(r, "book-taken-out", "Out of the book", c.admin.Monitoring.Absent)
}

func (c *console) passesPage(r *request) error {
	return showList(r, "passes", "Passes through the book", c.admin.Monitoring.Passes)
}

func (c *console) monitoringRoutes() []route {
	return []route{
		{"GET /monitoring", people, c.monitoringPage},
		{"GET /monitoring/changes", people, c.bookChangesPage},
		{"GET /monitoring/overdue", people, c.overduePage},
		{"GET /monitoring/taken-out", people, c.takenOutPage},
		{"GET /monitoring/passes", people, c.passesPage},
		{"GET /monitoring/passes/:id", people, c.passPage},
		{"GET /lists/:name/versions/:version/screening", people, c.screeningPage},
		{"POST /monitoring/backtest", staff, c.backtestBook},
		{"POST /monitoring/apply", admins, c.applyToBook},
		{"POST /monitoring/retry", admins, c.retryBook},
		{"POST /monitoring/take-out", admins, c.takeOut},
		{"POST /monitoring/put-back", admins, c.putBack},
	}
}

func (c *console) passPage(r *request) error {
	pass, err := c.admin.Monitoring.Pass(r.ctx, whole(r.param("id")))
	if err != nil {
		return err
	}
	page := struct {
		*monitoring.Pass
		db.Page[monitoring.Finding]
		Outcomes []monitoring.Outcome
		Outcome  monitoring.Outcome
	}{Pass: pass, Outcome: monitoring.Outcome(r.query("outcome"))}
	hadNobody := func(outcome monitoring.Outcome) bool { return pass.Count(outcome) == 0 }
	page.Outcomes = slices.DeleteFunc(slices.Clone(monitoring.Outcomes), hadNobody)
	if page.Outcome == "" && len(page.Outcomes) > 0 {
		page.Outcome = page.Outcomes[0]
	}
	query := monitoring.FindingQuery{Outcome: string(page.Outcome), Paging: r.paging()}
	if page.Page, err = c.admin.Monitoring.Findings(r.ctx, pass.ID, query); err != nil {
		return err
	}
	return r.page("pass", pass.Title(), page)
}

func (r *request) showPass(pass *monitoring.Pass, err error) error {
	if err != nil {
		return err
	}
	return r.redirect("/monitoring/passes/" + strconv.Itoa(pass.ID))
}

func (c *console) screeningPage(r *request) error {
	return r.showPass(c.admin.Monitoring.Screening(r.ctx, r.param("name"), whole(r.param("version"))))
}

func (c *console) backtestBook(r *request) error {
	return r.showPass(c.admin.Monitoring.Backtest(r.ctx, r.who))
}

func (c *console) applyToBook(r *request) error {
	seen := monitoring.Application{Backtest: whole(r.field("backtest"))}
	return r.showPass(c.admin.Monitoring.Apply(r.ctx, r.who, seen))
}

func (c *console) retryBook(r *request) error {
	return r.showPass(c.admin.Monitoring.Retry(r.ctx, r.who))
}

func (c *console) takeOut(r *request) error {
	return changeBook(r, "Took %s out of the book.", c.admin.Monitoring.TakeOut)
}

func (c *console) putBack(r *request) error {
	return changeBook(r, "Put %s back in the book.", c.admin.Monitoring.PutBack)
}

func changeBook(
	r *request, notice string,
	change func(context.Context, auth.Identity, monitoring.BookChange) (*monitoring.BookChanged, error),
) error {
	companies := r.lines("companies")
	if file, none := r.upload(); none == nil {
		defer file.Close()
		listed, err := monitoring.CompaniesIn(file, files.Options{MaxUnpacked: maxFileBytes})
		if err != nil {
			return err
		}
		companies = append(companies, listed...)
	}
	done, err := change(r.ctx, r.who, monitoring.BookChange{Companies: companies, Reason: r.field("reason")})
	if err != nil {
		return err
	}
	notice = fmt.Sprintf(notice, plural(done.Changed, "company"))
	if unknown := len(done.Unknown); unknown > 0 {
		named := strings.Join(done.Unknown[:min(unknown, 5)], ", ")
		if unknown == len(companies) {
			return score.Invalid("companies",
				"none of them has an evaluation; write each as COUNTRY:NATIONAL_ID, unlike %.200s", named)
		}
		notice += fmt.Sprintf(" No evaluation was found for %s, such as %.200s.", plural(unknown, "company"), named)
	}
	path := "/monitoring/taken-out"
	if r.form("from") == "company" {
		path = "/companies/" + url.PathEscape(companies[0])
	}
	return r.done(nil, path, "%s", notice)
}
