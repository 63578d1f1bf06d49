// Package webhooks sends finished evaluations, and analysts' decisions, to other systems, at least once each.
//
//   - [Webhooks] creates, shows and deletes them, and redeliver.go sends evaluations again.
//   - job.go is each webhook's job. One half turns the feed into pending deliveries, and courier.go sends them.
//   - deliveries.go and attempts.go are the tables of what is undelivered, and of the log.
//   - pace.go decides what to try and when: it tells a receiver that is down from an event that it rejects.
//   - events.go is the two types of event.
//   - post.go makes one request, signed to the Standard Webhooks specification.
//   - hold.go heeds a receiver that answers 410 or Retry-After.
package webhooks

import (
	"context"
	"crypto/rand"
	"net/url"
	"time"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/fault"
	"github.com/assay-engine/assay/internal/filter"
	"github.com/assay-engine/assay/queue"
)

// Webhooks may be seen and changed only by admins.
type Webhooks struct{ queue *queue.Queue }

// New also teaches the queue the job of webhooks.
func New(q *queue.Queue) *Webhooks {
	w := &Webhooks{q}
	queue.Register(q, queue.Kind[Checkpoint]{Name: JobKind, Step: w.run})
	return w
}

// Definition is what may be shown of a webhook.
type Definition struct {
	Name      string      `json:"name"`
	URL       string      `json:"url"` // without its user, password and query
	Where     string      `json:"where,omitempty" db:"where_source,exact"`
	Events    []EventType `json:"events"`
	ID        string      `json:"id"`
	CreatedAt time.Time   `json:"created_at"`
	CreatedBy string      `json:"created_by"`
}

// Receiver is the rest of a webhook, kept apart so that no reply can hold a credential by accident.
type Receiver struct {
	Webhook string // its ID
	URL     string
	Secret  string
	Hold
}

// NewWebhook describes a webhook to create.
type NewWebhook struct {
	Name  string `json:"name"`
	URL   string `json:"url"`
	Where string `json:"where,omitempty"`

	Events []EventType `json:"events,omitzero"` // evaluation.finished, unless told
}

// IssuedWebhook is the only place where a webhook's secret is ever shown.
type IssuedWebhook struct {
	Definition
	Secret string `json:"secret"`
}

// Webhook is a webhook's definition and state.
type Webhook struct {
	Definition
	Undelivered
	Hold
	filter.FilterErrors
}

// Create adds a webhook for the evaluations that finish from now on.
func (w *Webhooks) Create(ctx context.Context, who auth.Identity, request NewWebhook) (*IssuedWebhook, error) {
	if err := who.Require(auth.Admin); err != nil {
		return nil, err
	}
	if err := auth.CheckName("name", request.Name); err != nil {
		return nil, err
	}
	address, err := parseReceiver(request.URL)
	if err != nil {
		return nil, err
	}
	if _, err := filter.CompileNew(request.Where, ""); err != nil {
		return nil, err
	}
	if err := checkEvents(request.Events); err != nil {
		return nil, err
	}
	decided, err := w.queue.History.DecisionsEnd(ctx)
	if err != nil {
		return nil, err
	}
	end, err := w.queue.History.FeedEnd(ctx)
	if err != nil {
		return nil, err
	}
	hook := Definition{
		Name: request.Name, URL: address.String(), Where: request.Where, Events: orDefault(request.Events), ID: rand.Text(),
	}
	receiver := Receiver{Webhook: hook.ID, URL: request.URL, Secret: newSecret()}
	err = w.queue.DB.Change(ctx, who.Actor(), func(tx *db.Tx) error {
		hook.CreatedAt, hook.CreatedBy = tx.Now, tx.Actor
		if err := add(ctx, tx, hook, receiver); err != nil {
			return err
		}
		tx.Audit("webhook.create", hook.Name, map[string]string{"host": address.Host})
		return w.queue.StartJob(tx, JobKind, hook.ID, Checkpoint{Feed: end, Decisions: decided})
	})
	if err != nil {
		return nil, err
	}
	return &IssuedWebhook{Definition: hook, Secret: receiver.Secret}, nil
}

func add(ctx context.Context, tx *db.Tx, hook Definition, receiver Receiver) error {
	taken, err := db.One[bool](ctx, tx, "SELECT 1 FROM webhooks WHERE name = $1", hook.Name)
	if err != nil {
		return err
	}
	if taken {
		return fault.Conflict.Errorf("there is a webhook %q already", hook.Name)
	}
	if err := tx.Insert("webhooks", hook); err != nil {
		return err
	}
	return tx.Insert("webhook_receivers", receiver)
}

// parseReceiver gives the part of a URL that may be shown. Its error never quotes the URL, which may hold a credential.
func parseReceiver(text string) (*url.URL, error) {
	const longest = 4096
	address, err := url.Parse(text)
	isHTTP := err == nil && (address.Scheme == "http" || address.Scheme == "https")
	if !isHTTP || len(text) > longest || address.Hostname() == "" {
		return nil, score.Invalid("url", "must be an http:// or https:// URL of at most %d bytes", longest)
	}
	return &url.URL{Scheme: address.Scheme, Host: address.Host, Path: address.Path}, nil
}

// WebhookChange moves a webhook to another receiver.
type WebhookChange struct {
	URL string `json:"url"`
}

// Update keeps the secret, and what is pending goes to the new URL.
func (w *Webhooks) Update(ctx context.Context, who auth.Identity, name string, change WebhookChange) (*Webhook, error) {
	if err := who.Require(auth.Admin); err != nil {
		return nil, err
	}
	address, err := parseReceiver(change.URL)
	if err != nil {
		return nil, err
	}
	err = w.change(ctx, who, name, func(tx *db.Tx, id string) error {
		if err := tx.Exec("UPDATE webhooks SET url = $1 WHERE id = $2", address.String(), id); err != nil {
			return err
		}
		tx.Audit("webhook.update", name, map[string]string{"host": address.Host})
		return tx.Exec("UPDATE webhook_receivers SET url = $1 WHERE webhook = $2", change.URL, id)
	})
	if err != nil {
		return nil, err
	}
	return w.Get(ctx, who, name)
}

// Delete removes a webhook with all that it has yet to deliver.
func (w *Webhooks) Delete(ctx context.Context, who auth.Identity, name string) error {
	if err := who.Require(auth.Admin); err != nil {
		return err
	}
	return w.change(ctx, who, name, func(tx *db.Tx, id string) error {
		for _, table := range []string{"webhook_receivers", "webhook_deliveries", "webhook_attempts"} {
			if err := tx.Exec("DELETE FROM "+table+" WHERE webhook = $1", id); err != nil {
				return err
			}
		}
		if err := tx.Exec("DELETE FROM webhooks WHERE id = $1", id); err != nil {
			return err
		}
		tx.Audit("webhook.delete", name, nil)
		return queue.CancelJob(tx, JobKind, id)
	})
}

// change gives edit the ID of a webhook that exists, and holds that webhook's lock.
// An admin's change ends any hold: it is how they say that the receiver is ready again.
func (w *Webhooks) change(ctx context.Context, who auth.Identity, name string, edit func(*db.Tx, string) error) error {
	return w.queue.DB.Change(ctx, who.Actor(), func(tx *db.Tx) error {
		hook, err := get(ctx, tx, name)
		if err != nil {
			return err
		}
		if err := lock(tx, hook.ID); err != nil {
			return err
		}
		if err := setHold(tx, hook.ID, Hold{}); err != nil {
			return err
		}
		return edit(tx, hook.ID)
	})
}

// lock comes before any write to a webhook's rows, because its courier writes without waiting for other changes.
func lock(tx *db.Tx, id string) error { return tx.Lock("webhook " + id) }

func get(ctx context.Context, q db.Querier, name string) (*Definition, error) {
	hook, err := db.Find[Definition](ctx, q, "SELECT * FROM webhooks WHERE name = $1", name)
	if err == nil && hook == nil {
		return nil, fault.NotFound.Errorf("there is no webhook %q", name)
	}
	return hook, err
}

// Get gives one webhook.
func (w *Webhooks) Get(ctx context.Context, who auth.Identity, name string) (*Webhook, error) {
	if err := who.Require(auth.Auditor); err != nil {
		return nil, err
	}
	hook, err := get(ctx, w.queue.DB, name)
	if err != nil {
		return nil, err
	}
	described, err := w.describe(ctx, hook)
	return &described, err
}

// List gives webhooks in order of name.
func (w *Webhooks) List(ctx context.Context, who auth.Identity, paging db.Paging) (db.Page[Webhook], error) {
	if err := who.Require(auth.Auditor); err != nil {
		return db.Page[Webhook]{}, err
	}
	const query = "SELECT * FROM webhooks WHERE name > $1 ORDER BY name"
	page, err := db.PageOf(ctx, w.queue.DB, paging, func(d *Definition) string { return d.Name }, query, paging.Cursor)
	if err != nil {
		return db.Page[Webhook]{}, err
	}
	return db.MapPage(page, func(hook *Definition) (Webhook, error) { return w.describe(ctx, hook) })
}

func (w *Webhooks) describe(ctx context.Context, hook *Definition) (described Webhook, err error) {
	described.Definition = *hook
	described.Events = orDefault(hook.Events)
	if described.Undelivered, err = countUndelivered(ctx, w.queue.DB, hook.ID); err != nil {
		return described, err
	}
	const holdOf = "SELECT disabled_at, paused_until FROM webhook_receivers WHERE webhook = $1"
	if described.Hold, err = db.One[Hold](ctx, w.queue.DB, holdOf, hook.ID); err != nil {
		return described, err
	}
	state, err := queue.StateOf[Checkpoint](ctx, w.queue.DB, JobKind, hook.ID)
	if err != nil || state == nil {
		return described, err
	}
	where, err := filter.Compile(hook.Where, "")
	if err != nil {
		return described, err
	}
	described.FilterErrors, err = where.Explain(ctx, state.Failures, w.queue.History.Records)
	return described, err
}
