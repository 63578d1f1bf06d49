package store

import (
	"context"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/source"
)

// Heartbeat is how often a process must report. After three times as long it is taken for dead.
const Heartbeat = 5 * time.Second

// Process is a running `assay serve` or `assay worker`, as it last described itself.
type Process struct {
	ID        string    `json:"id"`
	Host      string    `json:"host"`
	PID       int       `json:"pid"`
	API       bool      `json:"api"`
	Worker    bool      `json:"worker"`
	StartedAt time.Time `json:"started_at"`
	SeenAt    time.Time `json:"seen_at"`

	Goroutines int    `json:"goroutines"`
	HeapBytes  uint64 `json:"heap_bytes"` // live after the last collection

	Sources    []source.Health          `json:"sources"`
	Restrained []score.AlgorithmVersion `json:"restrained"` // the versions that it runs apart, because they keep hitting limits
}

// Report is what a process has counted since its last one.
type Report struct {
	Process  Process
	Number   int // rises with each, so that one sent twice counts once
	Last     bool
	Backlog  int64
	Totals   Totals
	Versions map[score.AlgorithmVersion]*VersionStatistics
}

var (
	reportScript    = script("report")
	processesScript = script("processes")
)

// Report adds to the statistics and marks the process as alive.
func (s *Store) Report(ctx context.Context, report *Report) error {
	process, life := &report.Process, 3*Heartbeat
	if report.Last {
		life = 0
	}
	hour, minute := hourKey(process.SeenAt), numbered(process.SeenAt.Minute())

	var in invocation
	in.key(processesKey(), heartbeatsKey(), reportedKey(process.ID), hour)
	in.arg(process.ID, must(json.Marshal(process, jsontext.AllowInvalidUTF8(true))), life.Milliseconds(), report.Number)
	in.arg((MinutesKept+60)*60, minute+"backlog", report.Backlog)
	in.increments(hour, minute, report.Totals.Throughput.counters())
	in.increments(totalsKey(), "", report.Totals.counters())
	for id, version := range report.Versions {
		in.increments(runCountsKey(id.Name), numbered(id.Version), version.counters())
	}
	return reportScript.Run(ctx, s.redis, in.keys, in.args...).Err()
}

func (in *invocation) increments(key, prefix string, all counters) {
	for name, count := range all {
		if *count != 0 {
			in.key(key)
			in.arg(prefix+name, *count)
		}
	}
}

// Processes gives those that are alive, oldest first.
func (s *Store) Processes(ctx context.Context) ([]Process, error) {
	texts, err := processesScript.Run(ctx, s.redis, []string{processesKey(), heartbeatsKey()}).StringSlice()
	processes := make([]Process, len(texts))
	for i, text := range texts {
		if err := json.Unmarshal([]byte(text), &processes[i]); err != nil {
			return nil, err
		}
	}
	slices.SortFunc(processes, func(a, b Process) int { return a.StartedAt.Compare(b.StartedAt) })
	return processes, err
}
