package cases

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/assay-engine/assay/engine"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/catalog"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/fault"
	"github.com/assay-engine/assay/internal/record"
)

// Resolution is an analyst's decision on the evaluation that they have seen.
type Resolution struct {
	Evaluation string   `json:"evaluation_id"`
	Decision   string   `json:"decision"` // approve or decline
	Reason     string   `json:"reason"`
	Cleared    []string `json:"cleared,omitzero"` // the ids of false matches; left out by a second person, the first's
}

// Justification is why a case is reopened, or a clearing withdrawn.
type Justification struct {
	Reason string `json:"reason"`
}

const maxReasonBytes = 16 << 10

func checkReason(reason string) error {
	switch {
	case strings.TrimSpace(reason) == "":
		return score.Invalid("reason", "is required")
	case len(reason) > maxReasonBytes:
		return score.Invalid("reason", "is longer than %d bytes", maxReasonBytes)
	}
	return nil
}

func (r Resolution) check() (seen record.ID, err error) {
	if seen, err = record.ParseID(r.Evaluation); err != nil {
		return seen, score.Invalid("evaluation_id", "is required: the id of the evaluation that you have seen")
	}
	if decision := score.Decision(r.Decision); decision != score.Approve && decision != score.Decline {
		return seen, score.Invalid("decision", "must be approve or decline")
	}
	return seen, checkReason(r.Reason)
}

// Resolve closes a case and puts its decision in force. Where the policy asks for a second person, the first one's
// resolution is a proposal, which the same decision from someone else confirms and another replaces.
func (c *Cases) Resolve(ctx context.Context, who auth.Identity, id int, resolution Resolution) (*Detail, error) {
	return c.changeOpen(ctx, who, id, func(l *ledger, row *Row) error {
		e, err := l.seen(row.subject(), resolution)
		if err != nil {
			return err
		}
		return c.resolve(l, row, e, resolution)
	})
}

// Override is [Cases.Resolve] for a company's current evaluation, in a new case unless one is open.
func (c *Cases) Override(
	ctx context.Context, who auth.Identity, company score.CompanyKey, policy string, resolution Resolution,
) (*Detail, error) {
	about := subject{record.RefOf(company), cmp.Or(policy, score.DefaultPolicy)}
	var row *Row
	err := c.change(ctx, who, func(l *ledger) error {
		if err := l.load(about.company); err != nil {
			return err
		}
		e, err := l.seen(about, resolution)
		if err != nil {
			return err
		}
		if e.Decision == "" {
			return fault.Conflict.Errorf("no policy was live for this evaluation, so it has no decision to override")
		}
		if row = l.open[about]; row == nil {
			row = l.openCase(about, e, ByOverride)
		}
		return c.resolve(l, row, e, resolution)
	})
	if err != nil {
		return nil, err
	}
	return c.detail(ctx, row.ID)
}

// seen gives the evaluation that a resolution names, if it is still the company's current one.
func (l *ledger) seen(about subject, resolution Resolution) (*evaluation, error) {
	seen, err := resolution.check()
	if err != nil {
		return nil, err
	}
	e, err := l.current(about)
	switch row := l.open[about]; {
	case err != nil:
		return nil, err
	case e == nil:
		return nil, fault.NotFound.Errorf("the company has no finished evaluation under the policy %s", about.policy)
	case e.id != seen:
		return nil, fault.Conflict.Errorf("the company's newest evaluation is %s, not %s: read that one before you decide",
			e.id, seen)
	case row != nil && row.Evaluation != e.id: // it has no decision, because the policy has been retired
		row.follow(e)
		l.note(row, Event{Kind: WasJoined, Decision: e.Decision})
	}
	return e, nil
}

func (c *Cases) resolve(l *ledger, row *Row, e *evaluation, resolution Resolution) error {
	event := Event{
		Kind: WasResolved, Decision: score.Decision(resolution.Decision), Reason: resolution.Reason,
		Matches: slices.Compact(slices.Sorted(slices.Values(resolution.Cleared))),
	}
	if err := checkMatches(e, resolution.Cleared); err != nil {
		return err
	}
	second, err := c.needsSecond(l.ctx, e)
	if err != nil {
		return err
	}
	// A clearing binds every policy, so the laxest must not make one for the strictest.
	asksForSecond := func(policy *engine.Algorithm) bool { return policy.SecondPerson }
	second = second || len(event.Matches) > 0 && slices.ContainsFunc(c.queue.Catalog.Current().Policies, asksForSecond)
	details := map[string]string{"policy": row.Policy}
	if second || row.ProposedBy != "" {
		confirms, err := l.confirms(row, &event, resolution.Cleared == nil)
		if err != nil {
			return err
		}
		if !confirms {
			event.Kind, row.ProposedBy = WasProposed, l.tx.Actor
			row.release()
			l.note(row, event)
			l.audit("case.propose", row, event, details)
			return nil
		}
		details["proposed_by"] = row.ProposedBy
	}
	l.close(row, event)
	l.audit("case.resolve", row, event, details)
	l.putInForce(e, row.ID, event.Decision, l.tx.Actor)
	l.stand(row.subject(), &standing{
		Company: *row.Company, Policy: row.Policy, Case: row.ID, Decision: event.Decision, DecidedBy: l.tx.Actor,
		Seen: e.outline(), Precedence: e.precedence,
	})
	return l.clear(row, event.Matches)
}

func checkMatches(e *evaluation, ids []string) error {
	found, cleared := e.matches()
	known := map[string]bool{}
	for _, match := range slices.Concat(found, cleared) {
		known[match.ID] = true
	}
	for i, id := range ids {
		if !known[id] {
			return score.Invalid(fmt.Sprintf("cleared[%d]", i), "is not the id of one of this case's matches")
		}
	}
	return nil
}

// needsSecond holds an evaluation to the policy that decided it and to the live one, so that neither an old case
// nor a new version is a way round. One that came after its policy's retirement is held to the last live version.
func (c *Cases) needsSecond(ctx context.Context, e *evaluation) (bool, error) {
	if e.Decision == "" {
		last, err := db.One[int](ctx, c.queue.DB,
			"SELECT version FROM activations WHERE name = $1 ORDER BY release DESC LIMIT 1", e.Policy)
		if err != nil || last == 0 {
			return false, err
		}
		policy, err := c.queue.Catalog.Algorithm(ctx, e.Policy, last)
		return err == nil && policy.SecondPerson, err
	}
	then, err := c.queue.Catalog.BareRelease(ctx, e.Release)
	if err != nil {
		return false, err
	}
	return slices.ContainsFunc([]*engine.Release{then, c.queue.Catalog.Current()}, func(release *engine.Release) bool {
		policy := release.Policy(e.Policy)
		return policy != nil && policy.SecondPerson
	}), nil
}

// confirms reports whether an event is a second person's agreement with the proposal. It may clear fewer matches
// than were proposed, but no other: two people must have found each to be false.
func (l *ledger) confirms(row *Row, event *Event, sameMatches bool) (bool, error) {
	if row.ProposedBy == "" {
		return false, nil
	}
	proposal, err := db.One[Event](l.ctx, l.tx,
		"SELECT * FROM case_events WHERE case_id = $1 AND kind = $2 ORDER BY number DESC LIMIT 1", row.ID, WasProposed)
	if err != nil || proposal.Decision != event.Decision {
		return false, err
	}
	if sameMatches {
		event.Matches = proposal.Matches
	}
	if row.ProposedBy != l.tx.Actor {
		return !slices.ContainsFunc(event.Matches,
			func(id string) bool { return !slices.Contains(proposal.Matches, id) }), nil
	}
	if slices.Equal(event.Matches, proposal.Matches) {
		return false, fault.Forbidden.Errorf("you proposed this, and it needs a second person to confirm it")
	}
	return false, nil
}

// audit has the reason's hash in place of its text, which may name a person, and so must be erasable.
func (l *ledger) audit(action string, row *Row, event Event, details map[string]string) {
	details["evaluation"], details["reason_sha256"] = row.Evaluation.String(), auth.Digest([]byte(event.Reason))
	if event.Decision != "" {
		details["decision"] = string(event.Decision)
	}
	if len(event.Matches) > 0 {
		details["matches"] = strings.Join(event.Matches, ", ")
	}
	l.tx.Audit(action, AuditSubject(row.ID), details)
}

// Reopen takes a resolved case up again, on the company's current evaluation.
func (c *Cases) Reopen(ctx context.Context, who auth.Identity, id int, why Justification) (*Detail, error) {
	err := c.change(ctx, who, func(l *ledger) error {
		if err := checkReason(why.Reason); err != nil {
			return err
		}
		row, err := l.get(id)
		if err != nil {
			return err
		}
		if open := l.open[row.subject()]; open != nil {
			return fault.Conflict.Errorf("case %d is open for this company and policy already", open.ID)
		}
		event := Event{Kind: WasReopened, Reason: why.Reason}
		if err := l.reopen(row, event); err != nil {
			return err
		}
		l.audit("case.reopen", row, event, map[string]string{"policy": row.Policy})
		return nil
	})
	if err != nil {
		return nil, err
	}
	return c.detail(ctx, id)
}

func (l *ledger) reopen(row *Row, event Event) error {
	about := row.subject()
	e, err := l.current(about)
	if err != nil {
		return err
	}
	if e == nil {
		return row.errErased()
	}
	row.Status, row.Cause, row.Decision, row.ResolvedBy, row.ResolvedAt = Open, ByReopening, "", "", time.Time{}
	row.follow(e)
	l.open[about] = row
	l.note(row, event)
	if decided := l.standing[about]; decided != nil {
		l.putStricterInForce(e, row, decided)
	}
	return nil
}

// clear leaves alone what is cleared already.
func (l *ledger) clear(row *Row, matches []string) error {
	cleared, err := catalog.ClearedMatches(l.ctx, l.tx, *row.Company, time.Time{})
	if err != nil {
		return err
	}
	var rows []ClearingRow
	for _, id := range matches {
		if !cleared[id] {
			rows = append(rows, ClearingRow{
				Company: *row.Company, ID: id, ClearedAt: l.tx.Now, ClearedBy: l.tx.Actor, Case: row.ID,
				Evaluation: row.Evaluation,
			})
		}
	}
	return db.PutAll(l.tx, "clearings", "company, match_id, cleared_at", rows)
}
