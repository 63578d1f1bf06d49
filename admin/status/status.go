// Package status is how the whole service is doing: its backlog, its processes, and how versions and sources fare.
// The counters are in Redis, where every process adds to them, since losing them loses no decision.
package status

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/catalog"
	"github.com/assay-engine/assay/internal/source"
	"github.com/assay-engine/assay/internal/store"
	"github.com/assay-engine/assay/queue"
)

// Statistics is how the whole service is doing. It holds no company data, and lags other processes by about a second.
type Statistics struct {
	store *store.Store
	queue *queue.Queue
}

// New sets up the statistics.
func New(q *queue.Queue) *Statistics { return &Statistics{store: q.Store, queue: q} }

// Status is the service at this moment.
type Status struct {
	Refusal string `json:"refusal,omitempty"` // why this process takes no new work

	Backlog           int64   `json:"backlog"`             // evaluations that have yet to finish
	BacklogAgeSeconds float64 `json:"backlog_age_seconds"` // of the oldest

	Unfiled           int64   `json:"unfiled"`             // finished evaluations and idempotency keys, still in Redis
	UnfiledAgeSeconds float64 `json:"unfiled_age_seconds"` // of the oldest

	Totals     store.Totals    `json:"totals"`
	Algorithms []VersionStatus `json:"algorithms"` // the live versions
	Policies   []VersionStatus `json:"policies"`   // likewise
	Sources    []source.Health `json:"sources"`    // summed over the live processes, with the worst of their breakers
	Processes  []store.Process `json:"processes"`
}

// VersionStatus is how one version has fared.
type VersionStatus struct {
	store.VersionStatistics

	// Restrained is set while it keeps hitting limits, and some process therefore runs it apart from the others.
	Restrained bool `json:"restrained"`
}

// Status reads the present state.
func (s *Statistics) Status(ctx context.Context) (*Status, error) {
	s.catchUp(ctx)
	processes, err := s.store.Processes(ctx)
	if err != nil {
		return nil, err
	}
	configs, err := catalog.AllSources(ctx, s.queue.DB)
	if err != nil {
		return nil, err
	}
	status := &Status{Processes: processes, Sources: sourcesOf(configs, processes)}
	if refusal := s.queue.History.Ready(); refusal != nil {
		status.Refusal = refusal.Error()
	}
	if status.Totals, err = s.store.Totals(ctx); err != nil {
		return nil, err
	}
	if err := s.addLiveVersions(ctx, status); err != nil {
		return nil, err
	}
	if status.Backlog, err = s.store.Backlog(ctx); err != nil {
		return nil, err
	}
	unfiled, err := s.store.FilingBacklog(ctx)
	if err != nil {
		return nil, err
	}
	status.Unfiled, status.UnfiledAgeSeconds = unfiled.Count, unfiled.Age.Round(time.Millisecond).Seconds()
	oldest, err := s.store.OldestOpen(ctx)
	if !oldest.IsZero() {
		status.BacklogAgeSeconds = time.Since(oldest).Round(time.Millisecond).Seconds()
	}
	return status, err
}

// Minutes gives the last so many minutes, oldest first and with no gaps.
func (s *Statistics) Minutes(ctx context.Context, count int) ([]store.Minute, error) {
	if count < 1 || count > store.MinutesKept {
		return nil, score.Invalid("minutes", "must be from 1 to %d", store.MinutesKept)
	}
	s.catchUp(ctx)
	return s.store.Minutes(ctx, count)
}

// Versions gives every version of an algorithm that has run, oldest first.
func (s *Statistics) Versions(ctx context.Context, name string) ([]VersionStatus, error) {
	if _, err := s.queue.Catalog.Algorithm(ctx, name, 1); err != nil {
		return nil, err
	}
	s.catchUp(ctx)
	processes, err := s.store.Processes(ctx)
	if err != nil {
		return nil, err
	}
	counted, err := s.store.VersionStatistics(ctx, name)
	versions := make([]VersionStatus, len(counted))
	for i, version := range counted {
		versions[i] = statusOf(version, processes)
	}
	return versions, err
}

// catchUp lets a caller see what this process has just done for it. A Redis too full to be told can still be read.
func (s *Statistics) catchUp(ctx context.Context) { _ = s.queue.Report(ctx) }

func (s *Statistics) addLiveVersions(ctx context.Context, status *Status) error {
	stored, err := catalog.CurrentRelease(ctx, s.queue.DB)
	if err != nil {
		return err
	}
	release, err := s.queue.Catalog.BareRelease(ctx, stored.Number)
	if err != nil {
		return err
	}
	counted, err := s.store.VersionStatistics(ctx, slices.Sorted(maps.Keys(stored.Algorithms))...)
	if err != nil {
		return err
	}
	for _, script := range release.Scripts() {
		live := store.VersionStatistics{AlgorithmVersion: script.ID()}
		isLive := func(v store.VersionStatistics) bool { return v.AlgorithmVersion == script.ID() }
		if at := slices.IndexFunc(counted, isLive); at >= 0 {
			live = counted[at]
		}
		if script.IsPolicy() {
			status.Policies = append(status.Policies, statusOf(live, status.Processes))
		} else {
			status.Algorithms = append(status.Algorithms, statusOf(live, status.Processes))
		}
	}
	return nil
}

func statusOf(version store.VersionStatistics, processes []store.Process) VersionStatus {
	return VersionStatus{version, slices.ContainsFunc(processes, func(process store.Process) bool {
		return slices.Contains(process.Restrained, version.AlgorithmVersion)
	})}
}

func sourcesOf(configs []source.Config, processes []store.Process) []source.Health {
	var reports []source.Health
	for _, process := range processes {
		reports = append(reports, process.Sources...)
	}
	return source.Sum(configs, reports)
}
