// Package comments is the discussion of versions and cases: threads of any depth.
//
//   - comment.go is a comment and the rows that it is read from, and topic.go is what it is about.
//   - post.go adds one, and this file edits one and votes on it. They tell people through package notifications.
//   - threads.go reads and deletes whole threads.
package comments

import (
	"context"
	"strconv"

	"github.com/assay-engine/assay/admin/notifications"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/fault"
	"github.com/assay-engine/assay/queue"
)

// Comments is for authors and reviewers, and on cases for analysts too.
type Comments struct {
	db    *db.DB
	queue *queue.Queue
}

// New sets up the comments.
func New(q *queue.Queue) *Comments { return &Comments{db: q.DB, queue: q} }

// Get gives one comment.
func (c *Comments) Get(ctx context.Context, id int) (*Comment, error) { return get(ctx, c.db, id) }

// Edit replaces the text of the caller's own comment.
func (c *Comments) Edit(ctx context.Context, who auth.Identity, id int, body string) (*Comment, error) {
	return c.change(ctx, who, id, func(tx *db.Tx, comment *Comment) error {
		if comment.CreatedBy != tx.Actor {
			return fault.Forbidden.Errorf("only %s can edit this comment", comment.CreatedBy)
		}
		if comment.Body == "" { // no later erasure would take the new text
			return fault.Gone.Errorf("this comment has been erased")
		}
		if err := checkBody(body); err != nil {
			return err
		}
		comment.Body, comment.EditedAt = score.ValidText(body), &tx.Now
		audit(tx, "comment.edit", comment)
		return tx.Put("comments", "id", comment.Row)
	})
}

// Vote sets the caller's one vote on a comment: 1 for up, -1 for down, or 0 to take it back.
func (c *Comments) Vote(ctx context.Context, who auth.Identity, id, vote int) (*Comment, error) {
	return c.change(ctx, who, id, func(tx *db.Tx, comment *Comment) error {
		if vote < -1 || vote > 1 {
			return score.Invalid("vote", "must be 1, -1, or 0 to take a vote back")
		}
		if comment.Votes[tx.Actor] == vote {
			return nil
		}
		audit(tx, "comment.vote", comment)
		if vote == 0 {
			delete(comment.Votes, tx.Actor)
			return tx.Exec("DELETE FROM comment_votes WHERE comment_id = $1 AND voter = $2", id, tx.Actor)
		}
		comment.Votes[tx.Actor] = vote
		if err := tx.Put("comment_votes", "comment_id, voter", Vote{id, tx.Actor, vote}); err != nil {
			return err
		}
		return notifications.NotifyOnce(ctx, tx, noticeOf(voteNotices[vote], comment), comment.CreatedBy)
	})
}

var voteNotices = map[int]notifications.NoticeKind{1: notifications.VotedUp, -1: notifications.VotedDown}

func (c *Comments) change(
	ctx context.Context, who auth.Identity, id int, decide func(*db.Tx, *Comment) error,
) (comment *Comment, err error) {
	err = c.db.Change(ctx, who.Actor(), func(tx *db.Tx) (err error) {
		if comment, err = get(ctx, tx, id); err != nil {
			return err
		}
		if err := who.Require(comment.writers()...); err != nil {
			return err
		}
		return decide(tx, comment)
	})
	return comment, err
}

func noticeOf(kind notifications.NoticeKind, about *Comment) notifications.Notice {
	return notifications.Notice{Kind: kind, Name: about.Name, Version: about.Version, Case: about.Case, Comment: about.ID}
}

// audit leaves out the text, which may name a company.
func audit(tx *db.Tx, action string, comment *Comment) {
	if comment.Case != 0 {
		tx.Audit(action, comment.String(), map[string]string{"comment": strconv.Itoa(comment.ID)})
		return
	}
	tx.Audit(action, comment.Name, map[string]string{
		"version": strconv.Itoa(comment.Version), "comment": strconv.Itoa(comment.ID),
	})
}
