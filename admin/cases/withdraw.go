package cases

import (
	"context"
	"slices"

	"github.com/assay-engine/assay/engine"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/fault"
	"github.com/assay-engine/assay/internal/history"
	"github.com/assay-engine/assay/internal/record"
)

// A clearing holds under every policy, so its withdrawal puts in doubt whatever any of them decided about the match.
// Each such decision gets a case: at once if it has been made, and otherwise when its evaluation finishes.

// Withdraw ends a clearing, so that the company's next evaluation has the match again, and no analyst's decision
// covers it any longer. It gives the open case under the policy where the match was cleared.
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
		l.putInDoubt(row, event)
		return l.withdrawElsewhere(row.subject(), match, event)
	})
	if err != nil {
		return nil, err
	}
	return c.detail(ctx, row.ID)
}

// putInDoubt voids a proposal, which was made without the match in view.
func (l *ledger) putInDoubt(row *Row, event Event) {
	row.ProposedBy = ""
	l.audit("clearing.withdraw", row, event, map[string]string{"policy": row.Policy})
}

func (l *ledger) unsee(company record.CompanyRef, match string) {
	for about, decided := range l.standing {
		if about.company == company {
			decided.Seen.Matches = slices.DeleteFunc(decided.Seen.Matches, func(id string) bool { return id == match })
			l.stand(about, decided)
		}
	}
}

// withdrawElsewhere takes up the company under each other policy whose current evaluation met the match.
func (l *ledger) withdrawElsewhere(done subject, match string, event Event) error {
	policies, err := history.PoliciesIn(l.ctx, l.tx, done.company)
	if err != nil {
		return err
	}
	for _, policy := range policies {
		about := subject{done.company, policy}
		e, err := l.current(about)
		if err != nil {
			return err
		}
		if about == done || e == nil || e.Decision == "" || !e.mayHaveMet(match) {
			continue
		}
		row := l.open[about]
		if row == nil {
			row = l.openCase(about, e, ByReopening)
			if decided := l.standing[about]; decided != nil {
				l.putStricterInForce(e, row, decided)
			}
		}
		l.note(row, event)
		l.putInDoubt(row, event)
	}
	return nil
}

// mayHaveMet also holds where the answers of a list have been erased, so that nobody can tell.
func (e *evaluation) mayHaveMet(match string) bool {
	erasedScreening := func(run score.Run) bool {
		return len(run.ListVersions) > 0 && (e.Erased() || run.Status == score.ErasedRun)
	}
	return e.Subject != nil && slices.ContainsFunc(e.Runs, erasedScreening) || hasMatch(slices.Concat(e.matches()), match)
}

func hasMatch(matches []engine.Match, id string) bool {
	return slices.ContainsFunc(matches, func(match engine.Match) bool { return match.ID == id })
}

// withdrawals gives the clearings of some companies that have been withdrawn.
func (l *ledger) withdrawals(companies []record.CompanyRef) (map[record.CompanyRef][]ClearingRow, error) {
	rows, err := db.AllIn[ClearingRow](l.ctx, l.tx,
		"SELECT * FROM clearings WHERE withdrawn_at IS NOT NULL AND company IN", companies)
	byCompany := map[record.CompanyRef][]ClearingRow{}
	for _, row := range rows {
		byCompany[row.Company] = append(byCompany[row.Company], row)
	}
	return byCompany, err
}

// overtakenBy reports whether the evaluation left out a match whose clearing was withdrawn while it was under way.
func (e *evaluation) overtakenBy(withdrawals []ClearingRow) bool {
	return slices.ContainsFunc(withdrawals, func(withdrawal ClearingRow) bool {
		if withdrawal.WithdrawnAt.Before(e.CreatedAt) {
			return false
		}
		_, cleared := e.matches()
		return hasMatch(cleared, withdrawal.ID)
	})
}
