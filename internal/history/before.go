package history

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/record"
)

// Stood is the evaluation that was a company's current one under a policy, at some time.
type Stood struct {
	Company    record.CompanyRef
	Policy     string
	Evaluation record.ID
}

// StoodBefore is [History.Company] for many companies, each just before a time of its own, under all their policies.
// The zero time stands for now.
func (h *History) StoodBefore(ctx context.Context, times map[record.CompanyRef]time.Time) ([]Stood, error) {
	if err := h.CatchUp(ctx); err != nil {
		return nil, err
	}
	type row struct {
		Stood
		FinishedAt time.Time
	}
	currents, err := db.AllIn[row](ctx, h.db, `SELECT c.company, c.policy, r.id AS evaluation, r.finished_at
		FROM current_evaluations c JOIN evaluation_records r ON r.seq = c.seq WHERE c.company IN`,
		slices.Collect(maps.Keys(times)))
	if err != nil {
		return nil, err
	}
	var all []Stood
	for _, current := range currents {
		if before := times[current.Company]; !before.IsZero() && !current.FinishedAt.Before(before) {
			filter := Filter{Company: &current.Company, Policy: current.Policy, To: before.Add(time.Millisecond)}
			earlier, err := h.Foremost(ctx, filter, func(found record.Record) bool {
				summary, err := found.Summary()
				return err == nil && summary.FinishedAt.Before(before)
			})
			if err != nil {
				return nil, err
			}
			if earlier == nil {
				continue
			}
			current.Evaluation = earlier.ID
		}
		all = append(all, current.Stood)
	}
	return all, nil
}

// Unnamed gives those of some filed evaluations whose company has been erased.
func Unnamed(ctx context.Context, q db.Querier, ids []record.ID) ([]record.ID, error) {
	return db.AllIn[record.ID](ctx, q, "SELECT id FROM evaluation_records WHERE company IS NULL AND id IN", ids)
}
