package comments

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/assay-engine/assay/admin/notifications"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/catalog"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/fault"
)

// NewComment is a comment on a version, on one of its lines, or in reply to another.
type NewComment struct {
	Body   string `json:"body"`
	Line   int    `json:"line,omitzero"`
	Parent int    `json:"parent,omitzero"`

	// IdempotencyKey makes a repeat of this post give the first one's comment.
	IdempotencyKey string `json:"-"`
}

const maxBodyBytes = 16 << 10

func checkBody(body string) error {
	switch {
	case strings.TrimSpace(body) == "":
		return score.Invalid("body", "is required")
	case len(body) > maxBodyBytes:
		return score.Invalid("body", "is longer than %d bytes", maxBodyBytes)
	}
	return nil
}

func (n NewComment) check(lines int) error {
	switch {
	case n.Line != 0 && lines == 0:
		return score.Invalid("line", "can be given only in a comment on a version")
	case n.Line < 0 || n.Line > lines:
		return score.Invalid("line", "must be from 1 to %d, the lines of this version", lines)
	case n.Line != 0 && n.Parent != 0:
		return score.Invalid("line", "cannot be given in a reply, which stays with its parent")
	}
	return checkBody(n.Body)
}

// Post adds a comment on a version. If it repeats an earlier post's idempotency key, created is false.
func (c *Comments) Post(
	ctx context.Context, who auth.Identity, name string, number int, post NewComment,
) (comment *Comment, created bool, err error) {
	version, err := catalog.GetVersion(ctx, c.queue.DB, name, number)
	if err != nil {
		return nil, false, err
	}
	lines := strings.Count(strings.TrimSuffix(catalog.PlainText(version.Source), "\n"), "\n") + 1
	return c.PostOn(ctx, who, Topic{Name: name, Version: number}, lines, version.CreatedBy, post)
}

// PostOn is [Comments.Post] for any topic that the caller knows to exist. Its owner, if it has one, is told.
func (c *Comments) PostOn(
	ctx context.Context, who auth.Identity, topic Topic, lines int, owner string, post NewComment,
) (comment *Comment, created bool, err error) {
	if err := who.Require(topic.writers()...); err != nil {
		return nil, false, err
	}
	if err := post.check(lines); err != nil {
		return nil, false, err
	}
	name, number := topic.Name, topic.Version+topic.Case // a case has no name, and only one of the two is set
	receipt := Receipt{
		ID:          auth.Digest([]byte(who.Actor() + "\x00" + post.IdempotencyKey)),
		Fingerprint: auth.Digest(fmt.Appendln(nil, name, number, post.Parent, post.Line, post.Body)),
	}
	err = c.db.Change(ctx, who.Actor(), func(tx *db.Tx) (err error) {
		if comment, err = postedBefore(ctx, tx, receipt); err != nil || comment != nil {
			return err
		}
		created, comment = true, &Comment{Row: Row{
			Topic: topic, Parent: post.Parent, Line: post.Line,
			CreatedBy: tx.Actor, Body: score.ValidText(post.Body), CreatedAt: tx.Now,
		}}
		if err := add(ctx, tx, comment, owner); err != nil || post.IdempotencyKey == "" {
			return err
		}
		receipt.CommentID = comment.ID
		return tx.Insert("comment_receipts", receipt)
	})
	return comment, created, err
}

func postedBefore(ctx context.Context, tx *db.Tx, wanted Receipt) (*Comment, error) {
	receipt, err := db.Find[Receipt](ctx, tx, "SELECT * FROM comment_receipts WHERE id = $1", wanted.ID)
	if err != nil || receipt == nil {
		return nil, err
	}
	if receipt.Fingerprint != wanted.Fingerprint {
		return nil, score.Invalid("Idempotency-Key", "was used before with another comment")
	}
	comment, err := find(ctx, tx, receipt.CommentID)
	if err == nil && comment == nil {
		return nil, fault.Gone.Errorf("this comment was posted before, and has been deleted")
	}
	return comment, err
}

// add numbers and stores a comment, and tells the topic's owner and those whom it answers.
func add(ctx context.Context, tx *db.Tx, comment *Comment, owner string) error {
	answered, err := answeredBy(ctx, tx, comment)
	if err != nil {
		return err
	}
	comment.ID, err = db.One[int](ctx, tx, "UPDATE comment_counter SET last_id = last_id + 1 RETURNING last_id")
	if err != nil {
		return err
	}
	if err := tx.Insert("comments", comment.Row); err != nil {
		return err
	}
	audit(tx, "comment.post", comment)
	if err := notifications.Notify(ctx, tx, noticeOf(notifications.Replied, comment), answered...); err != nil {
		return err
	}
	if owner == "" || slices.Contains(answered, owner) {
		return nil
	}
	return notifications.Notify(ctx, tx, noticeOf(notifications.Commented, comment), owner)
}

// answeredBy names the author of a reply's parent, and whoever has written below that: replies to one comment read as
// a conversation, so a new one may answer any of them.
func answeredBy(ctx context.Context, q db.Querier, comment *Comment) ([]string, error) {
	if comment.Parent == 0 {
		return nil, nil
	}
	if _, err := parentIn(ctx, q, comment.Topic, comment.Parent); err != nil {
		return nil, err
	}
	return db.All[string](ctx, q,
		withThread+"SELECT DISTINCT created_by FROM comments WHERE id IN (SELECT id FROM thread)", comment.Parent)
}

func parentIn(ctx context.Context, q db.Querier, topic Topic, id int) (*Row, error) {
	parent, err := db.Find[Row](ctx, q,
		"SELECT * FROM comments WHERE id = $1 AND name = $2 AND version = $3 AND case_id = $4",
		id, topic.Name, topic.Version, topic.Case)
	if err == nil && parent == nil {
		return nil, score.Invalid("parent", "%s has no comment %d", topic, id)
	}
	return parent, err
}
