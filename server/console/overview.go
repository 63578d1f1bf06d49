package console

import (
	"fmt"
	"slices"

	"github.com/assay-engine/assay/admin/lists"
	"github.com/assay-engine/assay/admin/review"
	"github.com/assay-engine/assay/admin/status"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/store"
)

type overviewPage struct {
	*status.Status
	Hours    int
	Recent   store.Throughput
	Awaiting []review.Request
	Retiring []review.Request
	Sources  []sourceState
	Lists    []*lists.ListState

	Throughput, Backlogs, Faults chart
}

const chartBars = 60

func (c *console) overviewPage(r *request) error {
	if !r.who.Has(scriptReaders...) {
		if r.who.Has(analysts...) {
			return r.redirect("/cases")
		}
		return r.redirect("/evaluations")
	}
	page := overviewPage{Hours: min(max(whole(r.query("hours")), 1), store.MinutesKept/60)}
	status, err := c.admin.Statistics.Status(r.ctx)
	if err != nil {
		return err
	}
	minutes, err := c.admin.Statistics.Minutes(r.ctx, page.Hours*60)
	if err != nil {
		return err
	}
	awaiting, err := c.admin.Reviews.Awaiting(r.ctx, db.Paging{})
	if err != nil {
		return err
	}
	sources, err := c.admin.Sources.List(r.ctx, everything)
	if err != nil {
		return err
	}
	page.Status, page.Awaiting, page.Sources = status, awaiting.Items, withHealth(sources.Items, status)
	watched, err := lists.States(r.ctx, c.queue.DB)
	if err != nil {
		return err
	}
	page.Lists = watched
	retiring, err := c.admin.Reviews.AwaitingRetirement(r.ctx, db.Paging{})
	if err != nil {
		return err
	}
	page.Retiring = retiring.Items
	page.draw(minutes)
	return r.page("overview", "Overview", page)
}

func (p *overviewPage) draw(minutes []store.Minute) {
	var finished, backlogs, faults []stack
	for some := range slices.Chunk(minutes, len(minutes)/chartBars) {
		bar := merged(some)
		at := bar.At.Format("15:04")
		finished = append(finished, stack{at, count(bar.Finished) + " finished", []int64{bar.Finished}})
		backlogs = append(backlogs, stack{at, count(bar.Backlog) + " unfinished at most", []int64{bar.Backlog}})
		faults = append(faults, stack{at, fmt.Sprintf("%s, %s timed out", plural(bar.RunsFailed, "failed run"),
			count(bar.TimedOut)), []int64{bar.RunsFailed, bar.TimedOut}})
	}
	p.Recent = merged(minutes).Throughput
	p.Throughput = barChart("Evaluations finished", []string{"info"}, finished)
	p.Backlogs = barChart("Backlog", []string{"hue-2"}, backlogs)
	p.Faults = barChart("Failed runs and evaluations that timed out", []string{"warn", "bad"}, faults)
}

func merged(minutes []store.Minute) store.Minute {
	all := store.Minute{At: minutes[0].At}
	for _, minute := range minutes {
		all.Finished += minute.Finished
		all.TimedOut += minute.TimedOut
		all.RunsFailed += minute.RunsFailed
		all.Backlog = max(all.Backlog, minute.Backlog)
	}
	return all
}
