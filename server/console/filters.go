package console

import (
	"slices"
	"strings"
	"time"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/catalog"
	"github.com/assay-engine/assay/internal/history"
)

// The pages that list things keep their filters in the address, under the names that the API gives them.

// filters is what the form above companies or evaluations offers.
type filters struct {
	Algorithms, Policies []string
	Decides              bool
	Results              []string // those that are chosen, or else one that is blank
}

func (c *console) filters(r *request) (offered filters, err error) {
	if offered.Algorithms, err = catalog.AlgorithmNames(r.ctx, c.queue.DB); err != nil {
		return offered, err
	}
	if offered.Policies, err = catalog.PolicyNames(r.ctx, c.queue.DB); err != nil {
		return offered, err
	}
	if offered.Results = r.queries("result"); offered.Results == nil {
		offered.Results = []string{""}
	}
	offered.Decides, err = catalog.AnyPolicy(r.ctx, c.queue.DB)
	return offered, err
}

func (r *request) criteria() history.Criteria {
	criteria := history.Criteria{
		Country: r.query("country"), Results: r.queries("result"), Policy: r.query("policy"),
		Decision: score.Decision(r.query("decision")),
	}
	if complete := r.query("complete"); complete != "" {
		criteria.Complete = new(complete == "true")
	}
	return criteria
}

// queries gives the values of a parameter that may be repeated, but for the blank ones.
func (r *request) queries(name string) (values []string) {
	for _, value := range r.http.Request().URI().QueryArgs().PeekMulti(name) {
		if value := strings.TrimSpace(string(value)); value != "" {
			values = append(values, value)
		}
	}
	return values
}

// days reads the filters from and to, both of whose days are included, as a span that ends before its end.
func (r *request) days() (from, before time.Time, err error) {
	if from, err = day(r, "from"); err != nil {
		return from, before, err
	}
	if before, err = day(r, "to"); !before.IsZero() {
		before = before.AddDate(0, 0, 1)
	}
	return from, before, err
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

// Filtered reports whether the address narrows the list.
func (w view) Filtered() bool {
	for name, value := range w.request.http.Request().URI().QueryArgs().All() {
		if len(value) > 0 && !slices.Contains([]string{"cursor", "order"}, string(name)) {
			return true
		}
	}
	return false
}
