package store

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/assay-engine/assay/engine/score"
)

// Throughput counts evaluations as they finish.
type Throughput struct {
	Finished   int64 `json:"finished"` // those that timed out included
	TimedOut   int64 `json:"timed_out"`
	RunsFailed int64 `json:"runs_failed"`
}

// Totals is all that has finished since the first start.
type Totals struct {
	Throughput
	Latency Latency `json:"latency"` // from acceptance to finish
}

// Minute is what finished in one minute.
type Minute struct {
	At time.Time `json:"at"`
	Throughput
	Backlog int64 `json:"backlog"` // the highest that was seen
}

// VersionStatistics counts the runs of one version in finished evaluations, or for a policy its decisions.
type VersionStatistics struct {
	score.AlgorithmVersion
	Positive     int64 `json:"positive"`
	Negative     int64 `json:"negative"`
	Inconclusive int64 `json:"inconclusive"`
	Failed       int64 `json:"failed"`
	TimedOut     int64 `json:"timed_out"`

	// A policy that fails counts among both the failed and the reviews.
	Approve int64 `json:"approve,omitzero"`
	Review  int64 `json:"review,omitzero"`
	Decline int64 `json:"decline,omitzero"`

	// These two are among the failed.
	Backstops  int64 `json:"backstops"`   // ended by the clock, or by a fault of the interpreter
	OverBudget int64 `json:"over_budget"` // ended by any other limit, such as fuel or memory

	Latency Latency `json:"latency"`
}

// Runs is the number of runs, however they ended.
func (v VersionStatistics) Runs() int64 {
	return v.Positive + v.Negative + v.Inconclusive + v.Failed + v.TimedOut
}

// Decisions is the number of a policy's decisions.
func (v VersionStatistics) Decisions() int64 { return v.Approve + v.Review + v.Decline }

// counters names the numbers of a struct as the fields of a hash, for both writing and reading.
type counters map[string]*int64

func (t *Throughput) counters() counters {
	return counters{"finished": &t.Finished, "timed_out": &t.TimedOut, "runs_failed": &t.RunsFailed}
}

func (t *Totals) counters() counters { return t.Latency.with(t.Throughput.counters()) }

func (v *VersionStatistics) counters() counters {
	return v.Latency.with(counters{
		"positive": &v.Positive, "negative": &v.Negative, "inconclusive": &v.Inconclusive, "failed": &v.Failed,
		"timed_out": &v.TimedOut, "backstops": &v.Backstops, "over_budget": &v.OverBudget,
		"approve": &v.Approve, "review": &v.Review, "decline": &v.Decline,
	})
}

func (c counters) read(hash map[string]string, prefix string) {
	for name, count := range c {
		*count, _ = strconv.ParseInt(hash[prefix+name], 10, 64)
	}
}

// numbered starts the fields of one minute or one version.
func numbered(number int) string { return strconv.Itoa(number) + ":" }

// Totals reads what every process has reported.
func (s *Store) Totals(ctx context.Context) (totals Totals, err error) {
	hash, err := s.redis.HGetAll(ctx, totalsKey()).Result()
	totals.counters().read(hash, "")
	totals.Latency.summarize()
	return totals, err
}

// MinutesKept is how far back [Store.Minutes] can see.
const MinutesKept = 24 * 60

// Minutes gives the last so many minutes, oldest first and with no gaps. The last is the present one.
func (s *Store) Minutes(ctx context.Context, count int) ([]Minute, error) {
	now := score.Now().Truncate(time.Minute)
	minutes := make([]Minute, count)
	hours := map[string]*redis.MapStringStringCmd{}
	pipe := s.redis.Pipeline()
	for i := range minutes {
		minutes[i].At = now.Add(time.Duration(i+1-count) * time.Minute)
		if key := hourKey(minutes[i].At); hours[key] == nil {
			hours[key] = pipe.HGetAll(ctx, key)
		}
	}
	if _, err := pipe.Exec(ctx); err != nil {
		return nil, err
	}
	for i := range minutes {
		minute := &minutes[i]
		fields := minute.counters()
		fields["backlog"] = &minute.Backlog
		fields.read(hours[hourKey(minute.At)].Val(), numbered(minute.At.Minute()))
	}
	return minutes, nil
}

// VersionStatistics gives those of every version of the algorithms that has run, each algorithm's in order.
func (s *Store) VersionStatistics(ctx context.Context, names ...string) ([]VersionStatistics, error) {
	hashes := make([]*redis.MapStringStringCmd, len(names))
	pipe := s.redis.Pipeline()
	for i, name := range names {
		hashes[i] = pipe.HGetAll(ctx, runCountsKey(name))
	}
	if _, err := pipe.Exec(ctx); err != nil {
		return nil, err
	}
	var all []VersionStatistics
	for i, hash := range hashes {
		for _, version := range numbersIn(hash.Val()) {
			one := VersionStatistics{AlgorithmVersion: score.AlgorithmVersion{Name: names[i], Version: version}}
			one.counters().read(hash.Val(), numbered(version))
			one.Latency.summarize()
			all = append(all, one)
		}
	}
	return all, nil
}

func numbersIn(hash map[string]string) []int {
	numbers := map[int]bool{}
	for field := range hash {
		prefix, _, _ := strings.Cut(field, ":")
		number, _ := strconv.Atoi(prefix)
		numbers[number] = true
	}
	return slices.Sorted(maps.Keys(numbers))
}
