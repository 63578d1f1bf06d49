package webhooks

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/filter"
	"github.com/assay-engine/assay/internal/history"
	"github.com/assay-engine/assay/internal/record"
)

// EventType is a kind of event that a webhook can ask for.
type EventType string

// A webhook that names none gets only the first.
const (
	EvaluationFinished EventType = "evaluation.finished"
	DecisionChanged    EventType = "decision.changed"
)

// EventTypes is every type of event.
var EventTypes = []EventType{EvaluationFinished, DecisionChanged}

func checkEvents(events []EventType) error {
	unknown := func(event EventType) bool { return !slices.Contains(EventTypes, event) }
	if events != nil && len(events) == 0 || slices.ContainsFunc(events, unknown) {
		return score.Invalid("events", "must have %s, %s or both", EvaluationFinished, DecisionChanged)
	}
	return nil
}

func orDefault(events []EventType) []EventType {
	if len(events) == 0 {
		return []EventType{EvaluationFinished}
	}
	return slices.Compact(slices.Sorted(slices.Values(events)))
}

func (d *Definition) wants(event EventType) bool { return slices.Contains(orDefault(d.Events), event) }

// event is what one delivery sends. Its id is an evaluation's or a decision's, each of which happens once.
type event struct {
	id         record.ID
	evaluation *record.Record
	decision   *history.DecisionEvent
}

// eventsOf reads events as they are stored now, so what has been erased is not sent.
func eventsOf(ctx context.Context, h *history.History, ids []record.ID) (map[record.ID]event, error) {
	records, err := h.Records(ctx, ids)
	if err != nil {
		return nil, err
	}
	events := map[record.ID]event{}
	for i := range records {
		events[records[i].ID] = event{id: records[i].ID, evaluation: &records[i]}
	}
	if len(records) == len(ids) {
		return events, nil
	}
	decisions, err := h.DecisionsByID(ctx, ids)
	for i := range decisions {
		events[decisions[i].ID] = event{id: decisions[i].ID, decision: &decisions[i]}
	}
	return events, err
}

func (e event) body() ([]byte, error) {
	if e.decision == nil {
		return eventOf(e.evaluation)
	}
	text, err := json.Marshal(e.decision)
	const event = `{"type":%q,"timestamp":%q,"data":%s}`
	return fmt.Appendf(nil, event, DecisionChanged, e.decision.At.Format(time.RFC3339Nano), text), err
}

// nextDecisions gives those that match, and moves the checkpoint past them.
// The filter sees each one's evaluation, with the decision in force in place of the policy's.
func (w *Webhooks) nextDecisions(ctx context.Context, state *Checkpoint, where *filter.Filter) ([]record.ID, error) {
	decisions, err := w.queue.History.Decisions(ctx, state.Decisions, db.MaxPageSize)
	if err != nil {
		return nil, err
	}
	var matching []record.ID
	for _, decision := range decisions {
		if state.Decisions = decision.Seq; where == nil {
			matching = append(matching, decision.ID)
			continue
		}
		rec, err := w.queue.History.Record(ctx, decision.Evaluation.String())
		if err != nil {
			return nil, err
		}
		if whole, damage := rec.Whole(); damage == nil {
			whole.Decision = decision.Decision.Decision
			rec = rec.Revise(whole.Evaluation, whole.Subject)
		}
		if w.matches(where, rec, &state.Failures) {
			matching = append(matching, decision.ID)
		}
	}
	return matching, nil
}
