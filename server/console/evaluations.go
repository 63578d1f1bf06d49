package console

import (
	"cmp"
	"context"
	"io"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/files"
	"github.com/assay-engine/assay/internal/history"
	"github.com/assay-engine/assay/internal/record"
	"github.com/assay-engine/assay/server/export"
)

// evaluation is a record with what names its company, which is empty once it is erased.
type evaluation struct {
	*score.Evaluation
	Subject score.Subject
}

func decodeRecord(rec *record.Record) (evaluation, error) {
	stored, err := rec.Evaluation()
	return evaluation{stored, rec.Subject()}, err
}

func (c *console) evaluation(r *request, id string) (evaluation, error) {
	rec, err := c.history.Record(r.ctx, id)
	if err != nil {
		return evaluation{}, err
	}
	return decodeRecord(&rec)
}

// Title is the company's name, while there is one.
func (e evaluation) Title() string { return cmp.Or(e.Subject.Name, "Erased company") }

// Key identifies the company.
func (e evaluation) Key() score.CompanyKey { return e.Subject.Key() }

// Against names the algorithms that came out negative.
func (e evaluation) Against() (names []string) {
	for _, run := range e.Runs {
		if run.Result == score.Negative {
			names = append(names, run.Name)
		}
	}
	return names
}

type evaluationsPage struct {
	db.Page[evaluation]
	Filters filters
	Among   *history.Found
}

func (c *console) evaluationsPage(r *request) error {
	if _, err := record.ParseID(r.query("q")); err == nil {
		return r.redirect("/evaluations/" + r.query("q"))
	}
	filter, err := c.evaluationFilter(r)
	if err != nil {
		return err
	}
	if format := r.query("format"); format != "" {
		return c.exportEvaluations(r, filter, format)
	}
	records, err := c.history.List(r.ctx, filter, r.paging())
	if err != nil {
		return err
	}
	page := evaluationsPage{Among: filter.Among}
	if page.Page, err = db.MapPage(records, decodeRecord); err != nil {
		return err
	}
	if page.Filters, err = c.filters(r); err != nil {
		return err
	}
	return r.page("evaluations", "Evaluations", page)
}

func (c *console) evaluationFilter(r *request) (filter history.Filter, err error) {
	query := history.Query{Criteria: r.criteria(), Status: r.query("status")}
	if query.From, query.To, err = r.days(); err != nil {
		return filter, err
	}
	if filter, err = query.Filter(); err != nil {
		return filter, err
	}
	filter.Among, err = c.history.Find(r.ctx, r.query("q"))
	return filter, err
}

func (c *console) exportEvaluations(r *request, filter history.Filter, format string) error {
	if filter.Among != nil && filter.Among.More {
		return score.Invalid("", "more than %d companies match the search: type more of the name", history.MaxFound)
	}
	file, err := export.New(r.ctx, c.queue.DB, c.history, filter, "", files.CSV)
	if err != nil {
		return err
	}
	return r.download(format, "evaluations."+format, func(ctx context.Context, out io.Writer) error {
		return file.WriteSheet(ctx, out, format, c.queue.Yield)
	})
}
