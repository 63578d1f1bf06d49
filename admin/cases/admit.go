package cases

import (
	"bytes"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/history"
	"github.com/assay-engine/assay/internal/record"
)

// decided is an evaluation of the feed that has a decision.
type decided struct {
	record.Record
	subject
	cause Cause // why it needs a case whatever came before, if it does
}

// decidedIn decodes only summaries, since most evaluations concern no case.
func decidedIn(records []record.Record) (all []decided) {
	for _, stored := range records {
		summary, err := stored.Summary()
		if err != nil || summary.Decision == "" || summary.Subject == nil {
			continue
		}
		all = append(all, decided{stored, subject{record.RefOf(summary.Subject.Key()), summary.Policy}, causeOf(summary)})
	}
	return all
}

func causeOf(summary record.Summary) Cause {
	switch {
	case summary.PreviousDecision != "" && summary.Decision.Stricter(summary.PreviousDecision):
		return ByMonitoring
	case summary.Decision == score.Review:
		return ByReview
	}
	return ""
}

// admitAll takes evaluations in the order in which they were filed.
func (l *ledger) admitAll(page []decided) error {
	companies := make([]record.CompanyRef, len(page))
	for i := range page {
		companies[i] = page[i].company
	}
	if err := l.load(companies...); err != nil {
		return err
	}
	withdrawals, err := l.withdrawals(companies)
	if err != nil {
		return err
	}
	var concerned []decided
	var ids []record.ID
	opening := map[subject]bool{}
	for _, each := range page {
		hasPast := l.open[each.subject] != nil || l.standing[each.subject] != nil || withdrawals[each.company] != nil
		if opening[each.subject] || each.cause != "" || hasPast {
			opening[each.subject], concerned, ids = true, append(concerned, each), append(ids, each.ID)
		}
	}
	inTime, err := history.NotOutdated(l.ctx, l.tx, ids)
	if err != nil {
		return err
	}
	for _, each := range concerned {
		if !inTime[each.ID] {
			continue
		}
		e, err := decode(each.Record)
		if err != nil {
			return err
		}
		l.admit(each.subject, e, each.cause, withdrawals[each.company])
	}
	return nil
}

// admit is all that an evaluation does to its company's case, and to the decision in force.
func (l *ledger) admit(about subject, e *evaluation, cause Cause, withdrawals []ClearingRow) {
	row, decided := l.open[about], l.standing[about]
	if row != nil && !e.follows(row.Precedence) || decided != nil && !e.follows(decided.Precedence) {
		return // it is of older facts, and finished late
	}
	stands := decided != nil && decided.Seen.covers(e.outline())
	switch {
	case decided == nil:
	case stands, e.Decision == decided.Decision: // where the policy agrees with the analyst, there is nothing to ask
		cause = ""
	case cause != ByMonitoring:
		cause = ByChange
	}
	if cause != "" && cause != ByMonitoring && e.faulty() { // no retry may close what monitoring has found
		cause = ByFault
	}
	if e.overtakenBy(withdrawals) {
		cause = ByReopening
	}
	if row != nil {
		row = l.join(row, e, cause)
	} else if cause != "" {
		row = l.openCase(about, e, cause)
	}
	if decided == nil {
		return
	}
	decided.Precedence = e.precedence
	l.stand(about, decided)
	switch {
	case row != nil:
		l.putStricterInForce(e, row, decided)
	case stands || decided.Decision == score.Decline:
		// A decline keeps its say, or a company could shed it by being declined once more and then mending its facts.
		l.putInForce(e, decided.Case, decided.Decision, decided.DecidedBy)
	default:
		l.putInForce(e, decided.Case, e.Decision, history.ByPolicy)
		l.stand(about, nil)
	}
}

// join gives nil if the evaluation closes the case. Only a retry does, and only if a fault was all that was wrong:
// other facts must not, or a company could close its own case by leaving out a member.
func (l *ledger) join(row *Row, e *evaluation, cause Cause) *Row {
	mends := row.Cause == ByFault && e.RetryOf == row.Evaluation.String()
	row.follow(e)
	l.note(row, Event{Kind: WasJoined, Decision: e.Decision})
	switch {
	case mends && cause == "":
		l.close(row, Event{Kind: WasResolved, Actor: history.ByPolicy, Decision: e.Decision})
		return nil
	case mends:
		row.Cause = cause
	case row.Cause == ByFault:
		row.Cause = ByReview
	}
	return row
}

func (e *evaluation) follows(precedence []byte) bool {
	return bytes.Compare(e.precedence, precedence) > 0
}
