package console

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/store"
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

func (c *console) evaluation(v *visit, id string) (evaluation, error) {
	rec, err := c.store.Record(v.ctx, id)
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
	ByName   bool // the rows are the latest evaluation of each company whose name starts so
}

func (c *console) evaluationsPage(v *visit) error {
	search := v.query("q")
	if _, err := record.ParseID(search); err == nil {
		return v.redirect("/evaluations/" + search)
	}
	filter, err := evaluationFilter(v)
	if err != nil {
		return err
	}
	records, byName, err := c.search(v, search, filter)
	if err != nil {
		return err
	}
	page := evaluationsPage{ByName: byName, Filtered: search+v.query("status")+v.query("from")+v.query("to") != ""}
	if page.Page, err = db.MapPage(records, decodeRecord); err != nil {
		return err
	}
	return v.page("evaluations", "Evaluations", page)
}

// evaluationFilter includes both of its days.
func evaluationFilter(v *visit) (store.Filter, error) {
	from, fromErr := day(v, "from")
	to, toErr := day(v, "to")
	if !to.IsZero() {
		to = to.AddDate(0, 0, 1)
	}
	filter, err := store.NewFilter("", "", score.Status(v.query("status")), from, to)
	return filter, cmp.Or(fromErr, toErr, err)
}

func day(v *visit, name string) (time.Time, error) {
	if v.query(name) == "" {
		return time.Time{}, nil
	}
	at, err := score.ParseTime(v.query(name))
	if err != nil {
		return at, score.Invalid(name, "%v", err)
	}
	return at, nil
}

// search takes a text for a national id, with or without its country, and failing that for the start of a name.
func (c *console) search(v *visit, text string, filter store.Filter) (page db.Page[record.Record], byName bool, err error) {
	if text != "" {
		filter.Company, filter.AnyCountry = new(record.RefOf(score.ParseKey(text))), !strings.Contains(text, ":")
	}
	page, err = c.store.List(v.ctx, filter, v.paging())
	if byName = err == nil && score.FoldIdentifier(text) != "" && len(page.Items) == 0 && page.Next == nil; byName {
		page.Items, err = c.searchNames(v, text, filter)
	}
	return page, byName, err
}

const maxNamed = 25

// searchNames gives each matching company's newest evaluation that passes the filter.
func (c *console) searchNames(v *visit, start string, filter store.Filter) ([]record.Record, error) {
	companies, err := c.store.CompaniesNamed(v.ctx, start, maxNamed)
	if err != nil {
		return nil, err
	}
	found := make([][]record.Record, len(companies))
	var group errgroup.Group
	for i := range companies {
		filter := filter
		filter.Company, filter.AnyCountry = &companies[i], false
		group.Go(func() error {
			page, err := c.store.List(v.ctx, filter, db.Paging{Limit: 1})
			found[i] = page.Items
			return err
		})
	}
	err = group.Wait()
	return slices.Concat(found...), err
}
