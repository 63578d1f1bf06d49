package comments

import (
	"context"
	"slices"
	"strconv"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/catalog"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/fault"
)

// Thread is a comment with the replies that were loaded. If they are fewer than its reply count, ask for the
// comments that have it as their parent.
type Thread struct {
	Comment
	Replies []Thread `json:"replies" db:"-"`
}

// Threads chooses comments of a version.
type Threads struct {
	Parent int `query:"parent" doc:"Give the replies to this comment, in place of the version's own comments."`
	Depth  int `query:"depth" doc:"How many levels to give: 1 unless told, at most 20."`
	db.Paging
}

const (
	// MaxThreadDepth is the most levels that one request loads. Threads themselves may be of any depth.
	MaxThreadDepth = 20

	// repliesAtOnce is the most replies that one request loads below its page.
	repliesAtOnce = 500
)

// List gives a page of comments, oldest first, each with its replies down to a depth. Nearer replies are loaded first.
func (c *Comments) List(ctx context.Context, name string, number int, which Threads) (page db.Page[Thread], err error) {
	if _, err := catalog.GetVersion(ctx, c.queue.DB, name, number); err != nil {
		return page, err
	}
	return c.ListOn(ctx, Topic{Name: name, Version: number}, which)
}

// ListOn is [Comments.List] for any topic.
func (c *Comments) ListOn(ctx context.Context, topic Topic, which Threads) (page db.Page[Thread], err error) {
	if which.Depth > MaxThreadDepth {
		return page, score.Invalid("depth", "must be at most %d; ask again with a parent to go deeper", MaxThreadDepth)
	}
	err = c.db.Snapshot(ctx, func(tx *db.Tx) (err error) {
		if which.Parent != 0 {
			if _, err := parentIn(ctx, tx, topic, which.Parent); err != nil {
				return err
			}
		}
		if page, err = repliesTo(ctx, tx, &Row{Topic: topic, ID: which.Parent}, which.Paging); err != nil {
			return err
		}
		return loadBelow(ctx, tx, page.Items, which.Depth)
	})
	return page, err
}

// repliesTo gives the version's own comments for a parent whose id is 0.
func repliesTo(ctx context.Context, q db.Querier, parent *Row, paging db.Paging) (db.Page[Thread], error) {
	after, err := paging.Offset()
	if err != nil {
		return db.Page[Thread]{}, err
	}
	cursor := func(thread *Thread) string { return strconv.Itoa(thread.ID) }
	return db.PageOf(ctx, q, paging, cursor,
		selectComments+"WHERE parent = $1 AND name = $2 AND version = $3 AND case_id = $4 AND id > $5 ORDER BY id",
		parent.ID, parent.Name, parent.Version, parent.Case, after)
}

// loadBelow adds replies level by level, and then everyone's votes.
func loadBelow(ctx context.Context, q db.Querier, top []Thread, depth int) error {
	var loaded []*Comment
	room := repliesAtOnce
	for level := [][]Thread{top}; len(level) > 0; depth-- {
		var below [][]Thread
		for _, siblings := range level {
			for i := range siblings {
				thread := &siblings[i]
				loaded = append(loaded, &thread.Comment)
				if depth <= 1 || thread.ReplyCount == 0 || room == 0 {
					continue
				}
				page, err := repliesTo(ctx, q, &thread.Row, db.Paging{Limit: room})
				if err != nil {
					return err
				}
				thread.Replies, below, room = page.Items, append(below, page.Items), room-len(page.Items)
			}
		}
		level = below
	}
	return loadVotes(ctx, q, loaded...)
}

// withThread names the ids of comment $1 and of all below it.
const withThread = `WITH RECURSIVE thread (id) AS (
	SELECT id FROM comments WHERE id = $1
	UNION ALL SELECT reply.id FROM thread JOIN comments reply ON reply.parent = thread.id) `

// Delete removes a comment with all its replies, for its author or an admin.
func (c *Comments) Delete(ctx context.Context, who auth.Identity, id int) error {
	return c.delete(ctx, who, id, func(int) bool { return true })
}

// DeleteAsSeen is [Comments.Delete] for a person who was shown these replies. It is refused if there is any other.
func (c *Comments) DeleteAsSeen(ctx context.Context, who auth.Identity, id int, replies []int) error {
	return c.delete(ctx, who, id, func(reply int) bool { return slices.Contains(replies, reply) })
}

func (c *Comments) delete(ctx context.Context, who auth.Identity, id int, seen func(reply int) bool) error {
	_, err := c.change(ctx, who, id, func(tx *db.Tx, comment *Comment) error {
		if comment.CreatedBy != tx.Actor && !who.Has(auth.Admin) {
			return fault.Forbidden.Errorf("only %s or an admin can delete this comment", comment.CreatedBy)
		}
		replies, err := db.All[int](ctx, tx, withThread+"SELECT id FROM thread WHERE id <> $1", id)
		if err != nil {
			return err
		}
		if slices.ContainsFunc(replies, func(reply int) bool { return !seen(reply) }) {
			return fault.Conflict.Errorf("nothing was deleted, because this comment has replies that the page has not " +
				"shown you: reload it, or open the rest of the thread, and read them first")
		}
		err = tx.Exec(withThread+"DELETE FROM comment_votes WHERE comment_id IN (SELECT id FROM thread)", id)
		if err != nil {
			return err
		}
		audit(tx, "comment.delete", comment)
		return tx.Exec(withThread+"DELETE FROM comments WHERE id IN (SELECT id FROM thread)", id)
	})
	return err
}
