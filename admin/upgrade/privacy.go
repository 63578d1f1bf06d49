package upgrade

import (
	"context"
	"fmt"

	"github.com/assay-engine/assay/admin/privacy"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/history"
	"github.com/assay-engine/assay/queue"
)

type oldRetention struct {
	privacy.RetentionStatus
	Unwritten bool       `json:"unwritten"`
	Walk      queue.Span `json:"walk"`
}

func (u *upgrade) copyPrivacy(ctx context.Context, tx *db.Tx) error {
	err := each(ctx, u.old, "hold", func(id string, hold *privacy.Hold) error {
		digest, err := get[string](ctx, u.old, "held digest", id)
		if err != nil {
			return err
		}
		return privacy.ImportHold(tx, *hold, *digest)
	})
	if err != nil {
		return err
	}
	err = each(ctx, u.old, "erasure", func(id string, erasure *privacy.Erasure) error {
		work, err := find[privacy.ErasureWork](ctx, u.old, "erasure work", id)
		if err != nil {
			return err
		}
		return privacy.ImportErasure(tx, *erasure, work)
	})
	if err != nil {
		return err
	}
	return each(ctx, u.old, "retention", func(_ string, setting *oldRetention) error {
		return privacy.ImportRetention(tx, setting.RetentionStatus, setting.Unwritten || !setting.Walk.Before.IsZero())
	})
}

// rekeyHolds finds the subjects of the holds, which format 1 knew only by a hash of the country as it was typed.
func (u *upgrade) rekeyHolds(ctx context.Context, h *history.History) error {
	unmatched, err := privacy.RekeyHolds(ctx, u.db, h)
	for _, hold := range unmatched {
		u.report(fmt.Sprintf("WARNING: the legal hold %s matches no stored evaluation, so it could not be re-keyed. "+
			"It is kept; place it again to be sure that it covers every spelling of its country", hold.ID))
	}
	return err
}
