package store

import (
	"context"
	"strconv"
	"time"
)

// Comment is a remark on a version, or a reply to another comment.
type Comment struct {
	ID      int    `json:"id"`
	Name    string `json:"name"`
	Version int    `json:"version"`
	Parent  int    `json:"parent,omitzero"`
	Line    int    `json:"line,omitzero"`

	CreatedBy  string     `json:"created_by"`
	Body       string     `json:"body"`
	CreatedAt  time.Time  `json:"created_at"`
	EditedAt   *time.Time `json:"edited_at"`
	ReplyCount int        `json:"reply_count"` // direct replies only

	Votes map[string]int `json:"votes"` // 1 or -1 for each person who voted
}

// Count gives the number of votes that are 1, or that are -1.
func (c *Comment) Count(vote int) (count int) {
	for _, cast := range c.Votes {
		if cast == vote {
			count++
		}
	}
	return count
}

// RepliesTo is the prefix of the replies to a comment. Those to comment 0 are the version's own comments.
func RepliesTo(name string, version, parent int) string {
	return RowsOf(RowID(RowID(name, version), parent))
}

// RepliesPrefix is the prefix of this comment's replies.
func (c *Comment) RepliesPrefix() string { return RepliesTo(c.Name, c.Version, c.ID) }

func (c *Comment) row() string { return RowID(RowID(RowID(c.Name, c.Version), c.Parent), c.ID) }

// Comments keeps the replies to each comment together, oldest first: see [RepliesTo].
func (s *Store) Comments() Table[Comment] { return Table[Comment]{s, "thread"} }

// commentRows leads from a comment's id to its row.
func (s *Store) commentRows() Table[string] { return Table[string]{s, "comment"} }

// Comment reads a comment by its id.
func (s *Store) Comment(ctx context.Context, id int) (*Comment, error) {
	row, err := s.commentRows().Get(ctx, strconv.Itoa(id))
	if err != nil {
		return nil, err
	}
	return s.Comments().Get(ctx, *row)
}

// AddComment gives a comment an id that no other has had, and stores it.
func (s *Store) AddComment(ctx context.Context, tx *Tx, comment *Comment) error {
	counters := Table[int]{s, "counter"}
	last, err := counters.Find(ctx, "comment")
	if comment.ID = 1; last != nil {
		comment.ID += *last
	}
	counters.Put(tx, "comment", &comment.ID)
	s.commentRows().Put(tx, strconv.Itoa(comment.ID), new(comment.row()))
	s.PutComment(tx, comment)
	return err
}

// PutComment stores a change to a comment.
func (s *Store) PutComment(tx *Tx, comment *Comment) { s.Comments().Put(tx, comment.row(), comment) }

// DeleteComment removes one comment, and leaves its replies to the caller.
func (s *Store) DeleteComment(tx *Tx, comment *Comment) {
	s.Comments().Delete(tx, comment.row())
	s.commentRows().Delete(tx, strconv.Itoa(comment.ID))
}

// DeletedThreads holds, under itself, each prefix of replies that are yet to follow their deleted parent.
func (s *Store) DeletedThreads() Table[string] { return Table[string]{s, "deleted thread"} }

// CommentReceipt is what an idempotency key was used for.
type CommentReceipt struct {
	Comment     int    `json:"comment"`
	Fingerprint string `json:"fingerprint"`
}

// CommentReceipts is keyed by a hash of the author and the key.
func (s *Store) CommentReceipts() Table[CommentReceipt] {
	return Table[CommentReceipt]{s, "comment receipt"}
}
