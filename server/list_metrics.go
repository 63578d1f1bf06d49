package server

import (
	"context"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/assay-engine/assay/admin/lists"
	"github.com/assay-engine/assay/internal/store"
)

// listMetrics has only assay_lists_known while the database is down, since the other metrics matter most then.
func (s *Server) listMetrics(ctx context.Context) prometheus.Collector {
	states, err := lists.States(ctx, s.queue.DB)
	if err != nil && !store.IsOutage(err) {
		s.log.Error("the lists' metrics cannot be read", "error", err)
	}
	return prometheus.CollectorFunc(func(out chan<- prometheus.Metric) {
		samples(out).gauge("lists_known", "0 if the lists' metrics could not be read.", flag(err == nil), nil)
		for _, state := range states {
			samples(out).list(state)
		}
	})
}

func (s samples) list(state *lists.ListState) {
	of := labels{"list": state.Name}
	s.gauge("list_version", "The live version of each list, or 0.", float64(state.LiveVersion()), of)
	s.gauge("list_held_versions", "Versions that wait to be confirmed.", float64(len(state.Held)), of)
	if live := state.Live; live != nil {
		s.gauge("list_entries", "Entries of the live version.", float64(live.Entries), of)
	}
	follow := state.Follow
	if follow == nil {
		return
	}
	s.gauge("list_fetch_failures", "Fetches in a row that have failed.", float64(follow.Failures), of)
	s.gauge("list_stale", "1 if a fetch is overdue, or the file has stopped changing.", flag(follow.Stale != ""), of)
	if at := follow.SucceededAt; at != nil {
		s.gauge("list_fetch_success_timestamp_seconds", "When a fetch last succeeded.", float64(at.Unix()), of)
	}
}
