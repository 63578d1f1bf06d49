package upgrade

import (
	"context"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/assay-engine/assay/admin/leaderboards"
	"github.com/assay-engine/assay/admin/webhooks"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/filter"
	"github.com/assay-engine/assay/internal/store"
	"github.com/assay-engine/assay/queue"
)

// copyLeaderboards leaves their rows behind. They fill again, by the rule of the current evaluation.
func (u *upgrade) copyLeaderboards(ctx context.Context, tx *db.Tx) error {
	return each(ctx, u.old, "leaderboard",
		func(_ string, board *leaderboards.Definition) error { return leaderboards.Import(tx, *board) })
}

type oldReceiver struct {
	URL    string           `json:"url"`
	Secret string           `json:"secret"`
	Start  store.FeedCursor `json:"start"` // the end of the feed when the webhook was created
}

func (u *upgrade) copyWebhooks(ctx context.Context, tx *db.Tx) error {
	return each(ctx, u.old, "webhook", func(_ string, hook *webhooks.Definition) error {
		receiver, err := get[oldReceiver](ctx, u.old, "receiver", hook.ID)
		if err != nil {
			return err
		}
		checkpoint, err := u.old.webhookProgress(ctx, hook.ID, receiver.Start)
		if err != nil {
			return err
		}
		if _, err := queue.AddJob(tx, webhooks.JobKind, hook.ID, checkpoint); err != nil {
			return err
		}
		if err := tx.Insert("webhooks", hook); err != nil {
			return err
		}
		row := webhooks.Receiver{Webhook: hook.ID, URL: receiver.URL, Secret: receiver.Secret}
		if err := tx.Insert("webhook_receivers", row); err != nil {
			return err
		}
		if err := u.copyDeliveries(ctx, tx, hook.ID); err != nil {
			return err
		}
		return u.copyAttempts(ctx, tx, hook.ID)
	})
}

func (o old) webhookProgress(ctx context.Context, hook string, start store.FeedCursor) (webhooks.Checkpoint, error) {
	fields, err := o.redis.HGetAll(ctx, followerKey(hook, "progress")).Result()
	checkpoint := webhooks.Checkpoint{Feed: start, Failures: filter.Failures{LastFailedOn: idOf(fields["last_error"])}}
	checkpoint.Failures.Errors, _ = strconv.Atoi(fields["errors"])
	if cursor, begun := fields["cursor"]; begun {
		err = checkpoint.Feed.UnmarshalText([]byte(cursor))
	}
	return checkpoint, err
}

// copyDeliveries takes the pending ones first, because a backup may hold one as both pending and abandoned.
func (u *upgrade) copyDeliveries(ctx context.Context, tx *db.Tx, hook string) error {
	failures, err := u.old.redis.HGetAll(ctx, followerKey(hook, "failures")).Result()
	if err != nil {
		return err
	}
	for _, set := range []string{"pending", "abandoned"} {
		members, err := u.old.redis.ZRangeWithScores(ctx, followerKey(hook, set), 0, -1).Result()
		if err != nil {
			return err
		}
		rows := make([][]any, len(members))
		for i, member := range members {
			raw, _ := member.Member.(string)
			var failed struct {
				Failures int
				Since    time.Time
			}
			if text, ok := failures[raw]; ok {
				if err := json.Unmarshal([]byte(text), &failed); err != nil {
					return err
				}
			}
			var due *int64 // none once it is abandoned
			if set == "pending" {
				due = new(time.UnixMilli(int64(member.Score)).UnixMicro())
			}
			rows[i] = []any{hook, idOf(raw), due, failed.Failures, failed.Since, 0}
		}
		const insert = "INSERT INTO webhook_deliveries (webhook, evaluation, due, failures, failing_since, redeliveries)"
		if _, err := tx.InsertRows(insert, rows, "ON CONFLICT DO NOTHING"); err != nil {
			return err
		}
	}
	return nil
}

func (u *upgrade) copyAttempts(ctx context.Context, tx *db.Tx, hook string) error {
	entries, err := u.old.redis.ZRange(ctx, followerKey(hook, "attempts"), 0, -1).Result()
	if err != nil || len(entries) == 0 {
		return err
	}
	attempts := make([]webhooks.Attempt, len(entries))
	for i, entry := range entries {
		_, text, _ := strings.Cut(entry, " ")
		if err := json.Unmarshal([]byte(text), &attempts[i]); err != nil {
			return err
		}
	}
	return webhooks.LogAttempts(ctx, tx, hook, attempts)
}
