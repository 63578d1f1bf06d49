package console

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/assay-engine/assay/admin/monitoring"
	"github.com/assay-engine/assay/engine"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/fault"
	"github.com/assay-engine/assay/internal/history"
	"github.com/assay-engine/assay/internal/record"
)

type companyPage struct {
	*history.CompanyScore
	Policies []string // under which the company has been evaluated
	History  db.Page[evaluation]
	Chart    chart
	Changes  *history.CompanyChanges // nil if there is no evaluation before
	Graph    *graph
	Watch    *monitoring.Watch
}

func (c *console) companyPage(r *request) error {
	key := score.ParseKey(r.param("company"))
	policies, err := c.history.PoliciesOf(r.ctx, record.RefOf(key))
	if err != nil {
		return err
	}
	policy := r.query("policy")
	if policy == "" && len(policies) > 0 && !slices.Contains(policies, score.DefaultPolicy) {
		policy = policies[0]
	}
	latest, err := c.history.Company(r.ctx, key, policy, time.Time{})
	if err != nil {
		return err
	}
	filter := history.Filter{Company: new(record.RefOf(key)), Policy: latest.Policy, Finished: true}
	records, err := c.history.List(r.ctx, filter, r.paging())
	if err != nil {
		return err
	}
	evaluations, err := db.MapPage(records, decodeRecord)
	if err != nil {
		return err
	}
	drawn, err := c.graphOf(r, key, latest.Policy)
	if err != nil {
		return err
	}
	page := companyPage{
		CompanyScore: latest, Policies: policies, History: evaluations, Chart: scoreChart(evaluations.Items), Graph: drawn,
	}
	if page.Watch, err = c.admin.Monitoring.Watch(r.ctx, key); err != nil {
		return err
	}
	changes, err := c.history.Between(r.ctx, key, latest.Policy, r.query("from"), r.query("to"))
	if page.Changes = changes; err != nil && !fault.NotFound.Is(err) && !errors.Is(err, engine.ErrErased) {
		return err
	}
	return r.page("company", cmp.Or(latest.Name, string(key)), page)
}

// scoreChart takes evaluations from the newest to the oldest.
func scoreChart(evaluations []evaluation) chart {
	drawn := chart{Name: "Trust score over time"}
	if len(evaluations) < 2 {
		return drawn
	}
	var low, high float64
	for _, each := range evaluations {
		low, high = min(low, each.TrustScore), max(high, each.TrustScore)
	}
	y := drawn.scale(low, high, signed)
	first, last := evaluations[len(evaluations)-1].CreatedAt, evaluations[0].CreatedAt
	for _, each := range slices.Backward(evaluations) {
		next := point{
			X: 0.02 + 0.96*share(each.CreatedAt.Sub(first))/share(max(last.Sub(first), 1)), Y: y(each.TrustScore),
			Title: signed(each.TrustScore) + " on " + stamp(each.CreatedAt), Tone: tone(each.TrustScore),
			Link: root + "/evaluations/" + each.ID,
		}
		before := next
		if len(drawn.Points) > 0 {
			before = drawn.Points[len(drawn.Points)-1]
		}
		next.FromX, next.FromY = before.X, before.Y
		drawn.Points = append(drawn.Points, next)
	}
	const layout = "2 Jan 2006, 15:04"
	drawn.Ticks = []tick{{0, first.Format(layout), "start"}, {1, last.Format(layout), "end"}}
	return drawn
}
