package admin

import (
	"cmp"
	"context"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/fault"
	"github.com/assay-engine/assay/internal/store"
	"github.com/assay-engine/assay/queue"
)

// Thread is a comment with the replies that were loaded. If they are fewer than its reply count, ask for the
// comments that have it as their parent.
type Thread struct {
	store.Comment
	Replies []Thread `json:"replies"`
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

	// repliesAtOnce is the most replies that one request loads below its page, and the most that one change deletes.
	repliesAtOnce = 500

	deleteRepliesKind = "comments:delete"
)

// List gives a page of comments, oldest first, each with its replies down to a depth. Nearer replies are loaded first.
func (c Comments) List(ctx context.Context, name string, number int, which Threads) (db.Page[Thread], error) {
	if which.Depth > MaxThreadDepth {
		return db.Page[Thread]{}, score.Invalid("depth", "must be at most %d; ask again with a parent to go deeper", MaxThreadDepth)
	}
	version, err := c.store.Versions().Get(ctx, store.RowID(name, number))
	if err == nil && which.Parent != 0 {
		_, err = c.parentIn(ctx, version, which.Parent)
	}
	if err != nil {
		return db.Page[Thread]{}, err
	}
	page, err := c.threads(ctx, store.RepliesTo(name, number, which.Parent), which.Paging)
	if err != nil {
		return page, err
	}
	return page, c.loadReplies(ctx, page.Items, which.Depth)
}

func (c Comments) threads(ctx context.Context, prefix string, paging db.Paging) (db.Page[Thread], error) {
	page, err := c.store.Comments().Page(ctx, store.Rows{Prefix: prefix, Paging: paging})
	if err != nil {
		return db.Page[Thread]{}, err
	}
	return db.MapPage(page, func(comment *store.Comment) (Thread, error) { return Thread{Comment: *comment}, nil })
}

func (c Comments) loadReplies(ctx context.Context, top []Thread, depth int) error {
	room := repliesAtOnce
	for level := [][]Thread{top}; depth > 1; depth-- {
		var below [][]Thread
		for _, siblings := range level {
			for i := range siblings {
				thread := &siblings[i]
				if thread.ReplyCount == 0 || room == 0 {
					continue
				}
				page, err := c.threads(ctx, thread.RepliesPrefix(), db.Paging{Limit: min(room, db.DefaultPageSize)})
				if err != nil {
					return err
				}
				thread.Replies, below, room = page.Items, append(below, page.Items), room-len(page.Items)
			}
		}
		level = below
	}
	return nil
}

// Delete removes a comment with all its replies, for its author or an admin.
// A large thread is out of sight at once, and a job removes the rest of it.
func (c Comments) Delete(ctx context.Context, who auth.Identity, id int) error {
	_, err := c.change(ctx, who, id, func(tx *store.Tx, comment *store.Comment) error {
		if comment.CreatedBy != tx.Actor && !who.Has(auth.Admin) {
			return fault.Forbidden.Errorf("only %s or an admin can delete this comment", comment.CreatedBy)
		}
		c.store.DeleteComment(tx, comment)
		auditComment(tx, "comment.delete", comment)
		done, err := c.deleteSome(ctx, tx, comment.RepliesPrefix())
		if !done {
			tx.AddJob(queue.BackgroundJob(deleteRepliesKind, ""))
		}
		return cmp.Or(err, c.uncountReply(ctx, tx, comment))
	})
	return err
}

func (c Comments) uncountReply(ctx context.Context, tx *store.Tx, reply *store.Comment) error {
	parent, err := c.store.Comment(ctx, reply.Parent)
	if fault.NotFound.Is(err) {
		return nil // there is none, or it is being deleted too
	}
	if err == nil {
		parent.ReplyCount--
		c.store.PutComment(tx, parent)
	}
	return err
}

// deleteSome removes replies under the prefixes, and theirs in turn, and notes what it has no room for.
func (c Comments) deleteSome(ctx context.Context, tx *store.Tx, prefixes ...string) (done bool, err error) {
	for room := repliesAtOnce; room > 0 && len(prefixes) > 0; {
		page, err := c.store.Comments().Page(ctx, store.Rows{Prefix: prefixes[0], Paging: db.Paging{Limit: room}})
		if err != nil {
			return false, err
		}
		for _, reply := range page.Items {
			if c.store.DeleteComment(tx, &reply); reply.ReplyCount > 0 {
				prefixes = append(prefixes, reply.RepliesPrefix())
			}
		}
		if room -= len(page.Items); page.Next != nil {
			break
		}
		c.store.DeletedThreads().Delete(tx, prefixes[0])
		prefixes = prefixes[1:]
	}
	for _, prefix := range prefixes {
		c.store.DeletedThreads().Put(tx, prefix, &prefix)
	}
	return len(prefixes) == 0, nil
}

// deleteReplies is the job that finishes what [Comments.Delete] began.
func (c Comments) deleteReplies(ctx context.Context, _ *store.Job) (err error) {
	for more := true; more && err == nil; {
		err = c.queue.Change(ctx, systemActor, func(tx *store.Tx) error {
			left, err := c.store.DeletedThreads().Page(ctx, store.Rows{})
			if more = len(left.Items) > 0; err == nil {
				_, err = c.deleteSome(ctx, tx, left.Items...)
			}
			return err
		})
	}
	return err
}
