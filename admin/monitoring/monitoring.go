// Package monitoring keeps the book current: every company's decision, under every policy. See docs/monitoring.md.
//
//   - A [Pass] goes through the book once, as when a list goes live. passes.go starts and reads them, pass_job.go takes
//     each through its stages, examiner.go judges one evaluation, and findings.go counts and stores what came of it.
//   - rechecks.go is the re-checks that are owed, for age or because a pass needs an answer that was never recorded.
//     recheck_job.go makes them, a few at a time, until each has come out complete.
//   - absences.go takes companies out of the book, and puts them back.
//   - erasures.go keeps new evaluations from outrunning an erasure.
//   - overview.go tells how it all stands.
//
// Each of the two jobs runs in one worker at a time, so two passes never make the same evaluation.
package monitoring

import (
	"context"
	"maps"
	"slices"
	"sync/atomic"

	"github.com/assay-engine/assay/internal/catalog"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/queue"
)

// Monitoring may be read by all staff, and changed by admins.
type Monitoring struct {
	queue   *queue.Queue
	erasing Erasing
	update  atomic.Pointer[listUpdate] // of the pass that this process last worked on
}

// New also teaches the queue the two jobs, and has every release start what it calls for.
func New(q *queue.Queue, erasing Erasing) *Monitoring {
	m := &Monitoring{queue: q, erasing: erasing}
	queue.Register(q, queue.Kind[struct{}]{Name: passKind, Step: m.stepPasses})
	queue.Register(q, queue.Kind[recheckState]{Name: recheckKind, Step: m.stepRechecks})
	q.OnRelease(m.onRelease)
	return m
}

func (m *Monitoring) onRelease(ctx context.Context, tx *db.Tx, before, after *catalog.Release) error {
	for _, name := range slices.Sorted(maps.Keys(after.Lists)) {
		if version := after.Lists[name]; version != before.Lists[name] {
			if err := m.start(ctx, tx, &Pass{Kind: ForList, List: name, Version: version}); err != nil {
				return err
			}
		}
	}
	if maps.Equal(before.Algorithms, after.Algorithms) {
		return nil
	}
	return m.wakeRechecks(tx) // a policy may have another recheck_after_days
}
