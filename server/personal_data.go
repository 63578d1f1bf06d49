package server

import (
	"context"

	"github.com/gofiber/fiber/v2"

	"github.com/assay-engine/assay/internal/auth"
)

// Identifiers travel in bodies alone, because proxies log URLs.
func (s *Server) personalDataRoutes() []route {
	return []route{
		on("POST /admin/erasures", "startErasure", admins, "Erase a company, or a person by document", creating(s.admin.Erasures.Start), fiber.StatusAccepted),
		on("GET /admin/erasures", "listErasures", admins, "List erasures, newest first", listing(s.admin.Erasures.List)),
		on("GET /admin/erasures/:id", "getErasure", admins, "Get the progress or result of an erasure", readingByID(s.admin.Erasures.Get)),
		on("POST /admin/holds", "placeHold", admins, "Keep a company or a person from being erased", creating(s.admin.Holds.Place), fiber.StatusCreated),
		on("GET /admin/holds", "listHolds", admins, "List legal holds, newest first", listing(s.admin.Holds.List)),
		on("DELETE /admin/holds/:id", "releaseHold", admins, "Release a legal hold", s.releaseHold),
		on("PUT /admin/retention", "setRetention", admins, "Set the age at which evaluations are erased", creating(s.admin.Retention.Set)),
		on("GET /admin/retention", "getRetention", admins, "Get the retention setting and its progress", telling(s.admin.Retention.Get)),
	}
}

func (s *Server) releaseHold(ctx context.Context, who auth.Identity, in textID) (none, error) {
	return none{}, s.admin.Holds.Release(ctx, who, in.ID)
}
