// Package forms makes a form of the console count once, however often it is sent. A form is noted in the transaction
// of the first change that it makes, so the two are stored together or not at all, and no feature need know of it.
package forms

import (
	"context"
	"crypto/sha256"
	"errors"
	"time"

	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/db"
)

// memory is how long a repeat is known for one.
const memory = 24 * time.Hour

// Digest tells one filling-in of a form from all others.
type Digest = [sha256.Size]byte

// Sent is a form that has changed something.
type Sent struct {
	Digest Digest
	SentAt time.Time
	LedTo  string // empty if its reply cannot be given again
}

var errRepeat = errors.New("the form has been sent before")

// Once calls handle, which gives the page that follows, unless the form has been sent before. It then gives that
// earlier sending.
func Once(
	ctx context.Context, d *db.DB, who auth.Identity, digest Digest, handle func(context.Context) (string, error),
) (*Sent, error) {
	if earlier, err := find(ctx, d, digest); err != nil || earlier != nil {
		return earlier, err
	}
	noted := false
	ledTo, err := handle(db.WithPrecondition(ctx, func(tx *db.Tx) error {
		if noted || tx.Actor != who.Actor() {
			return nil
		}
		tx.AfterCommit(func() { noted = true })
		return note(tx, digest)
	}))
	if errors.Is(err, errRepeat) {
		return find(ctx, d, digest)
	}
	if err == nil && noted && ledTo != "" {
		// The change stands whatever becomes of this. Without it, a repeat is only told that it is one.
		_ = d.Write(ctx, func(tx *db.Tx) error {
			return tx.Exec("UPDATE sent_forms SET led_to = $1 WHERE digest = $2", ledTo, digest)
		})
	}
	return nil, err
}

func find(ctx context.Context, d *db.DB, digest Digest) (*Sent, error) {
	return db.Find[Sent](ctx, d, "SELECT * FROM sent_forms WHERE digest = $1", digest)
}

func note(tx *db.Tx, digest Digest) error {
	added, err := tx.Count("INSERT INTO sent_forms VALUES ($1, $2, '') ON CONFLICT DO NOTHING", digest, tx.Now)
	if err != nil {
		return err
	}
	if added == 0 {
		return errRepeat
	}
	return tx.Exec("DELETE FROM sent_forms WHERE sent_at < $1", tx.Now.Add(-memory))
}
