package queue

import (
	"context"
	"errors"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/assay-engine/assay/internal/record"
)

const (
	// scanFor is the time between checkpoints: the most work that a restart repeats, and how old progress can be.
	scanFor = 500 * time.Millisecond
	// scanBatch is how many evaluations are read at once and handed to one processor.
	scanBatch = 128
	// turnLength is how long a processor works before it gives way, and so about the longest that a client waits for it.
	turnLength = time.Millisecond
)

// Span is the filed evaluations between two IDs that a scan has yet to read. It is a job's checkpoint.
type Span struct {
	After  record.ID `json:"after"`
	Before record.ID `json:"before"`
}

// Done reports whether nothing is left.
func (s Span) Done() bool { return s.After.Compare(s.Before) >= 0 }

// Scan is the one way through stored evaluations, in order of time. It examines them for about half a second, on all
// processors and giving way to live traffic, and moves the span past them. Each batch gathers its findings in a T.
func Scan[T any](
	ctx context.Context, q *Queue, span *Span, examine func(context.Context, record.Record, *T) error,
) ([]*T, error) {
	if span.Done() {
		return nil, nil
	}
	rest := *span
	findings, err := ScanFrom(ctx, q, func() ([]record.Record, bool, error) {
		records, err := q.History.Scan(ctx, rest.After, rest.Before, scanBatch)
		if rest.After = rest.Before; len(records) > 0 {
			rest.After = records[len(records)-1].ID
		}
		return records, !rest.Done(), err
	}, examine)
	if err == nil {
		*span = rest
	}
	return findings, err
}

// ScanFrom is [Scan] in an order of the caller's. It calls next until that has no more, or the time is up.
func ScanFrom[T any](
	ctx context.Context, q *Queue, next func() (records []record.Record, more bool, err error),
	examine func(context.Context, record.Record, *T) error,
) ([]*T, error) {
	e := examiner[T]{queue: q, examine: examine}
	var err error
	for deadline, more := time.Now().Add(scanFor), true; more && err == nil && time.Now().Before(deadline); {
		var records []record.Record
		free, began := q.takeProcessor(), time.Now()
		err = recovered(func() (err error) { // a panic must not keep the processor
			records, more, err = next()
			return err
		})
		if q.charge(computing, time.Since(began)); err == nil && len(records) > 0 {
			e.start(ctx, free, records)
		} else {
			free()
		}
	}
	if err := errors.Join(err, e.running.Wait()); err != nil {
		return nil, err
	}
	return e.findings, nil
}

// Examine is [Scan] for records in hand.
func Examine[T any](
	ctx context.Context, q *Queue, records []record.Record, examine func(context.Context, record.Record, *T) error,
) ([]*T, error) {
	e := examiner[T]{queue: q, examine: examine}
	for batch := range slices.Chunk(records, scanBatch) {
		e.start(ctx, q.takeProcessor(), batch)
	}
	return e.findings, e.running.Wait()
}

type examiner[T any] struct {
	queue    *Queue
	examine  func(context.Context, record.Record, *T) error
	running  errgroup.Group
	findings []*T
}

// start examines records on a processor that has been taken, and then frees it.
func (e *examiner[T]) start(ctx context.Context, free func(), records []record.Record) {
	found := new(T)
	e.findings = append(e.findings, found)
	e.running.Go(func() error {
		defer free()
		return recovered(func() error { return e.run(ctx, records, found) })
	})
}

func (e *examiner[T]) run(ctx context.Context, records []record.Record, found *T) error {
	began := time.Now()
	for i, stored := range records {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := e.examine(ctx, stored, found); err != nil {
			return err
		}
		if worked := time.Since(began); worked > turnLength || i == len(records)-1 {
			e.queue.yield(ctx, computing, worked)
			began = time.Now()
		}
	}
	return nil
}
