package admin

import (
	"cmp"
	"context"

	"golang.org/x/sync/errgroup"

	"github.com/assay-engine/assay/internal/filter"
	"github.com/assay-engine/assay/internal/record"
	"github.com/assay-engine/assay/internal/store"
	"github.com/assay-engine/assay/internal/webhook"
)

// follow is a webhook's job. One half turns the feed into pending deliveries, and the other sends them.
func (w Webhooks) follow(ctx context.Context, name string, id store.Follower) error {
	hook, err := w.store.Webhooks().Find(ctx, name)
	if err != nil || hook == nil || hook.ID != id {
		return cmp.Or(err, errDeleted)
	}
	where, err := filter.Compile(hook.Where, "")
	if err != nil {
		return err
	}
	courier := webhook.NewCourier(w.store, id)
	halves, ctx := errgroup.WithContext(ctx)
	halves.Go(func() error { return courier.Run(ctx) })
	halves.Go(func() error {
		return w.queue.KeepUp(ctx, func() (bool, error) { return w.collect(ctx, hook, where, courier) })
	})
	return halves.Wait()
}

// collect makes the next stretch of the feed pending.
func (w Webhooks) collect(ctx context.Context, hook *store.Webhook, where *filter.Filter, courier *webhook.Courier) (caughtUp bool, err error) {
	receiver, err := w.store.Receivers().Find(ctx, string(hook.ID))
	if err != nil || receiver == nil {
		return false, cmp.Or(err, errDeleted)
	}
	progress, err := w.store.Progress(ctx, hook.ID)
	if err != nil {
		return false, err
	}
	stretch, err := w.store.NextStretch(ctx, cmp.Or(progress.Cursor, receiver.Start))
	if err != nil || len(stretch.IDs) == 0 {
		return true, err
	}
	progress.Cursor = stretch.Next
	matching := stretch.IDs
	if hook.Where != "" {
		if matching, err = w.matching(ctx, stretch.IDs, where, &progress); err != nil {
			return false, err
		}
	}
	stored, err := w.store.AddDeliveries(ctx, hook.ID, progress, matching)
	if len(matching) > 0 {
		courier.Wake()
	}
	return stored && stretch.CaughtUp, err
}

func (w Webhooks) matching(ctx context.Context, ids []record.ID, where *filter.Filter, progress *store.Progress) (matching []record.ID, err error) {
	err = w.sift(ctx, ids, where, progress, func(id record.ID, verdict filter.Verdict) bool {
		if verdict.Matches {
			matching = append(matching, id)
		}
		return true
	})
	return matching, err
}
