package console

import (
	"cmp"
	"strings"
	"time"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/history"
	"github.com/assay-engine/assay/internal/record"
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
	Filtered bool
	ByName   bool // the rows are the current evaluation of each company with such a name
}

func (c *console) evaluationsPage(r *request) error {
	search := r.query("q")
	if _, err := record.ParseID(search); err == nil {
		return r.redirect("/evaluations/" + search)
	}
	filter, err := evaluationFilter(r)
	if err != nil {
		return err
	}
	records, byName, err := c.search(r, search, filter)
	if err != nil {
		return err
	}
	page := evaluationsPage{ByName: byName, Filtered: search+r.query("status")+r.query("from")+r.query("to") != ""}
	if page.Page, err = db.MapPage(records, decodeRecord); err != nil {
		return err
	}
	return r.page("evaluations", "Evaluations", page)
}

// evaluationFilter includes both of its days. Its status may also be "incomplete".
func evaluationFilter(r *request) (filter history.Filter, err error) {
	query := history.Query{Status: r.query("status")}
	if query.Status == "incomplete" {
		query.Status, query.Complete = "", new(false)
	}
	if query.From, err = day(r, "from"); err != nil {
		return filter, err
	}
	if query.To, err = day(r, "to"); err != nil {
		return filter, err
	}
	if !query.To.IsZero() {
		query.To = query.To.AddDate(0, 0, 1)
	}
	return query.Filter()
}

func day(r *request, name string) (time.Time, error) {
	if r.query(name) == "" {
		return time.Time{}, nil
	}
	at, err := score.ParseTime(r.query(name))
	if err != nil {
		return at, score.Invalid(name, "%v", err)
	}
	return at, nil
}

// search takes a text for a national id, with or without its country, and failing that for a name.
func (c *console) search(
	r *request, text string, filter history.Filter,
) (page db.Page[record.Record], byName bool, err error) {
	if text != "" {
		filter.Company, filter.AnyCountry = new(record.RefOf(score.ParseKey(text))), !strings.Contains(text, ":")
	}
	page, err = c.history.List(r.ctx, filter, r.paging())
	if byName = err == nil && score.FoldIdentifier(text) != "" && len(page.Items) == 0 && page.Next == nil; byName {
		page.Items, err = c.searchNames(r, text, filter)
	}
	return page, byName, err
}

const maxNamed = 25

// searchNames gives each matching company's current evaluation, or under a filter its newest that passes.
func (c *console) searchNames(r *request, name string, filter history.Filter) ([]record.Record, error) {
	companies, err := c.history.Companies(r.ctx, history.CompanyQuery{Name: name}, db.Paging{Limit: maxNamed})
	if err != nil {
		return nil, err
	}
	var found []record.Record
	for _, company := range companies.Items {
		filter.Company, filter.AnyCountry = new(record.RefOf(company.Key)), false
		foremost, err := c.history.Foremost(r.ctx, filter, func(record.Record) bool { return true })
		if err != nil {
			return nil, err
		}
		if foremost != nil {
			found = append(found, *foremost)
		}
	}
	return found, nil
}
