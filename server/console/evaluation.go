package console

import (
	"cmp"
	"crypto/rand"
	"math"
	"slices"

	"github.com/assay-engine/assay/engine/score"
)

type evaluationPage struct {
	evaluation
	Scored       []scoredRun
	Descriptions map[string]string
	SpanMS       float64 // of the timeline
	Once         string
}

// scoredRun is a run with its place in the score and on the timeline.
type scoredRun struct {
	*score.Run
	StartMS float64
}

// verdictOrder puts first what a reader most needs to know.
var verdictOrder = []string{"negative", "failed", "timed_out", "inconclusive", "processing", "waiting", "positive"}

func (c *console) evaluationPage(r *request) error {
	shown, err := c.evaluation(r, r.param("id"))
	if err != nil {
		return err
	}
	release, err := c.queue.Catalog.BareRelease(r.ctx, shown.Release)
	if err != nil {
		return err
	}
	page := evaluationPage{evaluation: shown, Descriptions: map[string]string{}, Once: rand.Text()}
	for _, algorithm := range release.Algorithms {
		page.Descriptions[algorithm.Name] = algorithm.Description
	}
	for i := range shown.Runs {
		placed := scoreRun(shown.Evaluation, &shown.Runs[i])
		page.Scored, page.SpanMS = append(page.Scored, placed), max(page.SpanMS, placed.StartMS+placed.DurationMS)
	}
	slices.SortStableFunc(page.Scored, func(a, b scoredRun) int {
		return cmp.Or(slices.Index(verdictOrder, a.Verdict())-slices.Index(verdictOrder, b.Verdict()),
			cmp.Compare(math.Abs(b.Trust()), math.Abs(a.Trust())), cmp.Compare(b.Weight, a.Weight))
	})
	return r.page("evaluation", shown.Title(), page)
}

func scoreRun(evaluation *score.Evaluation, run *score.Run) scoredRun {
	placed := scoredRun{Run: run}
	if run.StartedAt != nil && evaluation.StartedAt != nil {
		placed.StartMS = score.Milliseconds(run.StartedAt.Sub(*evaluation.StartedAt))
	}
	return placed
}

// Effect is what the run adds to the score, rounded as the score is.
func (s scoredRun) Effect() float64 {
	alone := score.Evaluation{Runs: []score.Run{*s.Run}}
	alone.Tally()
	return alone.TrustScore
}

// Timeline gives the runs in the order in which they began.
func (p evaluationPage) Timeline() []scoredRun {
	return slices.SortedStableFunc(slices.Values(p.Scored),
		func(a, b scoredRun) int { return cmp.Compare(a.StartMS, b.StartMS) })
}

func (c *console) evaluationJSON(r *request) error {
	record, err := c.history.Record(r.ctx, r.param("id"))
	if err != nil {
		return err
	}
	text, err := record.JSON()
	if err != nil {
		return err
	}
	return r.http.Type("json").Send(text)
}

func (c *console) retry(r *request) error {
	return r.showReceipt(c.queue.Retry(r.ctx, r.param("id"), r.who.Actor(),
		idempotency(r, []byte(r.param("id"))), resultPatience))
}
