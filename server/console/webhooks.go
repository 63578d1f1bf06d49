package console

import (
	"github.com/assay-engine/assay/admin/webhooks"
	"github.com/assay-engine/assay/internal/db"
)

func (c *console) webhooksPage(v *visit) error {
	hooks, err := c.admin.Webhooks.List(v.ctx, v.who, v.paging())
	if err != nil {
		return err
	}
	return v.page("webhooks", "Webhooks", hooks)
}

func (c *console) webhookPage(v *visit) error {
	hook, err := c.admin.Webhooks.Get(v.ctx, v.who, v.param("name"))
	if err != nil {
		return err
	}
	attempts, err := c.admin.Webhooks.Attempts(v.ctx, v.who, hook.Name, db.Paging{Limit: 20, Cursor: v.query("cursor")})
	if err != nil {
		return err
	}
	return v.page("webhook", hook.Name, struct {
		*webhooks.Webhook
		db.Page[webhooks.Attempt]
	}{hook, attempts})
}

func (c *console) createWebhook(v *visit) error {
	hook, err := c.admin.Webhooks.Create(v.ctx, v.who, webhooks.NewWebhook{Name: v.field("name"), URL: v.field("url"), Where: v.field("where")})
	if err != nil {
		return err
	}
	return v.fragment("secret", "New webhook", secret{
		Title: "Copy the secret of " + hook.Name + " now", Advice: "The receiver checks signatures with it, and it will not be shown again.", Value: hook.Secret,
	})
}

func (c *console) moveWebhook(v *visit) error {
	_, err := c.admin.Webhooks.Update(v.ctx, v.who, v.param("name"), webhooks.WebhookChange{URL: v.field("url")})
	return v.done(err, "/webhooks/"+v.param("name"), "Saved. What is pending goes to the new URL.")
}

func (c *console) redeliver(v *visit) error {
	again, err := c.admin.Webhooks.Redeliver(v.ctx, v.who, v.param("name"), v.form("evaluation"))
	return v.done(err, "/webhooks/"+v.param("name"), "Queued %s.", plural(again.Queued, "delivery"))
}

func (c *console) deleteWebhook(v *visit) error {
	return v.done(c.admin.Webhooks.Delete(v.ctx, v.who, v.param("name")), "/webhooks", "Deleted the webhook %s.", v.param("name"))
}
