package cases

import (
	"cmp"
	"context"

	"github.com/assay-engine/assay/admin/comments"
	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/db"
)

// Comment adds to a case's discussion, and tells whoever holds it or has proposed its resolution.
func (c *Cases) Comment(
	ctx context.Context, who auth.Identity, id int, post comments.NewComment,
) (comment *comments.Comment, created bool, err error) {
	found, err := c.Get(ctx, id)
	if err != nil {
		return nil, false, err
	}
	if found.Key == "" { // no erasure would ever take the comment
		return nil, false, found.errErased()
	}
	return c.comments.PostOn(ctx, who, comments.Topic{Case: id}, 0, cmp.Or(found.Holder, found.ProposedBy), post)
}

// Comments gives a page of a case's discussion.
func (c *Cases) Comments(ctx context.Context, id int, which comments.Threads) (db.Page[comments.Thread], error) {
	if _, err := get(ctx, c.queue.DB, id); err != nil {
		return db.Page[comments.Thread]{}, err
	}
	return c.comments.ListOn(ctx, comments.Topic{Case: id}, which)
}
