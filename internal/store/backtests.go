package store

import (
	"context"
	"slices"
	"strconv"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/assay-engine/assay/engine"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/record"
)

// BacktestStatus is how far a backtest has come.
type BacktestStatus string

// The report of a cancelled backtest covers what it had examined by then.
const (
	BacktestWaiting    BacktestStatus = "waiting"
	BacktestProcessing BacktestStatus = "processing"
	BacktestProcessed  BacktestStatus = "processed"
	BacktestCancelled  BacktestStatus = "cancelled"
)

// Finished reports whether the status is final.
func (s BacktestStatus) Finished() bool { return s == BacktestProcessed || s == BacktestCancelled }

// Backtest compares a version with stored decisions. A shadow is a backtest of the decisions yet to come.
type Backtest struct {
	ID      string         `json:"id"`
	Name    string         `json:"name"`
	Version int            `json:"version"`
	Shadow  bool           `json:"shadow"`
	Status  BacktestStatus `json:"status"`
	Scope

	CreatedAt  time.Time  `json:"created_at"`
	CreatedBy  string     `json:"created_by"`
	FinishedAt *time.Time `json:"finished_at"`

	// Total is the evaluations in the time range. Each is in the end either examined or skipped.
	Total   int     `json:"total"`
	Skipped Skipped `json:"skipped"`
	engine.Report
}

// Done is how many of the total have been dealt with.
func (b *Backtest) Done() int { return b.Examined + b.Skipped.Total() }

// Scope chooses the evaluations of a backtest. Its zero value chooses all.
type Scope struct {
	From  time.Time `json:"from,omitzero"` // of creation: from is included and to is not
	To    time.Time `json:"to,omitzero"`
	Where string    `json:"where,omitempty"`
}

// Skipped counts the evaluations that a backtest did not examine, by cause.
type Skipped struct {
	Unfinished   int `json:"unfinished"` // still open, or timed out before any algorithm was selected
	Erased       int `json:"erased"`
	Damaged      int `json:"damaged"`
	FilteredOut  int `json:"filtered_out"`
	FilterFailed int `json:"filter_failed"` // the filter gave an error, as for a field that the company lacks
}

// Total adds up the causes.
func (s Skipped) Total() int {
	return s.Unfinished + s.Erased + s.Damaged + s.FilteredOut + s.FilterFailed
}

// Merge adds other counts.
func (s *Skipped) Merge(other Skipped) {
	s.Unfinished += other.Unfinished
	s.Erased += other.Erased
	s.Damaged += other.Damaged
	s.FilteredOut += other.FilteredOut
	s.FilterFailed += other.FilterFailed
}

// Checkpoint is how far a backtest has read through the shards, or a shadow through the feed.
type Checkpoint struct {
	Shard record.Shard `json:"shard"`
	After record.ID    `json:"after"`
	Feed  FeedCursor   `json:"feed"`
}

// Backtests is keyed by id, and holds shadows too.
func (s *Store) Backtests() Table[Backtest] { return Table[Backtest]{s, "backtest"} }

// Checkpoints has a row for the id of each backtest that has yet to finish.
func (s *Store) Checkpoints() Table[Checkpoint] { return Table[Checkpoint]{s, "checkpoint"} }

// BacktestIDs lists the ids of each version's backtests, as rows of that version.
func (s *Store) BacktestIDs() Table[string] { return Table[string]{s, "backtest id"} }

// ShadowIDs gives the id of a version's latest shadow.
func (s *Store) ShadowIDs() Table[string] { return Table[string]{s, "shadow id"} }

// CountBetween counts what [Store.Scan] would read in all shards.
func (s *Store) CountBetween(ctx context.Context, after, before record.ID) (total int, err error) {
	counts, err := eachShard(ctx, s, func(pipe redis.Pipeliner, shard record.Shard) *redis.IntCmd {
		return pipe.ZLexCount(ctx, timelineKey(shard), "("+raw(after), "("+raw(before))
	})
	for _, count := range counts {
		total += int(count.Val())
	}
	return total, err
}

// Changed is all that a backtest keeps of one evaluation, so it holds no personal data.
type Changed struct {
	ID record.ID
	engine.Transition
}

// entry is the ID and a byte for each outcome.
func (c Changed) entry() []byte {
	return append(c.ID[:], byte(slices.Index(engine.Outcomes, c.Before)), byte(slices.Index(engine.Outcomes, c.After)))
}

func changedOf(entry *string) (Changed, error) {
	outcomes := (*entry)[len(record.ID{}):]
	return Changed{idOf(*entry), engine.Transition{Before: engine.Outcomes[outcomes[0]], After: engine.Outcomes[outcomes[1]]}}, nil
}

// AddChanges appends to a backtest's changes of one kind.
func (s *Store) AddChanges(tx *Tx, backtest string, kind engine.ChangeKind, changes []Changed) {
	const atOnce = 1000 // a script's stack holds the arguments of one command
	for some := range slices.Chunk(changes, atOnce) {
		entries := make([]any, len(some))
		for i, changed := range some {
			entries[i] = changed.entry()
		}
		tx.write("RPUSH", changesKey(backtest, string(kind)), entries...)
	}
}

// Changes reads a backtest's changes of one kind, in the order in which it found them.
func (s *Store) Changes(ctx context.Context, backtest string, kind engine.ChangeKind, paging db.Paging) (db.Page[Changed], error) {
	start, err := paging.Offset()
	if err != nil {
		return db.Page[Changed]{}, err
	}
	limit := paging.Size()
	next := int64(start) + int64(limit)
	entries, err := s.redis.LRange(ctx, changesKey(backtest, string(kind)), int64(start), next).Result()
	if err != nil {
		return db.Page[Changed]{}, err
	}
	page := db.Page[string]{Items: entries}
	if len(entries) > limit {
		page = db.Page[string]{Items: entries[:limit], Next: new(strconv.FormatInt(next, 10))}
	}
	return db.MapPage(page, changedOf)
}
