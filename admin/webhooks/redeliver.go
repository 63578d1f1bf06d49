package webhooks

import (
	"context"

	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/fault"
	"github.com/assay-engine/assay/internal/record"
)

// Redelivery counts the deliveries that are pending again.
type Redelivery struct {
	Queued int `json:"queued"`
}

// Redeliver sends a finished evaluation or a decision, whether or not it matches or was sent before.
// Given none, it sends every abandoned delivery.
func (w *Webhooks) Redeliver(ctx context.Context, who auth.Identity, name, evaluation string) (Redelivery, error) {
	if err := who.Require(auth.Admin); err != nil {
		return Redelivery{}, err
	}
	if evaluation == "" {
		return w.redeliverAbandoned(ctx, who, name)
	}
	event, err := w.happened(ctx, evaluation)
	if err != nil {
		return Redelivery{}, err
	}
	return Redelivery{1}, w.change(ctx, who, name, func(tx *db.Tx, id string) error {
		tx.Audit("webhook.redeliver", name, map[string]string{"evaluation": event.String()})
		const onConflict = " ON CONFLICT (webhook, evaluation) DO UPDATE SET " + afresh
		return tx.Exec(insertDelivery+" VALUES ($1, $2, 0, 0, 1)"+onConflict, id, event)
	})
}

// happened checks the id of an event.
func (w *Webhooks) happened(ctx context.Context, text string) (record.ID, error) {
	id, err := record.ParseID(text)
	if err != nil {
		return id, err
	}
	events, err := eventsOf(ctx, w.queue.History, []record.ID{id})
	switch event, found := events[id]; {
	case err != nil:
		return id, err
	case !found:
		return id, record.NotFound(text)
	case event.evaluation != nil && !event.evaluation.Status().Finished():
		return id, fault.Conflict.Errorf("the evaluation has not finished yet")
	}
	// Like any other delivery, it must not be of a result that a failover could still take back.
	return id, w.queue.History.CatchUp(ctx)
}

// afresh makes a delivery pending as if it had never been tried.
const afresh = "due = 0, failures = 0, failing_since = NULL, redeliveries = webhook_deliveries.redeliveries + 1"

func (w *Webhooks) redeliverAbandoned(ctx context.Context, who auth.Identity, name string) (r Redelivery, err error) {
	err = w.change(ctx, who, name, func(tx *db.Tx, id string) (err error) {
		tx.Audit("webhook.redeliver", name, map[string]string{"evaluation": "abandoned"})
		r.Queued, err = tx.Count("UPDATE webhook_deliveries SET "+afresh+" WHERE webhook = $1 AND due IS NULL", id)
		return err
	})
	return r, err
}
