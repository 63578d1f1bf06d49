package queue

import (
	"sync"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/store"
)

// tally is what this process has finished since its last report. Runs are counted with their evaluation,
// whose finish the store lets happen once.
type tally struct {
	mu       sync.Mutex
	totals   store.Totals
	versions map[score.AlgorithmVersion]*store.VersionStatistics
}

// observe is told of each new evaluation once it is stored.
func (q *Queue) observe(evaluation *score.Evaluation) {
	q.Store.Occupy()
	q.tally.add(evaluation)
}

// add passes over an evaluation that has yet to finish.
func (t *tally) add(evaluation *score.Evaluation) {
	if !evaluation.Status.Finished() {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.totals.Finished++
	if evaluation.Status == score.TimedOut {
		t.totals.TimedOut++
	}
	t.totals.Latency.Add(score.Milliseconds(evaluation.FinishedAt.Sub(evaluation.CreatedAt)))
	for i := range evaluation.Runs {
		run := &evaluation.Runs[i]
		if kept := evaluation.RetryOf != "" && run.Result.Concluded() && run.StartedAt.Before(evaluation.CreatedAt); !kept {
			t.addRun(run)
		}
	}
}

func (t *tally) addRun(run *score.Run) {
	version := t.version(run.AlgorithmVersion)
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
		t.totals.RunsFailed++
		version.Failed++
		if !run.Error.Repeatable() {
			version.Backstops++
		} else if run.Error.Limit != "" {
			version.OverBudget++
		}
	}
	version.Latency.Add(run.DurationMS)
}

func (t *tally) version(id score.AlgorithmVersion) *store.VersionStatistics {
	if version := t.versions[id]; version != nil {
		return version
	}
	if t.versions == nil {
		t.versions = map[score.AlgorithmVersion]*store.VersionStatistics{}
	}
	t.versions[id] = new(store.VersionStatistics)
	return t.versions[id]
}

// take starts the count afresh.
func (t *tally) take() *store.Report {
	t.mu.Lock()
	defer t.mu.Unlock()
	report := &store.Report{Totals: t.totals, Versions: t.versions}
	t.totals, t.versions = store.Totals{}, nil
	return report
}
