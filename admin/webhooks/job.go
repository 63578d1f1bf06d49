package webhooks

import (
	"context"

	"golang.org/x/sync/errgroup"

	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/filter"
	"github.com/assay-engine/assay/internal/pause"
	"github.com/assay-engine/assay/internal/record"
	"github.com/assay-engine/assay/internal/store"
	"github.com/assay-engine/assay/queue"
)

// JobKind names a webhook's job, whose subject is the webhook's ID. It lasts until the webhook is deleted.
const JobKind = "webhook"

// Checkpoint is the job's state.
type Checkpoint struct {
	Feed      store.FeedCursor `json:"feed"`
	Decisions int64            `json:"decisions"` // the last one read
	Failures  filter.Failures  `json:"failures"`
}

type job = queue.Job[Checkpoint]

// run is one long step, since a courier keeps its connections and what it has learnt of the receiver.
func (w *Webhooks) run(ctx context.Context, job *job) error {
	hook, err := db.Find[Definition](ctx, w.queue.DB, "SELECT * FROM webhooks WHERE id = $1", job.Subject)
	if err != nil {
		return err
	}
	if hook == nil {
		return job.Finish(ctx, nil)
	}
	var where *filter.Filter // nil for none, and then no record need be decoded
	if hook.Where != "" {
		if where, err = filter.Compile(hook.Where, ""); err != nil {
			return err
		}
	}
	courier := newCourier(w.queue, hook.ID)
	halves, ctx := errgroup.WithContext(ctx)
	halves.Go(func() error { return courier.run(ctx) })
	halves.Go(func() error {
		for {
			if err := w.collect(ctx, job, hook, where, courier); err != nil {
				return err
			}
		}
	})
	return halves.Wait()
}

// collect makes the next page of the feed pending, and any new decisions.
func (w *Webhooks) collect(
	ctx context.Context, job *job, hook *Definition, where *filter.Filter, courier *courier,
) (err error) {
	before := job.State
	var matching []record.ID
	if hook.wants(EvaluationFinished) {
		matching, err = w.nextEvaluations(ctx, &job.State, where)
	} else {
		err = pause.For(ctx, idlePoll)
	}
	if err != nil {
		return err
	}
	if hook.wants(DecisionChanged) {
		decisions, err := w.nextDecisions(ctx, &job.State, where)
		if err != nil {
			return err
		}
		matching = append(matching, decisions...)
	}
	if job.State.Feed == before.Feed && job.State.Decisions == before.Decisions {
		return job.Check(ctx)
	}
	return job.Save(ctx, func(tx *db.Tx) error {
		if len(matching) == 0 {
			return nil
		}
		tx.AfterCommit(courier.wake)
		return AddDeliveries(tx, job.Subject, matching)
	})
}

func (w *Webhooks) nextEvaluations(ctx context.Context, state *Checkpoint, where *filter.Filter) ([]record.ID, error) {
	page, err := w.queue.Follow(ctx, state.Feed)
	if err != nil {
		return nil, err
	}
	var matching []record.ID
	for _, rec := range page.Records {
		if where == nil || w.matches(where, rec, &state.Failures) {
			matching = append(matching, rec.ID)
		}
	}
	state.Feed = page.Next
	return matching, nil
}

// matches counts a damaged record among the failures: it must neither stop the webhook nor pass unnoticed.
func (w *Webhooks) matches(where *filter.Filter, rec record.Record, failures *filter.Failures) bool {
	verdict, err := where.Apply(rec)
	if err != nil {
		w.queue.Log.Error("a webhook skips an evaluation that cannot be read", "evaluation", rec.ID)
		failures.Errors++
		return false
	}
	failures.Note(rec.ID, verdict)
	return verdict.Matches
}
