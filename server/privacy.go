package server

import (
	"context"

	"github.com/gofiber/fiber/v2"

	"github.com/assay-engine/assay/internal/auth"
)

// Identifiers travel in bodies alone, because proxies log URLs.
func (s *Server) personalDataRoutes() []route {
	erasures, holds, retention := s.admin.Privacy.Erasures, s.admin.Privacy.Holds, s.admin.Privacy.Retention
	return []route{
		on("POST /admin/erasures", "startErasure", admins, "Erase a company or a person, or count what would go",
			creating(erasures.Start), fiber.StatusAccepted),
		on("GET /admin/erasures", "listErasures", admins, "List erasures, newest first", listing(erasures.List)),
		on("GET /admin/erasures/:id", "getErasure", admins, "Get the progress or result of an erasure",
			byID(erasures.Get)),
		on("POST /admin/holds", "placeHold", admins, "Keep a company or a person from being erased",
			creating(holds.Place), fiber.StatusCreated),
		on("GET /admin/holds", "listHolds", admins, "List legal holds and what they cover, newest first",
			listing(holds.List)),
		on("DELETE /admin/holds/:id", "releaseHold", admins, "Release a legal hold", s.releaseHold),
		on("PUT /admin/retention", "setRetention", admins, "Set the ages at which evaluations may and must be erased",
			creating(retention.Set)),
		on("GET /admin/retention", "getRetention", admins, "Get the retention setting and its progress",
			noInput(retention.Get)),
	}
}

func (s *Server) releaseHold(ctx context.Context, who auth.Identity, in textID) (none, error) {
	return none{}, s.admin.Privacy.Holds.Release(ctx, who, in.ID)
}
