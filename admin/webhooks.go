package admin

import (
	"cmp"
	"context"
	"net/url"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/fault"
	"github.com/assay-engine/assay/internal/filter"
	"github.com/assay-engine/assay/internal/record"
	"github.com/assay-engine/assay/internal/store"
	"github.com/assay-engine/assay/internal/webhook"
)

// Webhooks sends finished evaluations to other systems. Only admins may see or change them.
// A webhook's job is in webhook_job.go.
type Webhooks struct{ services }

const webhookKind = "webhook"

func newWebhooks(shared services) Webhooks {
	w := Webhooks{shared}
	shared.handleFollower(webhookKind, w.follow)
	return w
}

// NewWebhook describes a webhook to create.
type NewWebhook struct {
	Name  string `json:"name"`
	URL   string `json:"url"`
	Where string `json:"where,omitempty"`
}

// IssuedWebhook is the only place where a webhook's secret is ever shown.
type IssuedWebhook struct {
	store.Webhook
	Secret string `json:"secret"`
}

// Webhook is a webhook's definition and state.
type Webhook struct {
	store.Webhook
	store.Undelivered
	FilterErrors
}

// Create adds a webhook for the evaluations that finish from now on.
func (w Webhooks) Create(ctx context.Context, who auth.Identity, request NewWebhook) (*IssuedWebhook, error) {
	address, urlErr := parseReceiver(request.URL)
	_, whereErr := filter.CompileNew(request.Where, "")
	if err := cmp.Or(who.Require(auth.Admin), checkName("name", request.Name), urlErr, whereErr); err != nil {
		return nil, err
	}
	hook := store.Webhook{Name: request.Name, URL: address.String(), Where: request.Where, ID: store.NewFollower()}
	receiver := &store.Receiver{URL: request.URL, Secret: webhook.NewSecret()}
	err := w.queue.Change(ctx, who.Actor(), func(tx *store.Tx) (err error) {
		if taken, err := w.store.Webhooks().Find(ctx, hook.Name); err != nil || taken != nil {
			return cmp.Or(err, fault.Conflict.Errorf("there is a webhook %q already", hook.Name))
		}
		hook.CreatedAt, hook.CreatedBy = tx.Now, tx.Actor
		receiver.Start, err = w.store.FeedEnd(ctx)
		w.put(tx, &hook, receiver)
		tx.AddJob(followerJob(webhookKind, hook.Name, hook.ID))
		tx.Audit("webhook.create", hook.Name, map[string]string{"host": address.Host})
		return err
	})
	return &IssuedWebhook{Webhook: hook, Secret: receiver.Secret}, err
}

func (w Webhooks) put(tx *store.Tx, hook *store.Webhook, receiver *store.Receiver) {
	w.store.Webhooks().Put(tx, hook.Name, hook)
	w.store.Receivers().Put(tx, string(hook.ID), receiver)
}

// parseReceiver gives the part of a URL that may be shown. Its error never quotes the URL, which may hold a credential.
func parseReceiver(text string) (*url.URL, error) {
	const longest = 4096
	address, err := url.Parse(text)
	if err != nil || len(text) > longest || address.Hostname() == "" || address.Scheme != "http" && address.Scheme != "https" {
		return nil, score.Invalid("url", "must be an http:// or https:// URL of at most %d bytes", longest)
	}
	return &url.URL{Scheme: address.Scheme, Host: address.Host, Path: address.Path}, nil
}

// WebhookChange moves a webhook to another receiver.
type WebhookChange struct {
	URL string `json:"url"`
}

// Update keeps the secret, and what is pending goes to the new URL.
func (w Webhooks) Update(ctx context.Context, who auth.Identity, name string, change WebhookChange) (*Webhook, error) {
	address, err := parseReceiver(change.URL)
	if err := cmp.Or(who.Require(auth.Admin), err); err != nil {
		return nil, err
	}
	err = w.queue.Change(ctx, who.Actor(), func(tx *store.Tx) error {
		hook, err := w.store.Webhooks().Get(ctx, name)
		if err != nil {
			return err
		}
		receiver, err := w.store.Receivers().Get(ctx, string(hook.ID))
		if err != nil {
			return err
		}
		hook.URL, receiver.URL = address.String(), change.URL
		w.put(tx, hook, receiver)
		tx.Audit("webhook.update", name, map[string]string{"host": address.Host})
		return nil
	})
	if err != nil {
		return nil, err
	}
	return w.Get(ctx, who, name)
}

// Delete removes a webhook with all that it has yet to deliver.
func (w Webhooks) Delete(ctx context.Context, who auth.Identity, name string) error {
	return w.queue.Change(ctx, who.Actor(), func(tx *store.Tx) error {
		hook, err := w.get(ctx, who, name)
		if err != nil {
			return err
		}
		w.store.Webhooks().Delete(tx, name)
		w.store.Receivers().Delete(tx, string(hook.ID))
		tx.Audit("webhook.delete", name, nil)
		return nil
	})
}

func (w Webhooks) get(ctx context.Context, who auth.Identity, name string) (*store.Webhook, error) {
	if err := who.Require(auth.Admin); err != nil {
		return nil, err
	}
	return w.store.Webhooks().Get(ctx, name)
}

// Get gives one webhook.
func (w Webhooks) Get(ctx context.Context, who auth.Identity, name string) (*Webhook, error) {
	hook, err := w.get(ctx, who, name)
	if err != nil {
		return nil, err
	}
	described, err := w.describe(ctx, hook)
	return &described, err
}

// List gives webhooks in order of name.
func (w Webhooks) List(ctx context.Context, who auth.Identity, paging db.Paging) (db.Page[Webhook], error) {
	page, err := w.store.Webhooks().Page(ctx, store.Rows{Paging: paging})
	if err := cmp.Or(who.Require(auth.Admin), err); err != nil {
		return db.Page[Webhook]{}, err
	}
	return db.MapPage(page, func(hook *store.Webhook) (Webhook, error) { return w.describe(ctx, hook) })
}

func (w Webhooks) describe(ctx context.Context, hook *store.Webhook) (Webhook, error) {
	undelivered, countErr := w.store.Undelivered(ctx, hook.ID)
	progress, progressErr := w.store.Progress(ctx, hook.ID)
	failures, err := w.filterErrors(ctx, progress, hook.Where, "")
	return Webhook{*hook, undelivered, failures}, cmp.Or(countErr, progressErr, err)
}

// Attempts reads a webhook's delivery log, newest first.
func (w Webhooks) Attempts(ctx context.Context, who auth.Identity, name string, paging db.Paging) (db.Page[store.Attempt], error) {
	hook, err := w.get(ctx, who, name)
	if err != nil {
		return db.Page[store.Attempt]{}, err
	}
	return w.store.Attempts(ctx, hook.ID, paging)
}

// Redelivery counts the deliveries that are pending again.
type Redelivery struct {
	Queued int `json:"queued"`
}

// Redeliver sends a finished evaluation, whether or not it matches or was sent before.
// Given none, it sends every abandoned delivery.
func (w Webhooks) Redeliver(ctx context.Context, who auth.Identity, name, evaluation string) (Redelivery, error) {
	hook, err := w.get(ctx, who, name)
	if err != nil {
		return Redelivery{}, err
	}
	if evaluation == "" {
		if err := w.auditRedelivery(ctx, who, name, "abandoned"); err != nil {
			return Redelivery{}, err
		}
		queued, err := w.store.RedeliverAbandoned(ctx, hook.ID)
		return Redelivery{queued}, err
	}
	rec, err := w.store.Record(ctx, evaluation)
	if err != nil || !rec.Status().Finished() {
		return Redelivery{}, cmp.Or(err, fault.Conflict.Errorf("the evaluation has not finished yet"))
	}
	if err := w.auditRedelivery(ctx, who, name, rec.ID.String()); err != nil {
		return Redelivery{}, err
	}
	return Redelivery{1}, w.store.Redeliver(ctx, hook.ID, []record.ID{rec.ID})
}

// auditRedelivery comes first, so that nothing is sent unrecorded: the two writes are in different hash tags.
func (w Webhooks) auditRedelivery(ctx context.Context, who auth.Identity, name, what string) error {
	return w.queue.Change(ctx, who.Actor(), func(tx *store.Tx) error {
		tx.Audit("webhook.redeliver", name, map[string]string{"evaluation": what})
		return nil
	})
}
