// Package cases is where people settle what a policy could not. It never alters an evaluation: it adds to the
// decisions in force, which package history reads, and to the clearings, which the catalog gives to the engine.
//
//   - case.go is a case and its events, and detail.go all that an analyst is shown of one.
//   - feed.go follows the feed, and admit.go says what each evaluation does to its company's case.
//     standing.go is whether an analyst's decision still stands.
//   - ledger.go gathers what one change writes.
//   - list.go is the queue, and hold.go hands its cases out.
//   - resolve.go resolves, overrides and reopens. clearings.go lists what was cleared, and withdraw.go takes it back.
//   - discussion.go puts threads on a case, and erase.go follows an erasure.
package cases

import (
	"context"
	"strconv"

	"golang.org/x/sync/semaphore"

	"github.com/assay-engine/assay/admin/comments"
	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/fault"
	"github.com/assay-engine/assay/queue"
)

// Cases may be read by every role, and worked by analysts.
type Cases struct {
	queue    *queue.Queue
	comments *comments.Comments
	reader   reader
}

// New teaches the queue the job of cases, and has every read of a company's decision wait for it.
func New(q *queue.Queue) *Cases {
	c := &Cases{queue: q, comments: comments.New(q), reader: reader{turn: semaphore.NewWeighted(1)}}
	queue.Register(q, queue.Kind[struct{}]{Name: jobKind, Step: c.step})
	q.History.AwaitDecisions = c.readFiled
	return c
}

// catchUp returns once all that had finished has had its effect, so a client that has its review can read its case.
func (c *Cases) catchUp(ctx context.Context) error {
	if err := c.queue.History.CatchUp(ctx); err != nil {
		return err
	}
	return c.readFiled(ctx)
}

// change makes an analyst's change to the cases as they are after every evaluation that has finished.
func (c *Cases) change(ctx context.Context, who auth.Identity, decide func(*ledger) error) error {
	if err := who.Require(auth.Analyst); err != nil {
		return err
	}
	if err := c.catchUp(ctx); err != nil {
		return err
	}
	return c.queue.DB.Change(ctx, who.Actor(), func(tx *db.Tx) error { return write(ctx, tx, decide) })
}

func get(ctx context.Context, q db.Querier, id int) (*Row, error) {
	row, err := db.Find[Row](ctx, q, "SELECT * FROM cases WHERE id = $1", id)
	if err == nil && row == nil {
		return nil, fault.NotFound.Errorf("there is no case %d", id)
	}
	return row, err
}

// AuditSubject is what the audit log calls a case.
func AuditSubject(id int) string { return "case " + strconv.Itoa(id) }
