package admin

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"slices"
	"time"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/store"
	"github.com/assay-engine/assay/queue"
)

const (
	backtestKind = "backtest"

	// stretchLength is the time between checkpoints: the most work that a restart repeats, and how old progress can be.
	stretchLength = 500 * time.Millisecond

	// chunkSize is how many evaluations a processor takes between two chances to yield.
	chunkSize = 128
)

// backtester is the job of backtests and shadows.
type backtester struct {
	services

	// processors is shared by all backtests, so that ten of them take no more from live traffic than one.
	processors chan struct{}
}

func newBacktester(shared services) backtester {
	return backtester{shared, make(chan struct{}, runtime.GOMAXPROCS(0))}
}

// run works stretch by stretch. Each starts from what is stored, so a restart is no special case.
func (b backtester) run(ctx context.Context, job *store.Job) error {
	for {
		start, err := b.store.Checkpoints().Find(ctx, job.Subject)
		if err != nil || start == nil {
			return err
		}
		s, err := b.newStretch(ctx, job.Subject, *start)
		if err != nil {
			return err
		}
		read := s.scan
		if s.backtest.Shadow {
			read = s.follow
		}
		if err := cmp.Or(read(ctx), s.examining.Wait()); err != nil {
			return err
		}
		if s.idle() {
			continue
		}
		if err := b.queue.Change(ctx, "system", func(tx *store.Tx) error { return s.save(ctx, tx) }); err != nil {
			return err
		}
	}
}

// scan reads on through the shards, one after another.
func (s *stretch) scan(ctx context.Context) error {
	from, to := store.IDAt(s.backtest.From), store.IDAt(s.backtest.To)
	for !s.finished && time.Now().Before(s.deadline) {
		records, err := s.store.Scan(ctx, s.reached.Shard, s.reached.After, to, chunkSize)
		if err != nil {
			return err
		}
		if len(records) == 0 {
			s.reached.Shard, s.reached.After = s.reached.Shard+1, from
			s.finished = s.reached.Shard == store.Shards
			continue
		}
		s.reached.After = records[len(records)-1].ID
		s.examine(ctx, records)
	}
	return nil
}

var errStretchOver = errors.New("the stretch is over")

// follow reads on through the feed. A shadow that has been stopped has finished once it has caught up.
func (s *stretch) follow(ctx context.Context) error {
	stopped, to := !s.backtest.To.IsZero(), store.IDAt(s.backtest.To)
	tooLate := func(record store.Record) bool { return stopped && record.ID.Compare(to) >= 0 }
	err := s.queue.Follow(ctx, s.reached.Feed, func(feed queue.Finished) error {
		for records := range slices.Chunk(slices.DeleteFunc(feed.Records, tooLate), chunkSize) {
			s.examine(ctx, records)
		}
		s.reached.Feed, s.finished = feed.Next, stopped && feed.CaughtUp
		if s.finished || time.Now().After(s.deadline) {
			return errStretchOver
		}
		return nil
	})
	if errors.Is(err, errStretchOver) {
		return nil
	}
	return err
}

// idle reports whether the stretch has nothing to save.
func (s *stretch) idle() bool {
	return s.reached == s.start && !s.finished && s.backtest.Status == score.Processing
}

// save writes the counts, the changes and the checkpoint together. It drops the stretch if the backtest was
// cancelled or stopped meanwhile, or if a worker that was thought dead has saved the same one.
func (s *stretch) save(ctx context.Context, tx *store.Tx) error {
	id := s.backtest.ID
	checkpoint, checkpointErr := s.store.Checkpoints().Find(ctx, id)
	backtest, backtestErr := s.store.Backtests().Get(ctx, id)
	if err := cmp.Or(checkpointErr, backtestErr); err != nil || checkpoint == nil || *checkpoint != s.start || !backtest.To.Equal(s.backtest.To) {
		return err
	}
	found := s.sum()
	backtest.Merge(&found.report)
	backtest.Skipped.Merge(found.skipped)
	for kind, changes := range found.changes {
		s.store.AddChanges(tx, id, kind, changes)
	}
	if s.finished {
		backtest.Total = backtest.Done()
		s.finishBacktest(tx, backtest, score.Processed)
		return nil
	}
	backtest.Status, backtest.Total = score.Processing, max(backtest.Total, backtest.Done())
	s.store.Backtests().Put(tx, id, backtest)
	s.store.Checkpoints().Put(tx, id, &s.reached)
	return nil
}
