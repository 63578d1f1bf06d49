package cases

import (
	"context"
	"time"

	"github.com/assay-engine/assay/admin/comments"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/history"
	"github.com/assay-engine/assay/internal/record"
)

// Erase follows the erasure of some evaluations, in its change. A reason or a comment goes with the evaluation that
// was its case's newest when it was written, so holds and the minimum retention keep it as they keep that.
// Who decided what, and when, stays.
func Erase(ctx context.Context, tx *db.Tx, erased []history.Erased) error {
	var ids, ofPeople []record.ID
	var unnamed []record.CompanyRef
	for _, each := range erased {
		id := record.IDOf(each.Evaluation)
		if ids = append(ids, id); each.Subject == nil && !each.Company.IsZero() {
			unnamed = append(unnamed, each.Company)
		} else if each.Subject != nil {
			ofPeople = append(ofPeople, id)
		}
	}
	if err := eraseWritten(ctx, tx, ids); err != nil {
		return err
	}
	// A clearing may be of the member or owner who was erased. Age alone ends none, while the company is known.
	if len(ofPeople) > 0 {
		var args db.Args
		statement := "DELETE FROM clearings WHERE evaluation IN " + db.List(&args, ofPeople)
		if err := tx.Exec(statement, args...); err != nil {
			return err
		}
	}
	forgotten, err := db.AllIn[record.CompanyRef](ctx, tx, `SELECT DISTINCT company FROM cases c
		WHERE NOT EXISTS (SELECT 1 FROM current_evaluations e WHERE e.company = c.company) AND company IN`, unnamed)
	if err != nil {
		return err
	}
	for _, company := range forgotten {
		if err := forget(ctx, tx, company); err != nil {
			return err
		}
	}
	return nil
}

func eraseWritten(ctx context.Context, tx *db.Tx, evaluations []record.ID) error {
	type period struct {
		CaseID, Number int
		At, Until      time.Time // zero after a case's last event
	}
	periods, err := db.AllIn[period](ctx, tx, `SELECT e.case_id, e.number, e.at, n.at AS until FROM case_events e
		LEFT JOIN case_events n ON n.case_id = e.case_id AND n.number = e.number + 1 WHERE e.evaluation IN`, evaluations)
	if err != nil {
		return err
	}
	for _, p := range periods {
		if p.Until.IsZero() {
			p.Until = tx.Now.AddDate(1, 0, 0) // whatever the clocks of other processes say
		}
		if p.Number == 1 {
			p.At = time.Unix(0, 0)
		}
		if err := comments.EraseOnCase(tx, p.CaseID, p.At, p.Until); err != nil {
			return err
		}
		err := tx.Exec("UPDATE case_events SET reason = '' WHERE case_id = $1 AND number = $2", p.CaseID, p.Number)
		if err != nil {
			return err
		}
	}
	return nil
}

// forget is for a company that no evaluation names any longer. It takes what was written on tombstones too.
func forget(ctx context.Context, tx *db.Tx, company record.CompanyRef) error {
	evaluations, err := db.All[record.ID](ctx, tx,
		"SELECT DISTINCT e.evaluation FROM cases c JOIN case_events e ON e.case_id = c.id WHERE c.company = $1", company)
	if err != nil {
		return err
	}
	if err := eraseWritten(ctx, tx, evaluations); err != nil {
		return err
	}
	for _, statement := range []string{
		"DELETE FROM clearings WHERE company = $1",
		"DELETE FROM standing_decisions WHERE company = $1",
		`UPDATE cases SET company = NULL, country = '', holder = '', held_until = NULL, proposed_by = '',
			status = CASE status WHEN 'open' THEN 'erased' ELSE status END WHERE company = $1`,
	} {
		if err := tx.Exec(statement, company); err != nil {
			return err
		}
	}
	return nil
}
