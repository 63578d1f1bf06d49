package console

import (
	"cmp"
	"errors"
	"net/http"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay-engine/assay/admin/algorithms"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/fault"
	"github.com/assay-engine/assay/internal/history"
	"github.com/assay-engine/assay/internal/record"
	"github.com/assay-engine/assay/server/problem"
)

type editorPage struct {
	Name, Source, Tests string
	Version             int  // that the text is based on; 0 for a new algorithm
	Policy              bool // it is to be a new policy

	Message string
	Stale   *algorithms.Stale // why a save was refused
}

func (c *console) editorPage(r *request) error {
	name := r.query("name")
	if name == "" && r.query("kind") == string(score.KindPolicy) {
		return r.page("editor", "New policy", firstPolicy)
	}
	if name == "" {
		return r.page("editor", "New algorithm", firstAlgorithm)
	}
	algorithm, err := c.admin.Algorithms.Get(r.ctx, name)
	if err != nil {
		return err
	}
	number := cmp.Or(whole(r.query("version")), algorithm.LatestVersion)
	version, err := c.admin.Algorithms.Version(r.ctx, name, number)
	if err != nil {
		return err
	}
	tests, err := c.admin.Algorithms.Tests(r.ctx, name, number)
	if err != nil {
		return err
	}
	return r.page("editor", "Edit "+name,
		editorPage{Name: name, Version: number, Source: version.Source, Tests: tests.File})
}

func draftOf(r *request) algorithms.Upload {
	return algorithms.Upload{Source: r.form("source"), Tests: new(r.form("tests")), Message: r.field("message")}
}

func (c *console) saveDraft(r *request) error {
	draft := draftOf(r)
	draft.BaseName, draft.Base = r.form("base_name"), new(whole(r.form("base")))
	if name, number, chosen := strings.Cut(r.form("over"), " "); chosen {
		draft.BaseName, draft.Base = name, new(whole(number))
	}
	version, created, err := c.admin.Algorithms.Upload(r.ctx, r.who, draft)
	if stale, ok := errors.AsType[*algorithms.Stale](err); ok {
		return refuseStale(r, draft, stale)
	}
	if err != nil {
		return err
	}
	notice := "Saved version %d. It changes no score until it is activated."
	if !created {
		notice = "Nothing differs from version %d, so no version was added."
	}
	return r.done(nil, versionPath(version.Name, version.Version), notice, version.Version)
}

// refuseStale keeps the author's text before them, and offers to save it over the version that they had not seen.
func refuseStale(r *request, draft algorithms.Upload, stale *algorithms.Stale) error {
	r.http.Status(http.StatusConflict)
	if r.scripted() {
		return r.send("stale-draft", stale)
	}
	return r.page("editor", "Edit "+stale.Name, editorPage{
		Name: r.form("base_name"), Version: whole(r.form("base")),
		Source: draft.Source, Tests: *draft.Tests, Message: draft.Message, Stale: stale,
	})
}

// checkedDraft has faults for the editor to underline, and the same with the tests' results as HTML.
type checkedDraft struct {
	Faults score.Diagnostics `json:"faults"`
	Plan   *algorithms.Plan  `json:"-"`
	HTML   string            `json:"html"`
}

func (c *console) checkDraft(r *request) (err error) {
	var checked checkedDraft
	checked.Plan, err = c.admin.Algorithms.Check(r.ctx, r.who, draftOf(r))
	if err != nil {
		if checked.Faults = problem.Of(err).Errors; checked.Faults == nil {
			return err
		}
	}
	if checked.HTML, err = r.render("draft-check", checked); err != nil {
		return err
	}
	return r.sendJSON(checked)
}

type trial struct {
	*algorithms.Explanation
	Stored evaluation // zero for a company that was typed
}

func (c *console) tryDraft(r *request) (err error) {
	var shown trial
	request := algorithms.Trial{Source: r.form("source"), Company: jsontext.Value(r.field("company"))}
	if len(request.Company) > 0 {
		request.Live = r.form("live") != ""
	} else {
		if shown.Stored, err = c.findDecision(r, r.field("search")); err != nil {
			return err
		}
		request.EvaluationID = shown.Stored.ID
	}
	if shown.Explanation, err = c.admin.Algorithms.Try(r.ctx, r.who, request); err != nil {
		return err
	}
	return r.fragment("trial", "Trial", shown)
}

// findDecision takes what the search for evaluations takes. With no text it gives the newest of all.
func (c *console) findDecision(r *request, text string) (evaluation, error) {
	if _, err := record.ParseID(text); err == nil {
		return c.evaluation(r, text)
	}
	among, err := c.history.Find(r.ctx, text)
	if err != nil {
		return evaluation{}, err
	}
	found, err := c.history.List(r.ctx, history.Filter{Finished: true, Company: among.Best()}, db.Paging{Limit: 1})
	if err != nil || len(found.Items) == 0 {
		return evaluation{}, cmp.Or(err,
			fault.NotFound.Errorf("no such company has been scored: type another name, or give a company as JSON"))
	}
	return decodeRecord(&found.Items[0])
}
