package queue

import (
	"sync"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/store"
)

// counts is what this process has finished since its last report. Runs are counted with their evaluation,
// whose finish the store lets happen once.
type counts struct {
	mu       sync.Mutex
	totals   store.Totals
	versions map[score.AlgorithmVersion]*store.VersionStatistics
}

// observe is told of each new evaluation once it is stored.
func (q *Queue) observe(evaluation *score.Evaluation) {
	q.Store.Occupy()
	q.counts.add(evaluation)
}

// add passes over an evaluation that has yet to finish.
func (c *counts) add(evaluation *score.Evaluation) {
	if !evaluation.Status.Finished() {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.totals.Finished++
	if evaluation.Status == score.TimedOut {
		c.totals.TimedOut++
	}
	c.totals.Latency.Add(score.Milliseconds(evaluation.FinishedAt.Sub(evaluation.CreatedAt)))
	for i := range evaluation.Runs {
		run := &evaluation.Runs[i]
		if kept := evaluation.RetryOf != "" && run.Result.Concluded() && run.StartedAt.Before(evaluation.CreatedAt); !kept {
			c.addRun(run)
		}
	}
	if evaluation.Decision != "" {
		c.addRuling(&evaluation.Ruling)
	}
}

func (c *counts) addRuling(ruling *score.Ruling) {
	version := c.version(score.AlgorithmVersion{Name: ruling.Policy, Version: ruling.PolicyVersion})
	switch ruling.Decision {
	case score.Approve:
		version.Approve++
	case score.Review:
		version.Review++
	case score.Decline:
		version.Decline++
	}
	if ruling.PolicyError != nil {
		version.Failed++
	}
}

func (c *counts) addRun(run *score.Run) {
	version := c.version(run.AlgorithmVersion)
	switch {
	case run.Status == score.TimedOut:
		version.TimedOut++
		return
	case run.Result == score.Positive:
		version.Positive++
	case run.Result == score.Negative:
		version.Negative++
	case run.Result == score.Inconclusive:
		version.Inconclusive++
	case run.Error != nil:
		c.totals.RunsFailed++
		version.Failed++
		if !run.Error.Repeatable() {
			version.Backstops++
		} else if run.Error.Limit != "" {
			version.OverBudget++
		}
	}
	version.Latency.Add(run.DurationMS)
}

func (c *counts) version(id score.AlgorithmVersion) *store.VersionStatistics {
	if version := c.versions[id]; version != nil {
		return version
	}
	if c.versions == nil {
		c.versions = map[score.AlgorithmVersion]*store.VersionStatistics{}
	}
	c.versions[id] = new(store.VersionStatistics)
	return c.versions[id]
}

// take starts the count afresh.
func (c *counts) take() *store.Report {
	c.mu.Lock()
	defer c.mu.Unlock()
	report := &store.Report{Totals: c.totals, Versions: c.versions}
	c.totals, c.versions = store.Totals{}, nil
	return report
}
