package privacy

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/assay-engine/assay/admin/privacy/mention"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/fault"
	"github.com/assay-engine/assay/internal/history"
	"github.com/assay-engine/assay/internal/record"
	"github.com/assay-engine/assay/queue"
)

// Holds is the legal holds, which override erasures and retention.
type Holds struct {
	queue     *queue.Queue
	retention *Retention
}

// NewHold says whom to hold. The reason is how people will tell the hold from others, since its subject is only a hash.
type NewHold struct {
	Party
	Reason string `json:"reason"`
}

// Hold keeps a company's or a person's evaluations from being erased.
type Hold struct {
	ID        string    `json:"id"`
	Kind      string    `json:"kind"`
	Reason    string    `json:"reason"`
	CreatedAt time.Time `json:"created_at"`
	CreatedBy string    `json:"created_by"`

	Covers  *int   `json:"covers" db:"-"`            // finished evaluations, now; null if they cannot be counted
	Warning string `json:"warning,omitempty" db:"-"` // why it may protect nothing
}

type holdRow struct {
	Hold
	Digests []string
	Lookup  history.Lookup // empty for a hold of format 1 whose subject is not known
}

func (r *holdRow) setSubject(subject mention.Subject) {
	r.Digests, r.Lookup = append(r.Digests, digestsOf(subject)...), history.LookupOf(subject.Spellings()...)
}

const maxHoldReason = 500

// Place covers evaluations yet to come as well.
func (h *Holds) Place(ctx context.Context, who auth.Identity, request NewHold) (*Hold, error) {
	if err := who.Require(auth.Admin); err != nil {
		return nil, err
	}
	subject, err := request.subject(ctx, h.queue.History)
	if err != nil {
		return nil, err
	}
	if err := checkReason(request.Reason, subject); err != nil {
		return nil, err
	}
	row := holdRow{Hold: Hold{ID: record.NewID(0).String(), Kind: kindOf(subject), Reason: request.Reason}}
	row.setSubject(subject)
	// Counted first, so that an error never leaves the caller unsure whether the hold stands.
	if err := h.queue.History.CatchUp(ctx); err != nil {
		return nil, err
	}
	if row.Hold, err = h.withCover(ctx, &row); err != nil {
		return nil, err
	}
	return &row.Hold, h.queue.DB.Change(ctx, who.Actor(), func(tx *db.Tx) error {
		row.CreatedAt, row.CreatedBy = tx.Now, tx.Actor
		tx.Audit("hold.place", row.ID, map[string]string{"kind": row.Kind})
		return tx.Insert("holds", row)
	})
}

func checkReason(reason string, subject mention.Subject) error {
	if strings.TrimSpace(reason) != "" && len(reason) <= maxHoldReason {
		if _, mentioned := mention.NewSearch(subject).InValue(reason); !mentioned {
			return nil
		}
	}
	return score.Invalid("reason",
		"is required: up to %d bytes, such as a case number, and without the identifier", maxHoldReason)
}

const (
	coversNothing = "This hold covers no evaluation now, only those to come. Check the identifier and the country."
	notRekeyed    = "No evaluation matched this hold at the upgrade. It still covers those to come, but cannot count " +
		"them. Place it again to be sure of its subject, and release this one."
)

// withCover counts what a hold protects.
func (h *Holds) withCover(ctx context.Context, row *holdRow) (Hold, error) {
	hold, set := row.Hold, heldSetOf(*row)
	if len(row.Lookup) == 0 {
		hold.Warning = notRekeyed
		return hold, nil
	}
	ids, err := h.queue.History.LookUp(ctx, row.Lookup)
	if err != nil {
		return hold, err
	}
	hold.Covers = new(0)
	for some := range slices.Chunk(ids, eraseAtOnce) {
		records, err := h.queue.History.Records(ctx, some)
		if err != nil {
			return hold, err
		}
		for _, stored := range records {
			if whole, damage := stored.Whole(); damage != nil || set.coversEvaluation(&whole) {
				*hold.Covers++
			}
		}
	}
	if *hold.Covers == 0 {
		hold.Warning = coversNothing
	}
	return hold, nil
}

// Release ends a hold. Retention then catches up; an erasure has to be asked for again.
func (h *Holds) Release(ctx context.Context, who auth.Identity, id string) error {
	if err := who.Require(auth.Admin); err != nil {
		return err
	}
	return h.queue.DB.Change(ctx, who.Actor(), func(tx *db.Tx) error {
		deleted, err := tx.Count("DELETE FROM holds WHERE id = $1", id)
		if err != nil {
			return err
		}
		if deleted == 0 {
			return fault.NotFound.Errorf("there is no hold %q", id)
		}
		tx.Audit("hold.release", id, nil)
		setting, err := readRetention(ctx, tx)
		if err != nil || setting.Days == 0 {
			return err
		}
		return h.retention.restart(ctx, tx, setting)
	})
}

// List gives holds, newest first, each with what it covers now.
func (h *Holds) List(ctx context.Context, paging db.Paging) (db.Page[Hold], error) {
	if err := h.queue.History.CatchUp(ctx); err != nil {
		return db.Page[Hold]{}, err
	}
	id := func(row *holdRow) string { return row.ID }
	rows, err := newestFirst(ctx, h.queue.DB, paging, id, "SELECT * FROM holds WHERE id < $1")
	if err != nil {
		return db.Page[Hold]{}, err
	}
	return db.MapPage(rows, func(row *holdRow) (Hold, error) { return h.withCover(ctx, row) })
}

// HoldIDs gives the id of every hold, oldest first.
func HoldIDs(ctx context.Context, q db.Querier) ([]string, error) {
	return db.All[string](ctx, q, "SELECT id FROM holds ORDER BY id")
}
