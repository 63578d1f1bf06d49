package backtests

import (
	"context"
	"errors"
	"slices"

	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/record"
	"github.com/assay-engine/assay/internal/store"
	"github.com/assay-engine/assay/queue"
)

// JobKind names the job of a backtest or a shadow, whose subject is its id.
const JobKind = "backtest"

// Checkpoint is the job's state.
type Checkpoint struct {
	Span queue.Span       `json:"span,omitzero"` // what a backtest has yet to scan
	Feed store.FeedCursor `json:"feed,omitzero"` // how far a shadow has read

	Labelled record.CompanyRef `json:"labelled,omitzero"` // the last company whose label a backtest has counted
}

type job = queue.Job[Checkpoint]

func (b *Backtests) step(ctx context.Context, job *job) error {
	backtest, err := get(ctx, b.queue.DB, job.Subject)
	if err != nil {
		return err
	}
	examiner, err := newExaminer(ctx, b.queue, backtest)
	if err != nil {
		return err
	}
	if backtest.Shadow {
		return b.follow(ctx, job, backtest, examiner)
	}
	if err := examiner.counts.Await(ctx, job.State.Span.Before); err != nil {
		return err
	}
	batches, err := queue.Scan(ctx, b.queue, &job.State.Span, examiner.examine)
	if err != nil {
		return err
	}
	finished := false
	if job.State.Span.Done() {
		if finished, err = b.countLabels(ctx, &job.State, backtest, examiner); err != nil {
			return err
		}
	}
	if finished {
		// The first count may have had twice an evaluation that was just finishing.
		if err := b.count(ctx, backtest, job.State.Span.Before); err != nil {
			return err
		}
	}
	return save(ctx, job, backtest, batches, finished)
}

// follow examines the next page of the feed. A shadow that has been stopped has finished once it has caught up.
func (b *Backtests) follow(ctx context.Context, job *job, shadow *Backtest, examiner *examiner) error {
	stopped := !shadow.To.IsZero()
	if stopped {
		// This also files all that had finished, without which the feed would seem to end too soon.
		end, err := b.queue.History.FeedEnd(ctx)
		if err != nil {
			return err
		}
		if job.State.Feed.Reached(end) {
			return save(ctx, job, shadow, nil, true)
		}
	}
	page, err := b.queue.Follow(ctx, job.State.Feed)
	if err != nil {
		return err
	}
	if page.Next == job.State.Feed && !stopped && shadow.Status == Processing {
		return nil
	}
	if len(page.Records) > 0 {
		last := slices.MaxFunc(page.Records, func(a, b record.Record) int { return a.ID.Compare(b.ID) })
		if err := examiner.counts.Await(ctx, last.ID); err != nil {
			return err
		}
	}
	tooLate := func(rec record.Record) bool { return stopped && rec.ID.Compare(record.IDAt(shadow.To)) >= 0 }
	batches, err := queue.Examine(ctx, b.queue, slices.DeleteFunc(page.Records, tooLate), examiner.examine)
	if err != nil {
		return err
	}
	job.State.Feed = page.Next
	return save(ctx, job, shadow, batches, stopped && page.CaughtUp)
}

// save stores the counts, the changes and the checkpoint together. The backtest is as the step found it.
func save(ctx context.Context, job *job, backtest *Backtest, batches []*findings, finished bool) error {
	var changes []Entry
	for _, found := range batches {
		backtest.Merge(&found.report)
		backtest.Skipped.merge(found.skipped)
		changes = append(changes, found.changes...)
	}
	backtest.Total = max(backtest.Total, backtest.Done())
	commit := job.Save
	if finished {
		commit = job.Finish
		backtest.Skipped.Unfinished += backtest.Total - backtest.Done() // they were still open as the scan passed
	}
	return commit(ctx, func(tx *db.Tx) error {
		stored, err := get(ctx, tx, backtest.ID)
		if err != nil {
			return err
		}
		if !stored.To.Equal(backtest.To) {
			return queue.ErrSuperseded // the shadow was stopped meanwhile, so the step may have gone too far
		}
		if err := AddEntries(ctx, tx, backtest.ID, changes); err != nil {
			return err
		}
		if finished {
			return finish(tx, backtest, Processed)
		}
		backtest.Status = Processing
		return put(tx, backtest)
	})
}

// failure is an error with a reason that is fit to store. Its cause may quote a company, and goes only to the log.
type failure struct {
	reason string
	cause  error
}

func (f *failure) Error() string { return f.reason + ": " + f.cause.Error() }
func (f *failure) Unwrap() error { return f.cause }

func fail(ctx context.Context, tx *db.Tx, job *job, cause error) error {
	backtest, err := Find(ctx, tx, job.Subject)
	if err != nil || backtest == nil {
		return err
	}
	backtest.Error = "there was an internal error, which is in the server's log"
	if known, ok := errors.AsType[*failure](cause); ok {
		backtest.Error = known.reason
	}
	return finish(tx, backtest, Failed)
}
