package cases

import (
	"context"
	"slices"
	"time"

	"github.com/assay-engine/assay/engine"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/catalog"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/history"
	"github.com/assay-engine/assay/internal/record"
)

// Detail is all that an analyst needs to resolve a case.
type Detail struct {
	Case
	Reason       string `json:"reason,omitempty"` // of the resolution
	SecondPerson bool   `json:"second_person"`    // a resolution needs one
	Proposal     *Event `json:"proposal,omitzero"`

	// Flags are the runs of FlaggedBy, and the matches are those of the newest evaluation.
	Flags          []Flag  `json:"flags"`
	Matches        []Match `json:"matches"`
	AlreadyCleared []Match `json:"already_cleared"` // and so left out of what the scripts got

	// LastDecided is the evaluation on which an analyst last decided the company, before this case's newest.
	LastDecided record.ID `json:"last_decided_evaluation_id,omitzero"`

	Events []Event `json:"events"` // the latest 1,000, oldest first
}

// Flag is what one algorithm has against a company.
type Flag struct {
	Algorithm string `json:"algorithm_name"`
	Result    string `json:"result"` // negative, failed or timed_out
	Reason    string `json:"reason"`
}

// Match is a match, and whether it is cleared now.
type Match struct {
	engine.Match
	Cleared bool `json:"cleared"`
}

// Get gives one case.
func (c *Cases) Get(ctx context.Context, id int) (*Detail, error) {
	if err := c.catchUp(ctx); err != nil {
		return nil, err
	}
	return c.detail(ctx, id)
}

// OfCompany gives every case that a company has had, oldest first, each with all its events.
func (c *Cases) OfCompany(ctx context.Context, company score.CompanyKey) ([]Detail, error) {
	if err := c.catchUp(ctx); err != nil {
		return nil, err
	}
	ids, err := db.All[int](ctx, c.queue.DB, "SELECT id FROM cases WHERE company = $1 ORDER BY id", record.RefOf(company))
	if err != nil {
		return nil, err
	}
	all := make([]Detail, len(ids))
	for i, id := range ids {
		found, err := c.detail(ctx, id)
		if err != nil {
			return nil, err
		}
		if all[i] = *found; found.LastEvent > len(found.Events) {
			if all[i].Events, err = lastEvents(ctx, c.queue.DB, &found.Row, found.LastEvent); err != nil {
				return nil, err
			}
		}
	}
	return all, nil
}

func (c *Cases) detail(ctx context.Context, id int) (*Detail, error) {
	row, err := get(ctx, c.queue.DB, id)
	if err != nil {
		return nil, err
	}
	evaluations, err := c.evaluationsOf(ctx, []Row{*row})
	if err != nil {
		return nil, err
	}
	e := evaluations[row.Evaluation]
	detail := &Detail{Case: caseOf(*row, e)}
	if detail.Events, err = lastEvents(ctx, c.queue.DB, row, db.MaxPageSize); err != nil {
		return nil, err
	}
	for _, event := range detail.Events {
		if event.Kind == WasProposed && row.ProposedBy != "" {
			detail.Proposal = &event
		} else if event.Kind == WasResolved && row.Status == Resolved {
			detail.Reason = event.Reason
		}
	}
	if e == nil || row.Company == nil {
		return detail, nil
	}
	if detail.SecondPerson, err = c.needsSecond(ctx, e); err != nil {
		return nil, err
	}
	detail.LastDecided, err = db.One[record.ID](ctx, c.queue.DB, `SELECT e.evaluation
		FROM cases c JOIN case_events e ON e.case_id = c.id
		WHERE c.company = $1 AND c.policy = $2 AND e.kind = $3 AND e.evaluation <> $4 AND c.id <= $5 AND e.actor <> $6
		ORDER BY e.at DESC LIMIT 1`, row.Company, row.Policy, WasResolved, row.Evaluation, row.ID, history.ByPolicy)
	if err != nil {
		return nil, err
	}
	cleared, err := catalog.ClearedMatches(ctx, c.queue.DB, *row.Company, time.Time{})
	detail.describe(e, cleared)
	return detail, err
}

func (d *Detail) describe(e *evaluation, cleared map[string]bool) {
	for i := range e.Runs {
		if run := &e.Runs[i]; slices.Contains(d.FlaggedBy, run.Name) {
			d.Flags = append(d.Flags, Flag{Algorithm: run.Name, Result: run.Verdict(), Reason: run.Explanation()})
		}
	}
	found, leftOut := e.matches()
	for _, match := range found {
		d.Matches = append(d.Matches, Match{match, cleared[match.ID]})
	}
	for _, match := range leftOut {
		if cleared[match.ID] {
			d.AlreadyCleared = append(d.AlreadyCleared, Match{match, true})
		} else { // it has been withdrawn since, and needs a person again
			d.Matches = append(d.Matches, Match{match, false})
		}
	}
}

// lastEvents stops at the row's last, so that the two agree whatever has happened since it was read.
func lastEvents(ctx context.Context, q db.Querier, row *Row, count int) ([]Event, error) {
	return db.All[Event](ctx, q,
		"SELECT * FROM case_events WHERE case_id = $1 AND number > $2 AND number <= $3 ORDER BY number",
		row.ID, row.LastEvent-count, row.LastEvent)
}
