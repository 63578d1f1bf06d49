package server

import (
	"context"

	outcomes "github.com/assay-engine/assay/admin/labels"
	"github.com/assay-engine/assay/internal/auth"
)

func (s *Server) labelRoutes() []route {
	return []route{
		on("POST /labels", "recordLabels", clients, "Record which companies turned out bad or good",
			creating(s.admin.Labels.Record)),
		on("GET /labels/:company", "getLabel", anyRole, "Get how a company turned out", s.getLabel),
		on("DELETE /labels/:company", "removeLabel", clients, "Remove a company's label", s.removeLabel),
		on("GET /quality", "getQuality", people, "Tell what the algorithms and a policy caught, missed and flagged wrongly",
			s.getQuality),
	}
}

func (s *Server) getLabel(ctx context.Context, _ auth.Identity, in companyKey) (*outcomes.Label, error) {
	return s.admin.Labels.Get(ctx, in.key())
}

func (s *Server) removeLabel(ctx context.Context, who auth.Identity, in companyKey) (none, error) {
	return none{}, s.admin.Labels.Remove(ctx, who, in.key())
}

func (s *Server) getQuality(ctx context.Context, _ auth.Identity, in outcomes.Scope) (*outcomes.Quality, error) {
	return s.admin.Labels.Quality(ctx, in)
}
