package server

import (
	"context"

	"github.com/gofiber/fiber/v2"

	"github.com/assay-engine/assay/admin/webhooks"
	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/db"
)

func (s *Server) webhookRoutes() []route {
	return []route{
		on("POST /admin/webhooks", "createWebhook", admins, "Create a webhook, whose secret is shown only in this reply",
			creating(s.admin.Webhooks.Create), fiber.StatusCreated),
		on("GET /admin/webhooks", "listWebhooks", admins, "List webhooks", s.admin.Webhooks.List),
		on("GET /admin/webhooks/:name", "getWebhook", admins, "Get a webhook, with what it has yet to deliver", s.getWebhook),
		on("PATCH /admin/webhooks/:name", "updateWebhook", admins, "Change a webhook's URL",
			updating(s.admin.Webhooks.Update)),
		on("DELETE /admin/webhooks/:name", "deleteWebhook", admins, "Delete a webhook and its pending deliveries",
			onNamed(s.admin.Webhooks.Delete)),
		on("GET /admin/webhooks/:name/deliveries", "listDeliveries", admins,
			"Read the latest attempts at delivery, newest first", s.listDeliveries),
		on("POST /admin/webhooks/:name/redeliver", "redeliver", admins,
			"Send one evaluation again, or every abandoned delivery", s.redeliver, fiber.StatusAccepted),
	}
}

func (s *Server) getWebhook(ctx context.Context, who auth.Identity, in named) (*webhooks.Webhook, error) {
	return s.admin.Webhooks.Get(ctx, who, in.Name)
}

func (s *Server) listDeliveries(
	ctx context.Context, who auth.Identity, in namedPaging,
) (db.Page[webhooks.Attempt], error) {
	return s.admin.Webhooks.Attempts(ctx, who, in.Name, in.Paging)
}

type redeliverInput struct {
	named
	Evaluation string `query:"evaluation_id" blank:"refused" doc:"The evaluation to send: every abandoned one, unless told."`
}

func (s *Server) redeliver(ctx context.Context, who auth.Identity, in redeliverInput) (webhooks.Redelivery, error) {
	return s.admin.Webhooks.Redeliver(ctx, who, in.Name, in.Evaluation)
}
