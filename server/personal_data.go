package server

import (
	"context"

	"github.com/gofiber/fiber/v2"

	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/store"
)

// Identifiers travel in bodies alone, because proxies log URLs.
func (s *Server) personalDataRoutes() []route {
	return []route{
		on("POST /admin/erasures", "startErasure", admins, "Erase a company, or a person by document", creating(s.admin.Erasures.Start), fiber.StatusAccepted),
		on("GET /admin/erasures", "listErasures", admins, "List erasures, newest first", listing(s.admin.Erasures.List)),
		on("GET /admin/erasures/:id", "getErasure", admins, "Get the progress or result of an erasure", s.getErasure),
		on("POST /admin/holds", "placeHold", admins, "Keep a company or a person from being erased", creating(s.admin.Holds.Place), fiber.StatusCreated),
		on("GET /admin/holds", "listHolds", admins, "List legal holds, newest first", listing(s.admin.Holds.List)),
		on("DELETE /admin/holds/:id", "releaseHold", admins, "Release a legal hold", s.releaseHold),
		on("PUT /admin/retention", "setRetention", admins, "Set the age at which evaluations are erased", creating(s.admin.Retention.Set)),
		on("GET /admin/retention", "getRetention", admins, "Get the retention setting and its progress", s.getRetention),
	}
}

type erasureOrHold struct {
	ID string `path:"id"`
}

func (s *Server) getErasure(ctx context.Context, _ auth.Identity, in erasureOrHold) (*store.Erasure, error) {
	return s.admin.Erasures.Get(ctx, in.ID)
}

func (s *Server) releaseHold(ctx context.Context, who auth.Identity, in erasureOrHold) (none, error) {
	return none{}, s.admin.Holds.Release(ctx, who, in.ID)
}

func (s *Server) getRetention(ctx context.Context, _ auth.Identity, _ none) (*store.Retention, error) {
	return s.admin.Retention.Get(ctx)
}
