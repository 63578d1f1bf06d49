package console

import (
	"github.com/assay-engine/assay/admin/webhooks"
	"github.com/assay-engine/assay/internal/db"
)

func (c *console) webhooksPage(r *request) error {
	hooks, err := c.admin.Webhooks.List(r.ctx, r.who, r.paging())
	if err != nil {
		return err
	}
	return r.page("webhooks", "Webhooks", hooks)
}

func (c *console) webhookPage(r *request) error {
	hook, err := c.admin.Webhooks.Get(r.ctx, r.who, r.param("name"))
	if err != nil {
		return err
	}
	attempts, err := c.admin.Webhooks.Attempts(r.ctx, r.who, hook.Name, db.Paging{Limit: 20, Cursor: r.query("cursor")})
	if err != nil {
		return err
	}
	return r.page("webhook", hook.Name, struct {
		*webhooks.Webhook
		db.Page[webhooks.Attempt]
	}{hook, attempts})
}

// eventTypes are the form's choices, apart from the usual one.
var eventTypes = map[string][]webhooks.EventType{"decisions": {webhooks.DecisionChanged}, "both": webhooks.EventTypes}

func (c *console) createWebhook(r *request) error {
	hook, err := c.admin.Webhooks.Create(r.ctx, r.who, webhooks.NewWebhook{
		Name: r.field("name"), URL: r.field("url"), Where: r.field("where"), Events: eventTypes[r.form("events")],
	})
	if err != nil {
		return err
	}
	return r.fragment("secret", "New webhook", secret{
		Title:  "Copy the secret of " + hook.Name + " now",
		Advice: "The receiver checks signatures with it, and it will not be shown again.", Value: hook.Secret,
	})
}

func (c *console) moveWebhook(r *request) error {
	_, err := c.admin.Webhooks.Update(r.ctx, r.who, r.param("name"), webhooks.WebhookChange{URL: r.field("url")})
	return r.done(err, "/webhooks/"+r.param("name"), "Saved. What is pending goes to the new URL.")
}

func (c *console) redeliver(r *request) error {
	again, err := c.admin.Webhooks.Redeliver(r.ctx, r.who, r.param("name"), r.form("evaluation"))
	return r.done(err, "/webhooks/"+r.param("name"), "Queued %s.", plural(again.Queued, "delivery"))
}

func (c *console) deleteWebhook(r *request) error {
	return r.done(c.admin.Webhooks.Delete(r.ctx, r.who, r.param("name")), "/webhooks", "Deleted the webhook %s.",
		r.param("name"))
}
