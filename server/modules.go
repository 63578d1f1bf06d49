package server

import (
	"context"

	"github.com/gofiber/fiber/v2"

	"github.com/assay-engine/assay/admin/algorithms"
	"github.com/assay-engine/assay/internal/auth"
)

func (s *Server) moduleRoutes() []route {
	return []route{
		on("PUT /admin/modules/:name", "putModule", authors,
			"Upload the next version of a module, and see which algorithms need a new version to take it up", s.putModule,
			fiber.StatusCreated, fiber.StatusOK),
		on("GET /admin/modules", "listModules", staff, "List modules, with the algorithms that use them",
			listing(s.admin.Algorithms.Modules)),
		on("GET /admin/modules/:name", "getModule", staff,
			"Get a module's newest source, with the algorithms that use it", byName(s.admin.Algorithms.Module)),
		on("GET /admin/modules/:name/versions", "listModuleVersions", staff, "List a module's versions, newest first",
			listingOf(s.admin.Algorithms.ModuleVersions)),
		on("GET /admin/modules/:name/versions/:version", "getModuleVersion", staff,
			"Get a version of a module with its source", byVersion(s.admin.Algorithms.ModuleVersion)),
	}
}

type moduleInput struct {
	Name    string `path:"name"`
	Message string `query:"message" doc:"What this version changes."`
	Base    *int   `query:"base_version" doc:"The version that was edited, or 0 for none. It must still be the newest."`
	Body    []byte `body:"text/plain" doc:"The Lua file."`
}

func (s *Server) putModule(ctx context.Context, who auth.Identity, in moduleInput) (reply[algorithms.Module], error) {
	upload := algorithms.ModuleUpload{Name: in.Name, Source: string(in.Body), Message: in.Message, Base: in.Base}
	return created(s.admin.Algorithms.PutModule(ctx, who, upload))
}
