package admin

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"slices"
	"time"

	"github.com/assay-engine/assay/internal/record"
	"github.com/assay-engine/assay/internal/store"
	"github.com/assay-engine/assay/queue"
)

const (
	backtestKind = "backtest"

	// stretchLength is the time between checkpoints: the most work that a restart repeats, and how old progress can be.
	stretchLength = 500 * time.Millisecond

	// chunkSize is how many evaluations are read at once and handed to one processor.
	chunkSize = 128

	// turnLength is how long a processor works before it gives way, and so about the longest that a client waits for it.
	turnLength = time.Millisecond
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
		s, err := b.nextStretch(ctx, job.Subject)
		if err != nil || s == nil {
			return err
		}
		if err := s.work(ctx, stretchLength); err != nil {
			return err
		}
		if err := s.save(ctx); err != nil {
			return err
		}
	}
}

// work reads for about so long, and returns once all that it read has been examined.
func (s *stretch) work(ctx context.Context, length time.Duration) error {
	read := s.scan
	if s.backtest.Shadow {
		read = s.follow
	}
	readErr := read(ctx, time.Now().Add(length))
	return cmp.Or(readErr, s.examining.Wait())
}

// scan reads on through the shards, one after another.
func (s *stretch) scan(ctx context.Context, deadline time.Time) error {
	from, to := record.IDAt(s.backtest.From), record.IDAt(s.backtest.To)
	for !s.finished && (len(s.chunks) == 0 || time.Now().Before(deadline)) {
		records, err := s.store.Scan(ctx, s.reached.Shard, s.reached.After, to, chunkSize)
		if err != nil {
			return err
		}
		if len(records) == 0 {
			s.reached.Shard, s.reached.After = s.reached.Shard+1, from
			s.finished = s.reached.Shard == record.Shards
			continue
		}
		s.reached.After = records[len(records)-1].ID
		s.examine(ctx, records)
	}
	return nil
}

var errStretchOver = errors.New("the stretch is over")

// follow reads on through the feed. A shadow that has been stopped has finished once it has caught up.
func (s *stretch) follow(ctx context.Context, deadline time.Time) error {
	stopped, to := !s.backtest.To.IsZero(), record.IDAt(s.backtest.To)
	tooLate := func(rec record.Record) bool { return stopped && rec.ID.Compare(to) >= 0 }
	err := s.queue.OldFollow(ctx, s.reached.Feed, func(feed queue.Finished) error {
		for records := range slices.Chunk(slices.DeleteFunc(feed.Records, tooLate), chunkSize) {
			s.examine(ctx, records)
		}
		s.reached.Feed, s.finished = feed.Next, stopped && feed.CaughtUp
		if s.finished || time.Now().After(deadline) {
			return errStretchOver
		}
		return nil
	})
	if errors.Is(err, errStretchOver) {
		return nil
	}
	return err
}

func (s *stretch) save(ctx context.Context) error {
	if idle := s.reached == s.start && !s.finished && s.backtest.Status == store.BacktestProcessing; idle {
		return nil
	}
	return s.queue.Change(ctx, systemActor, func(tx *store.Tx) error { return s.write(ctx, tx) })
}

// write stores the counts, the changes and the checkpoint together. It drops the stretch if the backtest was
// cancelled or stopped meanwhile, or if a worker that was thought dead has saved the same one.
func (s *stretch) write(ctx context.Context, tx *store.Tx) error {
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
		s.finishBacktest(tx, backtest, store.BacktestProcessed)
		return nil
	}
	backtest.Status, backtest.Total = store.BacktestProcessing, max(backtest.Total, backtest.Done())
	s.store.Backtests().Put(tx, id, backtest)
	s.store.Checkpoints().Put(tx, id, &s.reached)
	return nil
}
