// Package review decides which versions of algorithms are live, and who may say so.
//
//   - requests.go asks for an approval, and approvals.go gives one.
//   - activations.go makes a version live.
//   - retirements.go takes an algorithm out of use, with a second person or alone.
//   - rules.go says who may approve and who may activate, and status.go tells a caller where a version stands.
//   - publish.go plans a change of several parts and makes it live as one release, or rolls a release back.
//   - releases.go tells what was live when, and compares two releases.
package review

import (
	"context"

	"github.com/assay-engine/assay/admin/lists"
	"github.com/assay-engine/assay/engine"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/catalog"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/queue"
)

// Reviews is safe for concurrent use.
type Reviews struct {
	queue  *queue.Queue
	db     *db.DB
	lists  *lists.Lists
	strict bool
}

// New sets up the feature. With requireReview, even an admin needs a second person to change what is live.
func New(q *queue.Queue, watchLists *lists.Lists, requireReview bool) *Reviews {
	return &Reviews{queue: q, db: q.DB, lists: watchLists, strict: requireReview}
}

// candidate is a version with all that the rules ask about it.
type candidate struct {
	*catalog.Version
	strict      bool             // review is required
	faults      error            // for which it may not score new submissions, such as a misspelt country
	authors     []string         // see authorsOf
	release     *catalog.Release // the current one
	live        int              // the algorithm's live version, or 0
	request     *Request         // nil unless one is open
	approvals   []Approval       // oldest first
	activations []Activation     // of all the algorithm's versions, oldest first
}

func (r *Reviews) load(ctx context.Context, tx *db.Tx, name string, number int) (c *candidate, err error) {
	c = &candidate{strict: r.strict}
	if c.Version, err = catalog.GetVersion(ctx, tx, name, number); err != nil {
		return nil, err
	}
	if c.release, err = catalog.CurrentRelease(ctx, tx); err != nil {
		return nil, err
	}
	if c.authors, err = authorsOf(ctx, tx, name, number); err != nil {
		return nil, err
	}
	c.faults = engine.CheckStored(c.Source, c.Modules.Code()...)
	c.live = c.release.Algorithms[name]
	c.request, err = db.Find[Request](ctx, tx, "SELECT * FROM review_requests"+ofVersion, name, number)
	if err != nil {
		return nil, err
	}
	c.approvals, err = db.All[Approval](ctx, tx, "SELECT * FROM approvals"+ofVersion+" ORDER BY created_at", name, number)
	if err != nil {
		return nil, err
	}
	c.activations, err = db.All[Activation](ctx, tx, "SELECT * FROM activations WHERE name = $1 ORDER BY release", name)
	if err != nil {
		return nil, err
	}
	for i, approval := range c.approvals {
		c.approvals[i].Lapsed = c.hasLapsed(approval)
	}
	return c, nil
}

const ofVersion = " WHERE name = $1 AND version = $2"

func (c *candidate) number() int { return c.Version.Version }

// change is a [db.DB.Change] that concerns one version.
func (r *Reviews) change(
	ctx context.Context, who auth.Identity, name string, number int, decide func(*db.Tx, *candidate) error,
) error {
	return r.db.Change(ctx, who.Actor(), func(tx *db.Tx) error {
		c, err := r.load(ctx, tx, name, number)
		if err != nil {
			return err
		}
		return decide(tx, c)
	})
}

const maxNote = 4096

func checkNote(note string) error {
	if len(note) > maxNote {
		return score.Invalid("note", "is longer than %d bytes", maxNote)
	}
	return nil
}
