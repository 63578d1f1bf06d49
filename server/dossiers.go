package server

import (
	"context"

	"github.com/assay-engine/assay/admin/dossiers"
	"github.com/assay-engine/assay/internal/auth"
)

func (s *Server) dossierRoutes() []route {
	return []route{
		on("GET /companies/:company/dossier", "getDossier", reviewers,
			"Download all that was decided about a company, as a zip that replays offline", s.getDossier),
	}
}

type dossierReply struct {
	stream `media:"application/zip"`
}

func (s *Server) getDossier(ctx context.Context, who auth.Identity, in companyKey) (dossierReply, error) {
	write, err := s.admin.Dossiers.Open(ctx, who, in.key())
	return dossierReply{s.newStream("application/zip", dossiers.Filename(in.key()), write)}, err
}
