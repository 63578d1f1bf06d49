package server

import (
	"context"

	"github.com/assay-engine/assay/admin/status"
	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/store"
)

func (s *Server) statusRoutes() []route {
	return []route{
		on("GET /admin/status", "getStatus", staff,
			"Get the backlog, the live versions' outcomes, the sources' health and the live processes",
			noInput(s.admin.Statistics.Status)),
		on("GET /admin/statistics", "listMinutes", staff,
			"List what finished in each of the last minutes, oldest first", s.minutes),
		on("GET /admin/algorithms/:name/statistics", "listVersionStatistics", staff,
			"List the outcomes and latency of each version that has run", byName(s.versionStatistics)),
		on("GET /metrics", "getMetrics", anyRole, "Get metrics for Prometheus", s.gatherMetrics),
	}
}

type minutesInput struct {
	Minutes *int `query:"minutes" doc:"How many: 60 unless told, and at most 1440."`
}

func (s *Server) minutes(ctx context.Context, _ auth.Identity, in minutesInput) (db.Page[store.Minute], error) {
	count := 60
	if in.Minutes != nil {
		count = *in.Minutes
	}
	minutes, err := s.admin.Statistics.Minutes(ctx, count)
	return db.Page[store.Minute]{Items: minutes}, err
}

func (s *Server) versionStatistics(ctx context.Context, name string) (db.Page[status.VersionStatus], error) {
	versions, err := s.admin.Statistics.Versions(ctx, name)
	return db.Page[status.VersionStatus]{Items: versions}, err
}
