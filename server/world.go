package server

import (
	"context"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/source"
)

func (s *Server) worldRoutes() []route {
	return []route{
		on("PUT /admin/sources/:name", "putSource", admins, "Set up or replace a source", s.putSource),
		on("GET /admin/sources", "listSources", staff, "List sources", listing(s.admin.Sources.List)),
		on("GET /admin/sources/:name", "getSource", staff, "Get a source", byName(s.admin.Sources.Get)),
		on("DELETE /admin/sources/:name", "deleteSource", admins, "Delete a source that no live algorithm uses",
			onNamed(s.admin.Sources.Delete)),
	}
}

func (s *Server) putSource(
	ctx context.Context, who auth.Identity, in namedBody[source.Config],
) (*source.Config, error) {
	if in.Body.Name != "" && in.Body.Name != in.Name {
		return nil, score.Invalid("name", "differs from the name in the path")
	}
	in.Body.Name = in.Name
	return &in.Body, s.admin.Sources.Put(ctx, who, &in.Body)
}
