package history

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/fault"
	"github.com/assay-engine/assay/internal/record"
)

// Under each policy, a company's current evaluation is its finished one of the greatest [record.Record.Precedence].
// It stays current when it is incomplete, and when a member's erasure has made it a tombstone.

// CompanyScore is a company as one finished evaluation found it.
type CompanyScore struct {
	Key score.CompanyKey `json:"company"` // as the routes under /companies take it
	score.Subject
	Evaluation record.ID    `json:"evaluation_id"`
	Status     score.Status `json:"status"`
	CreatedAt  time.Time    `json:"created_at"`
	FinishedAt time.Time    `json:"finished_at"`
	ErasedAt   time.Time    `json:"erased_at,omitzero"` // of a tombstone, which keeps its scores
	score.Scores
	Policy         string         `json:"policy"`
	PolicyDecision score.Decision `json:"policy_decision"` // the evaluation's own

	// Decision is the one in force. It is by an analyst, in a case, or else [ByPolicy].
	Decision  score.Decision `json:"decision"`
	DecidedBy *string        `json:"decided_by"`
	Case      int            `json:"case_id,omitzero"`
}

// Decider is DecidedBy, or empty.
func (c *CompanyScore) Decider() string { return *cmp.Or(c.DecidedBy, new(string)) }

func scoreOf(company score.CompanyKey, summary record.Summary) *CompanyScore {
	found := &CompanyScore{
		Key: company, Evaluation: record.IDOf(summary.Evaluation), Status: summary.Status,
		CreatedAt: summary.CreatedAt, FinishedAt: *summary.FinishedAt, ErasedAt: summary.ErasedAt, Scores: summary.Scores,
		Policy: summary.Policy, PolicyDecision: summary.Decision, Decision: summary.Decision,
	}
	if found.Decision != "" {
		found.DecidedBy = new(ByPolicy)
	}
	if summary.Subject != nil {
		found.Subject = *summary.Subject
	} else {
		found.Country, found.NationalID, _ = strings.Cut(string(company), ":")
	}
	if code, known := score.CountryCode(found.Country); known {
		found.Country = code
	}
	return found
}

// Moment is a time as [score.ParseTime] reads it, but for a date, which stands for the end of that day.
type Moment struct{ time.Time }

// UnmarshalText reads a date or a time.
func (m *Moment) UnmarshalText(text []byte) (err error) {
	if m.Time, err = score.ParseTime(string(text)); len(text) == len(time.DateOnly) {
		m.Time = m.AddDate(0, 0, 1).Add(-time.Nanosecond)
	}
	return err
}

// Current gives the current evaluation of each company that has one under a policy, of those that have been filed.
func (h *History) Current(
	ctx context.Context, policy string, companies []record.CompanyRef,
) (map[record.CompanyRef]record.Record, error) {
	type row struct {
		record.Record
		Company record.CompanyRef
	}
	rows, err := db.AllIn[row](ctx, h.db, `SELECT c.company, r.id, r.record AS data
		FROM current_evaluations c JOIN evaluation_records r ON r.seq = c.seq WHERE c.policy = $1 AND c.company IN`,
		companies, policy)
	current := make(map[record.CompanyRef]record.Record, len(rows))
	for _, row := range rows {
		current[row.Company] = row.Record
	}
	return current, err
}

// CurrentFor gives the companies of which these evaluations are the current ones. It is the only way to the company of
// one that has lost its subject, and stays current because older evaluations still name the company.
func (h *History) CurrentFor(ctx context.Context, ids []record.ID) (map[record.ID]record.CompanyRef, error) {
	type row struct {
		ID      record.ID
		Company record.CompanyRef
	}
	rows, err := db.AllIn[row](ctx, h.db, `SELECT r.id, c.company FROM evaluation_records r
		JOIN current_evaluations c ON c.policy = r.policy AND c.trust_score = r.trust_score AND c.seq = r.seq
		WHERE r.id IN`, ids)
	companies := make(map[record.ID]record.CompanyRef, len(rows))
	for _, row := range rows {
		companies[row.ID] = row.Company
	}
	return companies, err
}

// Company gives the score that was current at a time: what a caller would have been told then.
// The zero time stands for now, and the empty policy for the default.
func (h *History) Company(
	ctx context.Context, company score.CompanyKey, policy string, asOf time.Time,
) (*CompanyScore, error) {
	found, err := h.currentAt(ctx, company, policy, asOf)
	if err != nil {
		return nil, err
	}
	summary, err := found.Summary()
	if err != nil {
		return nil, err
	}
	current := scoreOf(company, summary)
	return current, h.putInForce(ctx, asOf, current)
}

// PoliciesOf names, in order, the policies under which a company has a finished evaluation.
func (h *History) PoliciesOf(ctx context.Context, company record.CompanyRef) ([]string, error) {
	if err := h.CatchUp(ctx); err != nil {
		return nil, err
	}
	return PoliciesIn(ctx, h.db, company)
}

// PoliciesIn is [History.PoliciesOf] for what a transaction sees.
func PoliciesIn(ctx context.Context, q db.Querier, company record.CompanyRef) ([]string, error) {
	return db.All[string](ctx, q, "SELECT policy FROM current_evaluations WHERE company = $1 ORDER BY policy", company)
}

func (h *History) currentAt(
	ctx context.Context, company score.CompanyKey, policy string, asOf time.Time,
) (*record.Record, error) {
	ref, policy := record.RefOf(company), cmp.Or(policy, score.DefaultPolicy)
	if err := h.CatchUp(ctx); err != nil {
		return nil, err
	}
	all, err := h.Current(ctx, policy, []record.CompanyRef{ref})
	if err != nil {
		return nil, err
	}
	hadFinished := func(found record.Record) bool {
		summary, err := found.Summary()
		return asOf.IsZero() || err == nil && !summary.FinishedAt.After(asOf)
	}
	current, known := all[ref]
	switch {
	case !known:
		return nil, h.notUnder(ctx, company, policy)
	case hadFinished(current):
		return &current, nil
	}
	found, err := h.Foremost(ctx, Filter{Company: &ref, Policy: policy, To: asOf.Add(time.Nanosecond)}, hadFinished)
	if err == nil && found == nil {
		return nil, noEvaluation(company, " as of "+asOf.Format(time.RFC3339))
	}
	return found, err
}

// Foremost gives the finished evaluation of the greatest precedence that passes a filter and a test, or nil.
func (h *History) Foremost(
	ctx context.Context, filter Filter, passes func(record.Record) bool,
) (best *record.Record, err error) {
	filter.Finished = true
	for paging := (db.Paging{Limit: 4}); ; {
		page, err := h.List(ctx, filter, paging)
		if err != nil {
			return nil, err
		}
		for _, found := range page.Items {
			if best != nil && found.ID.Compare(best.Facts()) < 0 {
				return best, nil // no evaluation is older than its facts
			}
			if !found.SetAside() && passes(found) && (best == nil || bytes.Compare(found.Precedence(), best.Precedence()) > 0) {
				best = &found
			}
		}
		if page.Next == nil {
			return best, nil
		}
		paging = db.Paging{Limit: db.MaxPageSize, Cursor: *page.Next}
	}
}

func (h *History) notUnder(ctx context.Context, company score.CompanyKey, policy string) error {
	others, err := h.PoliciesOf(ctx, record.RefOf(company))
	switch {
	case err != nil:
		return err
	case len(others) == 0:
		return noEvaluation(company, "")
	}
	return fault.NotFound.Errorf("the company %s has no finished evaluation under the policy %.64q, but only under %s",
		company, policy, strings.Join(others, ", "))
}

func noEvaluation(company score.CompanyKey, when string) error {
	if nationalID, noCountry := strings.CutPrefix(string(company), ":"); noCountry {
		return fault.NotFound.Errorf("the company %s has no finished evaluation%s; if it has a country, write COUNTRY:%[1]s",
			nationalID, when)
	}
	return fault.NotFound.Errorf("the company %s has no finished evaluation%s", company, when)
}

// Holders gives up to limit companies that have listed a folded document for a member, in a filed evaluation.
// Whether one still does is for its current evaluation to say.
func (h *History) Holders(ctx context.Context, document string, limit int) (holders []record.CompanyRef, err error) {
	err = h.eachMatch(ctx, h.db, db.Terms{{documentTerm(document)}}, func(seqs []int64) (bool, error) {
		matches, err := matchesOf(ctx, h.db, seqs)
		for _, match := range matches {
			if len(holders) < limit && !slices.Contains(holders, match.Company) {
				holders = append(holders, match.Company)
			}
		}
		return len(holders) < limit, err
	})
	return holders, err
}
