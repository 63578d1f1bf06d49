package server

import (
	"context"

	"github.com/assay-engine/assay/internal/auth"
)

func (s *Server) healthRoutes() []route {
	return []route{
		on("GET /healthz", "getHealth", public, "Tell whether the process is alive", alive),
		on("GET /readyz", "getReadiness", public, "Tell whether the process takes new work, and if not, why", s.ready),
	}
}

type health struct {
	Status string `json:"status"`
}

func alive(context.Context, auth.Identity, none) (health, error) { return health{"ok"}, nil }

func (s *Server) ready(context.Context, auth.Identity, none) (health, error) {
	return health{"ok"}, s.history.Ready()
}
