// Package webhook sends one webhook's pending deliveries, at least once each.
//
//   - [Courier] is the loop. What it knows is stored, so another worker can take over at any moment.
//   - pace.go decides what to try and when: it tells a receiver that is down from an event that it rejects.
//   - post.go makes one request, signed to the Standard Webhooks specification.
package webhook

import (
	"context"
	"net/http"
	"time"

	"github.com/assay-engine/assay/internal/record"
	"github.com/assay-engine/assay/internal/store"
)

// idlePoll is how soon a retry that falls due, or a redelivery, is noticed.
const idlePoll = 500 * time.Millisecond

// Courier serves one webhook, with connections of its own, so that a dead receiver holds up no other.
type Courier struct {
	store   *store.Store
	webhook store.Follower
	client  *http.Client
	woken   chan struct{}
	ended   chan store.Attempt
	sending map[record.ID]store.Delivery
	pace    pace
}

// NewCourier makes a courier, which does nothing until [Courier.Run].
func NewCourier(s *store.Store, webhook store.Follower) *Courier {
	return &Courier{
		store: s, webhook: webhook, client: newClient(),
		woken: make(chan struct{}, 1), ended: make(chan store.Attempt, atOnce), sending: map[record.ID]store.Delivery{},
	}
}

// Wake tells the courier that there are new deliveries.
func (c *Courier) Wake() {
	select {
	case c.woken <- struct{}{}:
	default:
	}
}

// Run delivers until ctx ends or Redis fails. The attempts then under way stay pending.
func (c *Courier) Run(ctx context.Context) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer c.client.CloseIdleConnections()
	for ticks := time.Tick(idlePoll); ; {
		if err := c.start(ctx); err != nil {
			return err
		}
		select {
		case first := <-c.ended:
			if err := c.record(ctx, first); err != nil {
				return err
			}
		case <-c.woken:
		case <-ticks:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// start begins as many attempts as there is room for.
func (c *Courier) start(ctx context.Context) error {
	ids, err := c.choose(ctx)
	if err != nil || len(ids) == 0 {
		return err
	}
	receiver, err := c.store.Receivers().Find(ctx, string(c.webhook))
	if err != nil || receiver == nil {
		return err
	}
	records, err := c.store.Records(ctx, ids)
	if err != nil {
		return err
	}
	found := map[record.ID]*record.Record{}
	for i := range records {
		found[records[i].ID] = &records[i]
	}
	for _, id := range ids {
		delivery := c.sending[id]
		go func() { c.ended <- conclude(delivery, c.post(ctx, receiver, found[id])) }()
	}
	return nil
}

// choose adds deliveries to those being sent. Retries get half of the room at most, so they cannot block new events.
func (c *Courier) choose(ctx context.Context) (ids []record.ID, err error) {
	now := time.Now()
	if len(c.sending) == atOnce || c.pace.resting(now) {
		return nil, nil
	}
	deliveries, err := c.store.Deliveries(ctx, c.webhook, c.pace.wanted(now))
	retries := 0
	for _, delivery := range c.sending {
		retries += min(delivery.Failures, 1)
	}
	for _, delivery := range deliveries {
		_, underWay := c.sending[delivery.Evaluation]
		if underWay || len(c.sending) == atOnce || delivery.Failures > 0 && retries == retriesAtOnce {
			continue
		}
		retries += min(delivery.Failures, 1)
		c.sending[delivery.Evaluation], ids = delivery, append(ids, delivery.Evaluation)
	}
	return ids, err
}

// record stores an attempt together with any others that have ended.
func (c *Courier) record(ctx context.Context, first store.Attempt) error {
	attempts := []store.Attempt{first}
	for len(c.ended) > 0 {
		attempts = append(attempts, <-c.ended)
	}
	for _, attempt := range attempts {
		delete(c.sending, attempt.Evaluation)
		c.pace.note(attempt, time.Now())
	}
	return c.store.RecordAttempts(ctx, c.webhook, attempts)
}
