package comments

import (
	"context"
	"fmt"
	"strconv"
	"time"

	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/db"
)

// Topic is what a discussion is about: a version, or else a case.
type Topic struct {
	Name    string `json:"name"`
	Version int    `json:"version"`
	Case    int    `json:"case_id,omitzero" db:"case_id"`
}

func (t Topic) String() string {
	if t.Case != 0 {
		return "case " + strconv.Itoa(t.Case)
	}
	return fmt.Sprintf("version %d of %s", t.Version, t.Name)
}

// writers are the roles that take part. An analyst sees no script, and so nothing that is said of one.
func (t Topic) writers() []auth.Role {
	if t.Case != 0 {
		return []auth.Role{auth.Analyst, auth.Author, auth.Reviewer}
	}
	return []auth.Role{auth.Author, auth.Reviewer}
}

// Read is [Comments.Get] for a caller who may not be allowed to read every topic.
func (c *Comments) Read(ctx context.Context, who auth.Identity, id int) (*Comment, error) {
	comment, err := c.Get(ctx, id)
	if err != nil {
		return nil, err
	}
	return comment, who.Require(append(comment.writers(), auth.Auditor)...)
}

// EraseOnCase empties the comments that were posted on a case from one time until before another.
func EraseOnCase(tx *db.Tx, id int, from, to time.Time) error {
	return tx.Exec("UPDATE comments SET body = $1 WHERE case_id > 0 AND case_id = $2 AND created_at >= $3 AND created_at < $4",
		[]byte{}, id, from, to)
}
