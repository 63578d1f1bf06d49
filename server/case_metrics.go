package server

import (
	"context"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/assay-engine/assay/internal/store"
)

// caseMetrics has nothing while the database is down.
func (s *Server) caseMetrics(ctx context.Context) prometheus.Collector {
	backlog, err := s.admin.Cases.Backlog(ctx)
	if err != nil && !store.IsOutage(err) {
		s.log.Error("the cases' metrics cannot be read", "error", err)
	}
	return prometheus.CollectorFunc(func(out chan<- prometheus.Metric) {
		if err != nil {
			return
		}
		age := 0.0
		if backlog.Open > 0 {
			age = time.Since(backlog.Oldest).Seconds()
		}
		samples(out).gauge("open_cases", "Cases that need an analyst.", float64(backlog.Open), nil)
		samples(out).gauge("open_case_age_seconds", "How long ago the oldest of them was opened.", age, nil)
	})
}
