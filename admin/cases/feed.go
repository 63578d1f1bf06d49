package cases

import (
	"context"
	"errors"

	"golang.org/x/sync/semaphore"

	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/history"
	"github.com/assay-engine/assay/internal/store"
	"github.com/assay-engine/assay/queue"
)

// A page of the feed is committed together with the cursor after it, and only from the cursor that is stored, so no
// evaluation is missed or counted twice. A job keeps up with the feed, and a reader that finds it behind does its work.

const jobKind = "cases"

const (
	pageSize = 1024
	// idleRecords is how many evaluations with no decision may be passed before the cursor is stored.
	idleRecords = 10_000
)

// reader is this process's part in that.
type reader struct {
	turn *semaphore.Weighted // guards the rest; those who wait for it mostly find their work done

	// Between a cursor that was stored and passed, no evaluation has a decision, and so none is worth a commit.
	stored, passed store.FeedCursor
	unsaved        int
}

// from is where to read on. A standby that has been promoted may have an earlier cursor than this process has seen.
func (r *reader) from(stored store.FeedCursor) store.FeedCursor {
	if !stored.Reached(r.stored) {
		return stored
	}
	return stored.Join(r.passed)
}

// Start begins at the end of the feed, the first time that any process runs: nothing before then has a decision.
func (c *Cases) Start(ctx context.Context) error {
	started := func(q db.Querier) (bool, error) { return db.One[bool](ctx, q, "SELECT 1 FROM case_feed") }
	if done, err := started(c.queue.DB); err != nil || done {
		return err
	}
	return c.queue.DB.Change(ctx, db.System, func(tx *db.Tx) error {
		if done, err := started(tx); err != nil || done {
			return err
		}
		filed, err := history.FiledThrough(ctx, tx)
		if err != nil {
			return err
		}
		if err := tx.Exec("INSERT INTO case_feed VALUES ($1)", filed); err != nil {
			return err
		}
		_, err = queue.AddJob(tx, jobKind, "", struct{}{})
		return err
	})
}

func (c *Cases) step(ctx context.Context, _ *queue.Job[struct{}]) error {
	if err := c.reader.turn.Acquire(ctx, 1); err != nil {
		return err
	}
	stored, err := readCursor(ctx, c.queue.DB)
	from := c.reader.from(stored)
	c.reader.turn.Release(1)
	if err != nil {
		return err
	}
	page, err := c.queue.Follow(ctx, from)
	if err != nil || page.Next == from {
		return err
	}
	if err := c.reader.turn.Acquire(ctx, 1); err != nil {
		return err
	}
	defer c.reader.turn.Release(1)
	return c.take(ctx, stored, page)
}

// readFiled returns once all that had been filed has had its effect.
func (c *Cases) readFiled(ctx context.Context) error {
	end, err := history.FiledThrough(ctx, c.queue.DB)
	for done := false; err == nil && !done; {
		done, err = c.readPage(ctx, end)
	}
	return err
}

func (c *Cases) readPage(ctx context.Context, end store.FeedCursor) (done bool, err error) {
	if err := c.reader.turn.Acquire(ctx, 1); err != nil {
		return false, err
	}
	defer c.reader.turn.Release(1)
	stored, err := readCursor(ctx, c.queue.DB)
	from := c.reader.from(stored)
	if err != nil || from.Reached(end) {
		return true, err
	}
	page, err := c.queue.History.Feed(ctx, from, pageSize)
	if err != nil || page.Next == from {
		return true, err // a standby that lacks the end has been promoted
	}
	return false, c.take(context.WithoutCancel(ctx), stored, page) // others are waiting for this page
}

var errOvertaken = errors.New("another reader has stored this page")

// take needs the turn. The page is of what follows the cursor that was stored, and what this process had passed.
func (c *Cases) take(ctx context.Context, stored store.FeedCursor, page history.FeedPage) error {
	decisions := decidedIn(page.Records)
	if c.reader.unsaved += len(page.Records); decisions == nil && c.reader.unsaved < idleRecords {
		c.reader.stored, c.reader.passed = stored, c.reader.from(stored).Join(page.Next)
		return nil
	}
	err := c.queue.DB.Change(ctx, db.System, func(tx *db.Tx) error {
		moved, err := tx.Count("UPDATE case_feed SET cursor = $1 WHERE cursor = $2", page.Next, stored)
		if err != nil {
			return err
		}
		if moved == 0 {
			return errOvertaken
		}
		return write(ctx, tx, func(l *ledger) error { return l.admitAll(decisions) })
	})
	if err != nil && !errors.Is(err, errOvertaken) {
		return err
	}
	c.reader.unsaved = 0
	return nil
}

func readCursor(ctx context.Context, q db.Querier) (store.FeedCursor, error) {
	return db.One[store.FeedCursor](ctx, q, "SELECT cursor FROM case_feed")
}
