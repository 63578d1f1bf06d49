package cases

import (
	"context"
	"time"

	"github.com/assay-engine/assay/engine"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/record"
)

// ClearingRow is a row of the table clearings.
type ClearingRow struct {
	Company     record.CompanyRef `json:"-"`
	ID          string            `json:"id" db:"match_id"` // the match's
	ClearedAt   time.Time         `json:"cleared_at"`
	ClearedBy   string            `json:"cleared_by"`
	Case        int               `json:"case_id" db:"case_id"`
	Evaluation  record.ID         `json:"evaluation_id"`
	WithdrawnAt time.Time         `json:"withdrawn_at,omitzero"`
	WithdrawnBy string            `json:"withdrawn_by,omitempty"`
}

// Clearing is a match that an analyst found to be false.
type Clearing struct {
	ClearingRow
	Match *engine.Match `json:"match,omitzero"` // absent once its evaluation has been erased
}

// Clearings gives all that a company has had, withdrawn ones too, oldest first.
func (c *Cases) Clearings(ctx context.Context, company score.CompanyKey) ([]Clearing, error) {
	rows, err := db.All[ClearingRow](ctx, c.queue.DB,
		"SELECT * FROM clearings WHERE company = $1 ORDER BY cleared_at, match_id", record.RefOf(company))
	if err != nil {
		return nil, err
	}
	all, read, matches := make([]Clearing, len(rows)), map[record.ID]bool{}, map[string]*engine.Match{}
	for i, row := range rows {
		if !read[row.Evaluation] {
			read[row.Evaluation] = true
			if err := c.readMatches(ctx, row.Evaluation, matches); err != nil {
				return nil, err
			}
		}
		all[i] = Clearing{row, matches[row.ID]}
	}
	return all, nil
}

func (c *Cases) readMatches(ctx context.Context, id record.ID, into map[string]*engine.Match) error {
	evaluations, err := c.evaluationsOf(ctx, []Row{{Evaluation: id}})
	if e := evaluations[id]; e != nil {
		found, cleared := e.matches()
		for _, match := range append(found, cleared...) {
			into[match.ID] = &match
		}
	}
	return err
}
