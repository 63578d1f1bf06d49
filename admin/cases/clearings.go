package cases

import (
	"context"
	"slices"
	"time"

	"github.com/assay-engine/assay/engine"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/fault"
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

// Withdraw ends a clearing, so that the company's next evaluation has the match again. What was decided while
// it was cleared is in doubt, so its case is reopened, and no analyst's decision covers the match any longer.
func (c *Cases) Withdraw(ctx context.Context, who auth.Identity, match string, why Justification) (*Detail, error) {
	var row *Row
	err := c.change(ctx, who, func(l *ledger) error {
		if err := checkReason(why.Reason); err != nil {
			return err
		}
		id, err := db.One[int](ctx, l.tx, `UPDATE clearings SET withdrawn_at = $1, withdrawn_by = $2
			WHERE match_id = $3 AND withdrawn_at IS NULL RETURNING case_id`, l.tx.Now, l.tx.Actor, match)
		if err != nil {
			return err
		}
		if id == 0 {
			return fault.NotFound.Errorf("the match %.64q is not cleared", match)
		}
		if row, err = l.get(id); err != nil {
			return err
		}
		l.unsee(*row.Company, match)
		event := Event{Kind: Withdrawn, Reason: why.Reason, Matches: []string{match}}
		if open := l.open[row.subject()]; open != nil {
			row = open
			l.note(row, event)
		} else if err := l.reopen(row, event); err != nil {
			return err
		}
		l.audit("clearing.withdraw", row, event, map[string]string{"policy": row.Policy})
		return nil
	})
	if err != nil {
		return nil, err
	}
	return c.detail(ctx, row.ID)
}

func (l *ledger) unsee(company record.CompanyRef, match string) {
	for about, decided := range l.standing {
		if about.company == company {
			decided.Seen.Matches = slices.DeleteFunc(decided.Seen.Matches, func(id string) bool { return id == match })
			l.stand(about, decided)
		}
	}
}
