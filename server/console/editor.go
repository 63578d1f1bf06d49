package console

import (
	"cmp"
	"errors"
	"net/http"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay-engine/assay/admin/algorithms"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/fault"
	"github.com/assay-engine/assay/internal/history"
	"github.com/assay-engine/assay/internal/problem"
	"github.com/assay-engine/assay/internal/record"
)

const firstDraft = `return {
  name = "headcount",
  description = "The company has at least five employees.",
  should_run_for = "company.employees != nil",

  -- Gathers what the decision needs. What it returns is stored with the evaluation.
  generate_context = function(company, world)
    return { employees = company.employees }
  end,

  -- Decides from the context alone: "positive", "negative" or "inconclusive", with a reason.
  evaluate_context = function(context)
    if context.employees >= 5 then
      return "positive", context.employees .. " employees"
    end
    return "negative", "only " .. context.employees .. " employees"
  end,
}
`

type editorPage struct {
	Name, Source, Tests string
	Version             int // that the text is based on; 0 for a new algorithm

	Message string
	Stale   *algorithms.Stale // why a save was refused
}

func (c *console) editorPage(v *visit) error {
	name := v.query("name")
	if name == "" {
		return v.page("editor", "New algorithm", editorPage{Source: firstDraft})
	}
	algorithm, err := c.admin.Algorithms.Get(v.ctx, name)
	if err != nil {
		return err
	}
	number := cmp.Or(whole(v.query("version")), algorithm.LatestVersion)
	version, versionErr := c.admin.Algorithms.Version(v.ctx, name, number)
	tests, testsErr := c.admin.Algorithms.Tests(v.ctx, name, number)
	if err := cmp.Or(versionErr, testsErr); err != nil {
		return err
	}
	return v.page("editor", "Edit "+name, editorPage{Name: name, Version: number, Source: version.Source, Tests: tests.File})
}

func draftOf(v *visit) algorithms.Upload {
	return algorithms.Upload{Source: v.form("source"), Tests: new(v.form("tests")), Message: v.field("message")}
}

func (c *console) saveDraft(v *visit) error {
	draft := draftOf(v)
	draft.BaseName, draft.Base = v.form("base_name"), new(whole(v.form("base")))
	if name, number, chosen := strings.Cut(v.form("over"), " "); chosen {
		draft.BaseName, draft.Base = name, new(whole(number))
	}
	version, created, err := c.admin.Algorithms.Upload(v.ctx, v.who, draft)
	if stale, ok := errors.AsType[*algorithms.Stale](err); ok {
		return refuseStale(v, draft, stale)
	}
	if err != nil {
		return err
	}
	notice := "Saved version %d. It changes no score until it is activated."
	if !created {
		notice = "Nothing differs from version %d, so no version was added."
	}
	return v.done(nil, versionPath(version.Name, version.Version), notice, version.Version)
}

// refuseStale keeps the author's text before them, and offers to save it over the version that they had not seen.
func refuseStale(v *visit, draft algorithms.Upload, stale *algorithms.Stale) error {
	v.http.Status(http.StatusConflict)
	if v.scripted() {
		return v.send("stale-draft", stale)
	}
	return v.page("editor", "Edit "+stale.Name, editorPage{
		Name: v.form("base_name"), Version: whole(v.form("base")),
		Source: draft.Source, Tests: *draft.Tests, Message: draft.Message, Stale: stale,
	})
}

// checkedDraft has faults for the editor to underline, and the same with the tests' results as HTML.
type checkedDraft struct {
	Faults score.Diagnostics `json:"faults"`
	Plan   *algorithms.Plan  `json:"-"`
	HTML   string            `json:"html"`
}

func (c *console) checkDraft(v *visit) (err error) {
	var checked checkedDraft
	checked.Plan, err = c.admin.Algorithms.Check(v.ctx, v.who, draftOf(v))
	if err != nil {
		if checked.Faults = problem.Of(err).Errors; checked.Faults == nil {
			return err
		}
	}
	if checked.HTML, err = v.render("draft-check", checked); err != nil {
		return err
	}
	return v.sendJSON(checked)
}

type trial struct {
	*algorithms.Explanation
	Stored evaluation // zero for a company that was typed
}

func (c *console) tryDraft(v *visit) (err error) {
	var shown trial
	request := algorithms.Trial{Source: v.form("source"), Company: jsontext.Value(v.field("company"))}
	if len(request.Company) > 0 {
		request.Live = v.form("live") != ""
	} else {
		if shown.Stored, err = c.findDecision(v, v.field("search")); err != nil {
			return err
		}
		request.EvaluationID = shown.Stored.ID
	}
	if shown.Explanation, err = c.admin.Algorithms.Try(v.ctx, v.who, request); err != nil {
		return err
	}
	return v.fragment("trial", "Trial", shown)
}

// findDecision takes what the search for evaluations takes. With no text it gives the newest of all.
func (c *console) findDecision(v *visit, text string) (evaluation, error) {
	if _, err := record.ParseID(text); err == nil {
		return c.evaluation(v, text)
	}
	found, _, err := c.search(v, text, history.Filter{Finished: true})
	if err != nil || len(found.Items) == 0 {
		return evaluation{}, cmp.Or(err, fault.NotFound.Errorf("no such company has been scored: type the start of another name, or give a company as JSON"))
	}
	return decodeRecord(&found.Items[0])
}
