package comments

import (
	"context"
	"time"

	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/fault"
)

// Row is a row of the table comments.
type Row struct {
	ID int `json:"id"`
	Topic
	Parent int `json:"parent,omitzero"`
	Line   int `json:"line,omitzero"`

	CreatedBy string     `json:"created_by"`
	Body      string     `json:"body" db:",exact"`
	CreatedAt time.Time  `json:"created_at"`
	EditedAt  *time.Time `json:"edited_at"`
}

// Vote is a row of the table comment_votes.
type Vote struct {
	CommentID int
	Voter     string
	Vote      int
}

// Receipt is what an idempotency key was used for, and a row of the table comment_receipts.
type Receipt struct {
	ID          string
	CommentID   int
	Fingerprint string
}

// Comment is a remark on a topic, or a reply to another comment.
type Comment struct {
	Row
	ReplyCount int            `json:"reply_count"`  // direct replies only
	Votes      map[string]int `json:"votes" db:"-"` // 1 or -1 for each person who voted
}

const selectComments = `SELECT c.*, (SELECT count(*) FROM comments r WHERE r.parent = c.id) AS reply_count
	FROM comments c `

// Count gives the number of votes that are 1, or that are -1.
func (c *Comment) Count(vote int) (count int) {
	for _, cast := range c.Votes {
		if cast == vote {
			count++
		}
	}
	return count
}

// find gives nil if there is no such comment.
func find(ctx context.Context, q db.Querier, id int) (*Comment, error) {
	comment, err := db.Find[Comment](ctx, q, selectComments+"WHERE id = $1", id)
	if err != nil || comment == nil {
		return nil, err
	}
	return comment, loadVotes(ctx, q, comment)
}

func get(ctx context.Context, q db.Querier, id int) (*Comment, error) {
	comment, err := find(ctx, q, id)
	if err == nil && comment == nil {
		return nil, fault.NotFound.Errorf(`there is no comment "%d"`, id)
	}
	return comment, err
}

func loadVotes(ctx context.Context, q db.Querier, comments ...*Comment) error {
	byID, ids := map[int]*Comment{}, make([]int, len(comments))
	for i, comment := range comments {
		comment.Votes, byID[comment.ID], ids[i] = map[string]int{}, comment, comment.ID
	}
	votes, err := db.AllIn[Vote](ctx, q, "SELECT * FROM comment_votes WHERE comment_id IN", ids)
	for _, vote := range votes {
		byID[vote.CommentID].Votes[vote.Voter] = vote.Vote
	}
	return err
}
