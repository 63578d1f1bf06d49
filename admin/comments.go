package admin

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/fault"
	"github.com/assay-engine/assay/internal/store"
)

// Comments is the discussion of versions. What walks a whole thread, to read or delete it, is in threads.go.
type Comments struct{ services }

// NewComment is a comment on a version, on one of its lines, or in reply to another.
type NewComment struct {
	Body   string `json:"body"`
	Line   int    `json:"line,omitzero"`
	Parent int    `json:"parent,omitzero"`

	// IdempotencyKey makes a repeat of this post give the first one's comment.
	IdempotencyKey string `json:"-"`
}

const maxCommentBytes = 16 << 10

func checkCommentBody(body string) error {
	switch {
	case strings.TrimSpace(body) == "":
		return score.Invalid("body", "is required")
	case len(body) > maxCommentBytes:
		return score.Invalid("body", "is longer than %d bytes", maxCommentBytes)
	}
	return nil
}

func (n NewComment) check(version *store.Version) error {
	lines := strings.Count(strings.TrimSuffix(plainText(version.Source), "\n"), "\n") + 1
	switch {
	case n.Line < 0 || n.Line > lines:
		return score.Invalid("line", "must be from 1 to %d, the lines of this version", lines)
	case n.Line != 0 && n.Parent != 0:
		return score.Invalid("line", "cannot be given in a reply, which stays with its parent")
	}
	return checkCommentBody(n.Body)
}

// Post adds a comment. If it repeats an earlier post's idempotency key, created is false.
func (c Comments) Post(ctx context.Context, who auth.Identity, name string, number int, post NewComment) (comment *store.Comment, created bool, err error) {
	version, err := c.versionFor(ctx, who, name, number)
	if err != nil {
		return nil, false, err
	}
	if err := post.check(version); err != nil {
		return nil, false, err
	}
	key := digest([]byte(who.Actor() + "\x00" + post.IdempotencyKey))
	fingerprint := digest(fmt.Appendln(nil, name, number, post.Parent, post.Line, post.Body))
	err = c.queue.Change(ctx, who.Actor(), func(tx *store.Tx) (err error) {
		comment, err = c.postedBefore(ctx, key, fingerprint)
		if created = comment == nil; err != nil || !created {
			return err
		}
		if comment, err = c.add(ctx, tx, version, post); err == nil && post.IdempotencyKey != "" {
			c.store.CommentReceipts().Put(tx, key, &store.CommentReceipt{Comment: comment.ID, Fingerprint: fingerprint})
		}
		return err
	})
	return comment, created, err
}

func (c Comments) postedBefore(ctx context.Context, key, fingerprint string) (*store.Comment, error) {
	receipt, err := c.store.CommentReceipts().Find(ctx, key)
	if err != nil || receipt == nil {
		return nil, err
	}
	if receipt.Fingerprint != fingerprint {
		return nil, score.Invalid("Idempotency-Key", "was used before with another comment")
	}
	comment, err := c.store.Comment(ctx, receipt.Comment)
	if fault.NotFound.Is(err) {
		return nil, fault.Gone.Errorf("this comment was posted before, and has been deleted")
	}
	return comment, err
}

func (c Comments) add(ctx context.Context, tx *store.Tx, version *store.Version, post NewComment) (*store.Comment, error) {
	comment := &store.Comment{
		Name: version.Name, Version: version.Version, Parent: post.Parent, Line: post.Line, CreatedBy: tx.Actor, Body: post.Body, CreatedAt: tx.Now,
	}
	kind, recipient := store.Commented, version.CreatedBy
	if post.Parent != 0 {
		parent, err := c.parentIn(ctx, version, post.Parent)
		if err != nil {
			return nil, err
		}
		parent.ReplyCount++
		c.store.PutComment(tx, parent)
		kind, recipient = store.Replied, parent.CreatedBy
	}
	if err := c.store.AddComment(ctx, tx, comment); err != nil {
		return nil, err
	}
	c.notify(tx, noticeOf(kind, comment), recipient)
	auditComment(tx, "comment.post", comment)
	return comment, nil
}

func (c Comments) parentIn(ctx context.Context, version *store.Version, id int) (*store.Comment, error) {
	parent, err := c.store.Comment(ctx, id)
	if fault.NotFound.Is(err) || err == nil && (parent.Name != version.Name || parent.Version != version.Version) {
		return nil, score.Invalid("parent", "version %d of %s has no comment %d", version.Version, version.Name, id)
	}
	return parent, err
}

// Get gives one comment.
func (c Comments) Get(ctx context.Context, id int) (*store.Comment, error) {
	return c.store.Comment(ctx, id)
}

// Edit replaces the text of the caller's own comment.
func (c Comments) Edit(ctx context.Context, who auth.Identity, id int, body string) (*store.Comment, error) {
	return c.change(ctx, who, id, func(tx *store.Tx, comment *store.Comment) error {
		if comment.CreatedBy != tx.Actor {
			return fault.Forbidden.Errorf("only %s can edit this comment", comment.CreatedBy)
		}
		comment.Body, comment.EditedAt = body, &tx.Now
		c.store.PutComment(tx, comment)
		auditComment(tx, "comment.edit", comment)
		return checkCommentBody(body)
	})
}

// Vote sets the caller's one vote on a comment: 1 for up, -1 for down, or 0 to take it back.
func (c Comments) Vote(ctx context.Context, who auth.Identity, id, vote int) (*store.Comment, error) {
	if vote < -1 || vote > 1 {
		return nil, score.Invalid("vote", "must be 1, -1, or 0 to take a vote back")
	}
	return c.change(ctx, who, id, func(tx *store.Tx, comment *store.Comment) error {
		if comment.Votes[tx.Actor] == vote {
			return nil
		}
		delete(comment.Votes, tx.Actor)
		if kind, cast := voteNotices[vote]; cast {
			comment.Votes[tx.Actor] = vote
			c.notify(tx, noticeOf(kind, comment), comment.CreatedBy)
		}
		c.store.PutComment(tx, comment)
		auditComment(tx, "comment.vote", comment)
		return nil
	})
}

var voteNotices = map[int]store.NoticeKind{1: store.VotedUp, -1: store.VotedDown}

func (c Comments) change(ctx context.Context, who auth.Identity, id int, decide func(*store.Tx, *store.Comment) error) (comment *store.Comment, err error) {
	if err := requireStaff(who); err != nil {
		return nil, err
	}
	err = c.queue.Change(ctx, who.Actor(), func(tx *store.Tx) (err error) {
		if comment, err = c.store.Comment(ctx, id); err != nil {
			return err
		}
		return decide(tx, comment)
	})
	return comment, err
}

func noticeOf(kind store.NoticeKind, comment *store.Comment) store.Notice {
	return store.Notice{Kind: kind, Name: comment.Name, Version: comment.Version, Comment: comment.ID}
}

// auditComment leaves out the text, which may name a company.
func auditComment(tx *store.Tx, action string, comment *store.Comment) {
	tx.Audit(action, comment.Name, map[string]string{"version": strconv.Itoa(comment.Version), "comment": strconv.Itoa(comment.ID)})
}
