package store

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/redis/go-redis/v9"

	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/record"
)

// Webhook is what may be shown of a webhook.
type Webhook struct {
	Name      string    `json:"name"`
	URL       string    `json:"url"` // without its user, password and query
	Where     string    `json:"where,omitempty"`
	ID        Follower  `json:"id"`
	CreatedAt time.Time `json:"created_at"`
	CreatedBy string    `json:"created_by"`
}

// Receiver is the rest of a webhook, kept apart so that no reply can hold a credential by accident.
type Receiver struct {
	URL    string     `json:"url"`
	Secret string     `json:"secret"`
	Start  FeedCursor `json:"start"` // the end of the feed when the webhook was created
}

// Webhooks is keyed by name.
func (s *Store) Webhooks() Table[Webhook] { return Table[Webhook]{s, "webhook"} }

// Receivers is keyed by the webhook's ID.
func (s *Store) Receivers() Table[Receiver] { return Table[Receiver]{s, "receiver"} }

var (
	addDeliveriesScript  = script("follower", "add_deliveries")
	recordAttemptsScript = script("follower", "record_attempts")
	redeliverScript      = script("follower", "redeliver")
)

// AddDeliveries makes evaluations pending and stores the webhook's progress, in the manner of [Store.Rank].
func (s *Store) AddDeliveries(ctx context.Context, webhook Follower, progress Progress, ids []record.ID) (bool, error) {
	in := advancing(webhook, progress)
	in.key(webhook.pendingKey())
	in.ids(ids)
	return addDeliveriesScript.Run(ctx, s.redis, in.keys, in.args...).Bool()
}

// Delivery is an evaluation that a receiver has yet to accept.
type Delivery struct {
	Evaluation record.ID `json:"-"`
	Failures   int
	Since      time.Time // the first failure
}

// Wanted chooses pending deliveries.
type Wanted struct {
	Untried     int
	NewestFirst bool // of the untried
	Retries     int
	DueBy       time.Time // of the retries
}

// Deliveries gives pending deliveries, retries first.
func (s *Store) Deliveries(ctx context.Context, webhook Follower, wanted Wanted) ([]Delivery, error) {
	pipe := s.redis.Pipeline()
	due := &redis.ZRangeBy{Min: "(0", Max: strconv.FormatInt(wanted.DueBy.UnixMilli(), 10), Count: int64(wanted.Retries)}
	retries := pipe.ZRangeByScore(ctx, webhook.pendingKey(), due)
	read := pipe.ZRangeByScore
	if wanted.NewestFirst {
		read = pipe.ZRevRangeByScore
	}
	untried := read(ctx, webhook.pendingKey(), &redis.ZRangeBy{Min: "0", Max: "0", Count: int64(wanted.Untried)})
	if _, err := pipe.Exec(ctx); err != nil {
		return nil, err
	}
	var deliveries []Delivery
	for _, id := range slices.Concat(retries.Val(), untried.Val()) {
		deliveries = append(deliveries, Delivery{Evaluation: idOf(id)})
	}
	if len(retries.Val()) == 0 {
		return deliveries, nil
	}
	failures, err := s.redis.HMGet(ctx, webhook.failuresKey(), retries.Val()...).Result()
	for i, failed := range failures {
		if text, ok := failed.(string); ok && err == nil {
			err = json.Unmarshal([]byte(text), &deliveries[i])
		}
	}
	return deliveries, err
}

// Attempt is an entry of a webhook's log.
type Attempt struct {
	Evaluation record.ID      `json:"evaluation_id"`
	Number     int            `json:"attempt"`
	At         time.Time      `json:"at"`
	DurationMS float64        `json:"duration_ms"`
	Outcome    AttemptOutcome `json:"outcome"`
	Status     int            `json:"status,omitzero"` // the receiver's
	Error      string         `json:"error,omitempty"` // why there is no status
	RetryAt    time.Time      `json:"retry_at,omitzero"`

	Since time.Time `json:"-"` // the delivery's first failure
}

// AttemptOutcome is what became of a delivery after an attempt.
type AttemptOutcome string

// An abandoned delivery waits for an admin to ask for it again.
const (
	Delivered AttemptOutcome = "delivered"
	Retrying  AttemptOutcome = "retrying"
	Abandoned AttemptOutcome = "abandoned"
)

// AttemptsKept is the length of a webhook's log.
const AttemptsKept = 1000

// RecordAttempts logs attempts, and ends or postpones their deliveries. Losing this write only repeats them.
func (s *Store) RecordAttempts(ctx context.Context, webhook Follower, attempts []Attempt) error {
	in := deliveryKeys(webhook)
	in.key(webhook.attemptsKey())
	in.arg(AttemptsKept, len(attempts))
	for _, attempt := range attempts {
		entry := fmt.Sprintf("%020d-%s %s", attempt.At.UnixMicro(), attempt.Evaluation, must(json.Marshal(attempt)))
		failed := must(json.Marshal(Delivery{Failures: attempt.Number, Since: attempt.Since}))
		in.arg(raw(attempt.Evaluation), entry, string(attempt.Outcome), attempt.RetryAt.UnixMilli(), failed)
	}
	return recordAttemptsScript.Run(ctx, s.redis, in.keys, in.args...).Err()
}

func deliveryKeys(webhook Follower) invocation {
	return invocation{keys: []string{webhook.progressKey(), webhook.pendingKey(), webhook.failuresKey(), webhook.abandonedKey()}}
}

// Attempts reads a webhook's log, newest first.
func (s *Store) Attempts(ctx context.Context, webhook Follower, paging db.Paging) (db.Page[Attempt], error) {
	span := startingWith("", paging.Size()+1)
	if paging.Cursor != "" {
		span.Max = "(" + paging.Cursor
	}
	entries, err := s.redis.ZRevRangeByLex(ctx, webhook.attemptsKey(), span).Result()
	if err != nil {
		return db.Page[Attempt]{}, err
	}
	page := db.Page[string]{Items: entries}
	if len(entries) > paging.Size() {
		last, _, _ := strings.Cut(entries[paging.Size()-1], " ")
		page = db.Page[string]{Items: entries[:paging.Size()], Next: &last}
	}
	return db.MapPage(page, func(entry *string) (attempt Attempt, err error) {
		_, text, _ := strings.Cut(*entry, " ")
		err = json.Unmarshal([]byte(text), &attempt)
		return attempt, err
	})
}

// Redeliver makes evaluations pending, whatever became of them before.
func (s *Store) Redeliver(ctx context.Context, webhook Follower, ids []record.ID) error {
	in := deliveryKeys(webhook)
	in.ids(ids)
	return s.commit(ctx, redeliverScript, in).Err()
}

// RedeliverAbandoned makes every abandoned delivery pending, and counts them.
func (s *Store) RedeliverAbandoned(ctx context.Context, webhook Follower) (count int, err error) {
	for {
		entries, err := s.redis.ZRange(ctx, webhook.abandonedKey(), 0, db.MaxPageSize-1).Result()
		if err != nil || len(entries) == 0 {
			return count, err
		}
		if err := s.Redeliver(ctx, webhook, idsOf(entries)); err != nil {
			return count, err
		}
		count += len(entries)
	}
}

// Undelivered counts what a receiver has not accepted.
type Undelivered struct {
	Pending   int64 `json:"pending"`
	Abandoned int64 `json:"abandoned"`
}

// Undelivered gives a webhook's counts.
func (s *Store) Undelivered(ctx context.Context, webhook Follower) (Undelivered, error) {
	pipe := s.redis.Pipeline()
	pending, abandoned := pipe.ZCard(ctx, webhook.pendingKey()), pipe.ZCard(ctx, webhook.abandonedKey())
	_, err := pipe.Exec(ctx)
	return Undelivered{Pending: pending.Val(), Abandoned: abandoned.Val()}, err
}
