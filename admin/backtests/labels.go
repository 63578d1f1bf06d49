package backtests

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/assay-engine/assay/admin/labels"
	"github.com/assay-engine/assay/engine"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/record"
	"github.com/assay-engine/assay/queue"
)

// Labels sets the decisions before and after a change against how companies turned out. Each company counts once.
type Labels struct {
	Before  labels.Counts `json:"before"`
	After   labels.Counts `json:"after"`
	Unknown int           `json:"unknown" doc:"Left out of both: the record is not enough to decide them."`
}

// add leaves a company out of a side on which no policy decides it.
func (l *Labels) add(outcome labels.Outcome, decision engine.Transition) {
	if decision.After == engine.Unknown {
		l.Unknown++
		return
	}
	if decision.Before != engine.Undecided {
		l.Before.Add(outcome, decision.Before != engine.Outcome(score.Approve), 1)
	}
	if decision.After != engine.Undecided {
		l.After.Add(outcome, decision.After != engine.Outcome(score.Approve), 1)
	}
}

// Any reports whether some labelled company was counted.
func (l Labels) Any() bool { return l != Labels{} }

// String is as in "catches 12 more, wrongly flags 3 more".
func (l Labels) String() string {
	shift := func(by int) string {
		switch {
		case by > 0:
			return count(by) + " more"
		case by < 0:
			return count(-by) + " fewer"
		}
		return "as many"
	}
	text := fmt.Sprintf("catches %s, wrongly flags %s",
		shift(l.After.Caught-l.Before.Caught), shift(l.After.FalseAlarms-l.Before.FalseAlarms))
	if l.Unknown > 0 {
		text += fmt.Sprintf(", not counting %s with a label that it cannot decide", count(l.Unknown))
	}
	return text
}

// countLabels follows the scan, and takes the next few labelled companies. It goes by company and not by time,
// so that none counts twice, even one that is labelled anew meanwhile.
func (b *Backtests) countLabels(
	ctx context.Context, state *Checkpoint, backtest *Backtest, examiner *examiner,
) (finished bool, err error) {
	some, more, err := labels.Scan(ctx, b.queue.DB, state.Labelled)
	if err != nil || len(some) == 0 {
		return true, err
	}
	state.Labelled = some[len(some)-1].Company
	outside := func(each labels.Labelled) bool {
		return each.Evaluation.Compare(record.IDAt(backtest.From)) <= 0 || each.Evaluation.Compare(state.Span.Before) >= 0
	}
	some = slices.DeleteFunc(some, outside)
	decisions, err := b.decideAll(ctx, examiner, some)
	if err != nil {
		return false, err
	}
	for _, each := range oneEach(some, decisions, backtest) {
		backtest.Labels.add(each.Label, decisions[each.Evaluation])
	}
	return !more, nil
}

// decideAll leaves out the evaluations that the backtest does not examine.
func (b *Backtests) decideAll(
	ctx context.Context, examiner *examiner, some []labels.Labelled,
) (map[record.ID]engine.Transition, error) {
	ids, decisions := make([]record.ID, len(some)), map[record.ID]engine.Transition{}
	for i, each := range some {
		ids[i] = each.Evaluation
	}
	slices.SortFunc(ids, record.ID.Compare) // so that neighbours share their release
	for ids := range slices.Chunk(ids, 256) {
		records, err := b.queue.History.Records(ctx, ids)
		if err != nil {
			return nil, err
		}
		batches, err := queue.Examine(ctx, b.queue, records, examiner.decide)
		if err != nil {
			return nil, err
		}
		for _, batch := range batches {
			maps.Copy(decisions, batch.decisions)
		}
	}
	return decisions, nil
}

// oneEach keeps each company's last examined evaluation. It prefers those under a policy that the change has
// a version of, and then those whose decision changes.
func oneEach(
	some []labels.Labelled, decisions map[record.ID]engine.Transition, backtest *Backtest,
) (kept []labels.Labelled) {
	concern := func(each labels.Labelled) int {
		switch decision := decisions[each.Evaluation]; {
		case backtest.Change.Versions[each.Policy] > 0:
			return 2
		case decision.Before != decision.After:
			return 1
		}
		return 0
	}
	for _, each := range some {
		_, examined := decisions[each.Evaluation]
		switch last := len(kept) - 1; {
		case !examined:
		case last < 0 || kept[last].Company != each.Company:
			kept = append(kept, each)
		case concern(each) > concern(kept[last]):
			kept[last] = each
		}
	}
	return kept
}

// decided is what came of one batch of labelled evaluations.
type decided struct {
	decisions map[record.ID]engine.Transition
	releases  changedReleases
}

func (e *examiner) decide(ctx context.Context, rec record.Record, found *decided) error {
	evaluation, company := e.admit(rec, new(Skipped)) // the scan has counted it
	if evaluation == nil {
		return nil
	}
	comparison, err := e.compare(ctx, &found.releases, evaluation, company)
	if found.decisions == nil {
		found.decisions = map[record.ID]engine.Transition{}
	}
	found.decisions[rec.ID] = comparison.Decision
	return err
}
