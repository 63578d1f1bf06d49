package admin

import (
	"context"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/mention"
	"github.com/assay-engine/assay/internal/record"
	"github.com/assay-engine/assay/internal/store"
)

// Holds is the legal holds, which override erasures and retention.
type Holds struct{ services }

// NewHold says whom to hold. The reason is how people will tell the hold from others, since its subject is only a hash.
type NewHold struct {
	Party
	Reason string `json:"reason"`
}

const maxHoldReason = 500

// Place covers evaluations yet to come as well.
func (h Holds) Place(ctx context.Context, who auth.Identity, request NewHold) (*store.Hold, error) {
	if err := who.Require(auth.Admin); err != nil {
		return nil, err
	}
	subject, err := h.subjectOf(ctx, request.Party)
	if err != nil {
		return nil, err
	}
	reason, err := json.Marshal(request.Reason)
	if identified, _ := mention.NewSearch(subject).InJSON(reason); err != nil || identified || strings.TrimSpace(request.Reason) == "" || len(request.Reason) > maxHoldReason {
		return nil, score.Invalid("reason", "is required: up to %d bytes, such as a case number, and without the identifier", maxHoldReason)
	}
	hold := &store.Hold{ID: record.NewID(0).String(), Kind: kindOf(subject), Reason: request.Reason}
	return hold, h.queue.Change(ctx, who.Actor(), func(tx *store.Tx) error {
		hold.CreatedAt, hold.CreatedBy = tx.Now, tx.Actor
		h.store.Holds().Put(tx, hold.ID, hold)
		h.store.HeldDigests().Put(tx, hold.ID, new(digestOf(subject)))
		tx.Audit("hold.place", hold.ID, map[string]string{"kind": hold.Kind})
		return nil
	})
}

// Release ends a hold. Retention then catches up; an erasure has to be asked for again.
func (h Holds) Release(ctx context.Context, who auth.Identity, id string) error {
	if err := who.Require(auth.Admin); err != nil {
		return err
	}
	return h.queue.Change(ctx, who.Actor(), func(tx *store.Tx) error {
		if _, err := h.store.Holds().Get(ctx, id); err != nil {
			return err
		}
		h.store.Holds().Delete(tx, id)
		h.store.HeldDigests().Delete(tx, id)
		tx.Audit("hold.release", id, nil)
		retention, err := h.retention(ctx)
		if err == nil && retention.Days > 0 {
			h.restartRetention(tx, retention)
		}
		return err
	})
}

// List gives holds, newest first.
func (h Holds) List(ctx context.Context, paging db.Paging) (db.Page[store.Hold], error) {
	return h.store.Holds().Page(ctx, store.Rows{Paging: paging, Backward: true})
}

func digestOf(subject mention.Subject) string {
	return auth.Digest([]byte(kindOf(subject) + ":" + subject.Country + ":" + subject.Identifier))
}

// heldSet is the digests of all holds.
type heldSet map[string]bool

func (s services) held(ctx context.Context) (heldSet, error) {
	digests, err := s.store.HeldDigests().All(ctx, "")
	held := heldSet{}
	for _, digest := range digests {
		held[digest] = true
	}
	return held, err
}

func (h heldSet) subject(subject mention.Subject) bool { return len(h) > 0 && h[digestOf(subject)] }

// company reports whether a snapshot is of a held company, or has a held member.
func (h heldSet) company(company *score.Company) bool {
	return h.subject(mention.Subject{Country: score.FoldIdentifier(company.Country), Identifier: score.FoldIdentifier(company.NationalID)}) ||
		slices.ContainsFunc(company.Documents(), func(document string) bool { return h.subject(mention.Subject{Person: true, Identifier: document}) })
}
