package server

import (
	"context"
	"reflect"
	"strconv"

	"github.com/gofiber/fiber/v2"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	dto "github.com/prometheus/client_model/go"
	"github.com/prometheus/common/expfmt"

	"github.com/assay-engine/assay/admin/status"
	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/store"
)

// gatherMetrics gives this process's own metrics, and those of the whole service: workers have no port to scrape.
func (s *Server) gatherMetrics(ctx context.Context, _ auth.Identity, _ none) (exposition, error) {
	status, err := s.admin.Statistics.Status(ctx)
	if err != nil {
		return nil, err
	}
	registry := prometheus.NewRegistry()
	registry.MustRegister(
		collectors.NewGoCollector(),
		collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}),
		s.requests,
		s.listMetrics(ctx),
		s.caseMetrics(ctx),
		prometheus.CollectorFunc(func(out chan<- prometheus.Metric) { samples(out).service(status, s.store.Fullness()) }),
	)
	return registry.Gather()
}

// exposition is a reply in Prometheus's text format.
type exposition []*dto.MetricFamily

func (exposition) schema() reflect.Type { return reflect.TypeFor[string]() }

func (e exposition) send(c *fiber.Ctx) error {
	c.Set(fiber.HeaderContentType, string(expfmt.NewFormat(expfmt.TypeTextPlain)))
	for _, family := range e {
		if _, err := expfmt.MetricFamilyToText(c, family); err != nil {
			return err
		}
	}
	return nil
}

type (
	samples chan<- prometheus.Metric
	labels  = prometheus.Labels
)

func (s samples) service(status *status.Status, fullness float64) {
	s.gauge("ready", "1 while this process takes new work.", flag(status.Refusal == ""), nil)
	s.gauge("redis_fullness_ratio", "How full the fullest master is; new work is refused at 1.", fullness, nil)
	s.gauge("backlog", "Evaluations that have yet to finish.", float64(status.Backlog), nil)
	s.gauge("backlog_age_seconds", "How long the oldest of them has waited.", status.BacklogAgeSeconds, nil)
	s.gauge("unfiled", "Finished evaluations and idempotency keys that are still in Redis.", float64(status.Unfiled), nil)
	s.gauge("unfiled_age_seconds", "How long the oldest of them has waited.", status.UnfiledAgeSeconds, nil)

	totals := &status.Totals
	for name, count := range map[string]int64{"processed": totals.Finished - totals.TimedOut, "timed_out": totals.TimedOut} {
		s.counter("evaluations_total", "Finished evaluations.", count, labels{"status": name})
	}
	s.histogram("evaluation_duration_seconds", "Time from acceptance to finish.", &totals.Latency, nil)
	for i := range status.Algorithms {
		s.version(&status.Algorithms[i])
	}
	for i := range status.Policies {
		s.policy(&status.Policies[i])
	}
	var workers float64
	for i := range status.Processes {
		s.process(&status.Processes[i])
		workers += flag(status.Processes[i].Worker)
	}
	s.gauge("workers", "Live processes that run workers.", workers, nil)
}

func (s samples) version(v *status.VersionStatus) {
	name, version := v.Name, strconv.Itoa(v.Version)
	outcomes := map[string]int64{
		"positive": v.Positive, "negative": v.Negative, "inconclusive": v.Inconclusive, "failed": v.Failed,
		"timed_out": v.TimedOut,
	}
	for outcome, count := range outcomes {
		s.counter("runs_total", "Runs of finished evaluations.", count,
			labels{"algorithm": name, "version": version, "outcome": outcome})
	}
	of := labels{"algorithm": name, "version": version}
	s.counter("run_backstops_total", "Runs ended by the clock or by a fault of the interpreter.", v.Backstops, of)
	s.counter("runs_over_budget_total", "Runs ended by any other limit.", v.OverBudget, of)
	s.gauge("algorithm_restrained", "1 while the version is run apart, because it keeps hitting limits.",
		flag(v.Restrained), of)
	s.histogram("run_duration_seconds", "Time that a run took, its calls included.", &v.Latency, of)
}

func (s samples) policy(v *status.VersionStatus) {
	name, version := v.Name, strconv.Itoa(v.Version)
	for decision, count := range map[string]int64{"approve": v.Approve, "review": v.Review, "decline": v.Decline} {
		s.counter("decisions_total", "Decisions of finished evaluations.", count,
			labels{"policy": name, "version": version, "decision": decision})
	}
	s.counter("policy_failures_total", "Reviews that came of a fault in the policy.", v.Failed,
		labels{"policy": name, "version": version})
}

func (s samples) process(p *store.Process) {
	s.gauge("process_goroutines", "Goroutines of each live process.", float64(p.Goroutines),
		labels{"process": p.ID, "host": p.Host})
	s.gauge("process_heap_bytes", "Live heap of each live process.", float64(p.HeapBytes),
		labels{"process": p.ID, "host": p.Host})
	for _, source := range p.Sources {
		of := labels{"process": p.ID, "source": source.Name}
		s.counter("source_calls_total", "Attempts to reach the source.", source.Calls, of)
		s.counter("source_cache_hits_total", "Questions answered without a call.", source.CacheHits, of)
		s.counter("source_failures_total", "Questions that got no answer.", source.Failures, of)
		s.gauge("source_breaker_open", "1 unless the circuit breaker is closed.", flag(source.Breaker != "closed"), of)
	}
}

func (s samples) gauge(name, help string, value float64, of labels) {
	s <- prometheus.MustNewConstMetric(prometheus.NewDesc("assay_"+name, help, nil, of), prometheus.GaugeValue, value)
}

func (s samples) counter(name, help string, count int64, of labels) {
	s <- prometheus.MustNewConstMetric(prometheus.NewDesc("assay_"+name, help, nil, of), prometheus.CounterValue,
		float64(count))
}

func (s samples) histogram(name, help string, latency *store.Latency, of labels) {
	buckets, within := map[float64]uint64{}, uint64(0)
	for i, bound := range store.LatencyBounds {
		within += uint64(latency.Buckets[i])
		buckets[bound/1000] = within
	}
	s <- prometheus.MustNewConstHistogram(prometheus.NewDesc("assay_"+name, help, nil, of), uint64(latency.Count()),
		float64(latency.Microseconds)/1e6, buckets)
}

func flag(set bool) float64 {
	if set {
		return 1
	}
	return 0
}
