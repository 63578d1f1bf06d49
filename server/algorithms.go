package server

import (
	"context"

	"github.com/gofiber/fiber/v2"

	"github.com/assay-engine/assay/admin"
	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/store"
)

func (s *Server) algorithmRoutes() []route {
	return []route{
		on("POST /admin/algorithms", "uploadAlgorithm", authors, "Upload a Lua file as the next version of the algorithm that it names", s.upload, fiber.StatusCreated, fiber.StatusOK),
		on("GET /admin/algorithms", "listAlgorithms", staff, "List algorithms", listing(s.admin.Algorithms.List)),
		on("GET /admin/algorithms/:name", "getAlgorithm", staff, "Get an algorithm", reading(s.admin.Algorithms.Get)),
		on("GET /admin/algorithms/:name/versions", "listVersions", staff, "List an algorithm's versions, newest first", listingOf(s.admin.Algorithms.Versions)),
		on("GET /admin/algorithms/:name/versions/:version", "getVersion", staff, "Get a version with its source", s.getVersion),
	}
}

type versionID struct {
	Name    string `path:"name"`
	Version int    `path:"version"`
}

type uploadInput struct {
	Message string `query:"message" doc:"What this version changes, for its reviewer."`
	Source  []byte `body:"text/plain"`
}

func (s *Server) upload(ctx context.Context, who auth.Identity, in uploadInput) (reply[store.Version], error) {
	return created(s.admin.Algorithms.Upload(ctx, who, admin.Upload{Source: string(in.Source), Message: in.Message}))
}

func (s *Server) getVersion(ctx context.Context, _ auth.Identity, in versionID) (*store.Version, error) {
	return s.admin.Algorithms.Version(ctx, in.Name, in.Version)
}
