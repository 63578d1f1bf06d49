package webhooks

import (
	"context"
	"net/http"
	"time"

	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/record"
	"github.com/assay-engine/assay/queue"
)

const (
	// idlePoll is how soon a retry that falls due, or a redelivery, is noticed, and how late the log can be.
	idlePoll = 500 * time.Millisecond

	// partingTime is how long a worker that is stopping tries to store what it has sent.
	partingTime = time.Second
)

// courier serves one webhook, with connections of its own, so that a dead receiver holds up no other.
// It stores results when it needs more deliveries, so the longer the backlog, the more of them share a commit.
// Losing results only repeats their deliveries, so another worker can take over at any moment.
type courier struct {
	queue   *queue.Queue
	webhook string
	client  *http.Client
	woken   chan struct{}
	ended   chan result
	pace    pace

	// A delivery passes through these in turn.
	ready    []delivery
	sending  map[record.ID]delivery
	unstored []result
}

func newCourier(q *queue.Queue, webhook string) *courier {
	return &courier{
		queue: q, webhook: webhook, client: newClient(),
		woken: make(chan struct{}, 1), ended: make(chan result, atOnce), sending: map[record.ID]delivery{},
	}
}

// wake tells the courier that there are new deliveries.
func (c *courier) wake() {
	select {
	case c.woken <- struct{}{}:
	default:
	}
}

// run delivers until ctx ends, the webhook is deleted or a store fails. The attempts then under way stay pending.
func (c *courier) run(ctx context.Context) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer c.client.CloseIdleConnections()
	defer func() {
		parting, cancel := context.WithTimeout(context.WithoutCancel(ctx), partingTime)
		defer cancel()
		_ = c.store(parting) // a failure only repeats them
	}()
	for ticks := time.Tick(idlePoll); ; {
		if err := c.start(ctx); err != nil {
			return err
		}
		select {
		case first := <-c.ended:
			if err := c.note(ctx, first); err != nil {
				return err
			}
		case <-c.woken:
		case <-ticks:
			c.ready = nil
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// note takes a result together with any others that have come.
func (c *courier) note(ctx context.Context, first result) error {
	results := []result{first}
	for len(c.ended) > 0 {
		results = append(results, <-c.ended)
	}
	if err := ctx.Err(); err != nil {
		return err // what was cut short is no failure of the receiver's
	}
	for _, r := range results {
		delete(c.sending, r.Evaluation)
		c.pace.note(r.Attempt, time.Now())
		if r.hold.Held() {
			c.ready = nil // so it is stored before anything more is sent
		}
	}
	c.unstored = append(c.unstored, results...)
	if c.pace.failing() {
		c.ready = nil
	}
	return nil
}

// start begins as many attempts as there is room for.
func (c *courier) start(ctx context.Context) error {
	if len(c.ready) == 0 {
		if err := c.refill(ctx); err != nil {
			return err
		}
	}
	room := min(len(c.ready), atOnce-len(c.sending))
	if room == 0 {
		return nil
	}
	chosen := c.ready[:room]
	c.ready = c.ready[room:]
	return c.send(ctx, chosen)
}

// refill reads the next deliveries. Retries get half of the room at most, so they cannot block new events.
func (c *courier) refill(ctx context.Context) error {
	if err := c.store(ctx); err != nil {
		return err
	}
	now := time.Now()
	if len(c.sending) == atOnce || c.pace.resting(now) {
		return nil
	}
	deliveries, err := readDeliveries(ctx, c.queue.DB, c.webhook, c.pace.wanted(now))
	if err != nil {
		return err
	}
	retries := 0
	for _, d := range c.sending {
		retries += min(d.Failures, 1)
	}
	for _, d := range deliveries {
		if _, underWay := c.sending[d.Evaluation]; underWay || d.Failures > 0 && retries == retriesAtOnce {
			continue
		}
		retries += min(d.Failures, 1)
		c.ready = append(c.ready, d)
	}
	return nil
}

// send reads the receiver and the evaluations only now, so that it heeds a new URL and sends nothing erased.
func (c *courier) send(ctx context.Context, deliveries []delivery) error {
	receiver, err := c.receiver(ctx, c.queue.DB)
	if err != nil {
		return err
	}
	if receiver.Held() {
		c.ready = nil
		return nil
	}
	ids := make([]record.ID, len(deliveries))
	for i, d := range deliveries {
		ids[i] = d.Evaluation
	}
	found, err := eventsOf(ctx, c.queue.History, ids)
	if err != nil {
		return err
	}
	for _, d := range deliveries {
		c.sending[d.Evaluation] = d
		go func() {
			attempt, hold := c.post(ctx, receiver, found[d.Evaluation])
			r := conclude(d, attempt)
			r.url, r.hold = receiver.URL, hold
			c.ended <- r
		}()
	}
	return nil
}

// receiver gives [queue.ErrSuperseded] once the webhook has been deleted.
func (c *courier) receiver(ctx context.Context, q db.Querier) (*Receiver, error) {
	receiver, err := db.Find[Receiver](ctx, q, "SELECT * FROM webhook_receivers WHERE webhook = $1", c.webhook)
	if err == nil && receiver == nil {
		return nil, queue.ErrSuperseded
	}
	return receiver, err
}

// store logs the results in hand, and ends or postpones their deliveries.
func (c *courier) store(ctx context.Context) error {
	if len(c.unstored) == 0 {
		return nil
	}
	attempts := make([]Attempt, len(c.unstored))
	for i, r := range c.unstored {
		attempts[i] = r.Attempt
	}
	err := c.queue.DB.Write(ctx, func(tx *db.Tx) error {
		if err := lock(tx, c.webhook); err != nil {
			return err
		}
		receiver, err := c.receiver(ctx, tx)
		if err != nil {
			return err
		}
		if err := storeHolds(tx, receiver, c.unstored); err != nil {
			return err
		}
		if err := settle(tx, c.webhook, c.unstored); err != nil {
			return err
		}
		return LogAttempts(ctx, tx, c.webhook, attempts)
	})
	if err == nil {
		c.unstored = nil
	}
	return err
}
