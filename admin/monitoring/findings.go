package monitoring

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/assay-engine/assay/engine"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/record"
	"github.com/assay-engine/assay/queue"
)

// Outcome is what a pass made of a company.
type Outcome string

// The outcomes for which a pass names companies.
const (
	Affected      Outcome = "affected"       // it has a new evaluation
	Recheck       Outcome = "recheck"        // it is affected, and the sources must be asked
	Erased        Outcome = "erased"         // its questions are gone
	NeverScreened Outcome = "never_screened" // it put no question to the list, or did not get to the end of them
	Damaged       Outcome = "damaged"
	TakenOut      Outcome = "taken_out"
	NoPolicy      Outcome = "no_policy" // its policy has been retired

	unaffected Outcome = ""
	renewed    Outcome = "renewed" // by other scripts, to the same effect
)

// Outcomes is those that have names.
var Outcomes = []Outcome{Affected, Recheck, Erased, NeverScreened, Damaged, TakenOut, NoPolicy}

// byWeight orders the outcomes of one company under several policies. It is counted once, under the last.
var byWeight = []Outcome{NeverScreened, NoPolicy, unaffected, renewed, Erased, Damaged, Affected, Recheck, TakenOut}

// PassReport accounts for every company in the book: each is among those checked or those unchecked.
type PassReport struct {
	Total     int       `json:"total"`
	Companies int       `json:"companies"` // that were checked
	Affected  int       `json:"affected"`
	Rechecks  int       `json:"rechecks"` // of the affected, those for which the sources had to be asked
	Renewed   int       `json:"renewed"`  // not affected, but decided by other scripts now
	Unchecked Unchecked `json:"unchecked"`

	// Decisions counts the evaluations that recorded answers sufficed for, where the decision changed.
	Decisions []DecisionShift `json:"decisions"`
}

// Unchecked counts companies by why they could not be checked.
type Unchecked struct {
	Erased        int `json:"erased"`
	NeverScreened int `json:"never_screened"`
	Damaged       int `json:"damaged"`
	TakenOut      int `json:"taken_out"`
	NoPolicy      int `json:"no_policy"`
}

// DecisionShift is how often one decision became another.
type DecisionShift struct {
	Before score.Decision `json:"before"`
	After  score.Decision `json:"after"`
	Count  int            `json:"count"`
}

// Total adds up the reasons.
func (u Unchecked) Total() int {
	return u.Erased + u.NeverScreened + u.Damaged + u.TakenOut + u.NoPolicy
}

// Done is how many of the total have been dealt with.
func (r *PassReport) Done() int { return r.Companies + r.Unchecked.Total() }

// Count gives the companies that had an outcome.
func (r *PassReport) Count(outcome Outcome) int {
	if outcome == Affected {
		return r.Affected - r.Rechecks
	}
	return *r.counter(outcome)
}

func (r *PassReport) counter(outcome Outcome) *int {
	switch outcome {
	case Affected:
		return &r.Affected
	case Recheck:
		return &r.Rechecks
	case renewed:
		return &r.Renewed
	case Erased:
		return &r.Unchecked.Erased
	case NeverScreened:
		return &r.Unchecked.NeverScreened
	case Damaged:
		return &r.Unchecked.Damaged
	case TakenOut:
		return &r.Unchecked.TakenOut
	case NoPolicy:
		return &r.Unchecked.NoPolicy
	default:
		return &r.Companies
	}
}

func (r *PassReport) add(outcome Outcome) {
	switch *r.counter(outcome)++; outcome {
	case Recheck:
		r.add(Affected)
	case Affected, renewed:
		r.add(unaffected)
	}
}

func (r *PassReport) shift(before, after score.Decision) {
	i := slices.IndexFunc(r.Decisions, func(s DecisionShift) bool { return s.Before == before && s.After == after })
	if i < 0 {
		i, r.Decisions = len(r.Decisions), append(r.Decisions, DecisionShift{Before: before, After: after})
	}
	r.Decisions[i].Count++
}

// finding is a current evaluation that a step met.
type finding struct {
	company    record.CompanyRef
	policy     string
	evaluation record.ID
	verdict
}

func withVerdicts(met []finding, batches []*verdicts) []finding {
	all := verdicts{}
	for _, batch := range batches {
		maps.Copy(all, *batch)
	}
	for i := range met {
		if v, judged := all[met[i].evaluation]; judged {
			met[i].verdict = v
		}
	}
	return met
}

// mostNamed is how many companies a pass names for each reason that it could not check them. There may be millions,
// and the same ones at every version.
const mostNamed = 1000

// store takes findings in order of company.
func (m *Monitoring) store(ctx context.Context, tx *db.Tx, live *engine.Release, pass *Pass, met []finding) error {
	var sequels []*queue.Sequel
	var owed []recheck
	for _, f := range met {
		if f.sequel != nil {
			sequels = append(sequels, f.sequel)
		}
		if f.outcome == Recheck && pass.Kind != ForBacktest {
			owed = append(owed, recheck{
				Company: f.company, Policy: f.policy, Reason: reasonOf(pass.Kind), Asker: f.asker,
				Pass: pass.ID, Actor: pass.CreatedBy,
			})
		}
	}
	if err := m.queue.AcceptSequels(ctx, tx, live, sequels); err != nil {
		return err
	}
	if len(sequels) > 0 {
		pass.Checkpoint.Made = sequels[len(sequels)-1].ID
	}
	if len(owed) > 0 {
		if err := owe(tx, owed); err != nil {
			return err
		}
		if err := m.wakeRechecks(tx); err != nil {
			return err
		}
	}
	const insert = "INSERT INTO pass_findings (pass, outcome, evaluation, sequel, decision)"
	if _, err := tx.InsertRows(insert, pass.count(met), "ON CONFLICT DO NOTHING"); err != nil {
		return err
	}
	return pass.put(tx)
}

// count adds findings to the report, and gives the rows that name them.
func (p *Pass) count(met []finding) (rows [][]any) {
	for len(met) > 0 {
		size := 1
		for size < len(met) && met[size].company == met[0].company {
			size++
		}
		gravest := slices.MaxFunc(met[:size], func(a, b finding) int {
			return cmp.Compare(slices.Index(byWeight, a.outcome), slices.Index(byWeight, b.outcome))
		})
		p.add(gravest.outcome)
		for _, f := range met[:size] {
			if f.outcome == Affected && f.before != f.after {
				p.shift(f.before, f.after)
			}
			if f.sequel != nil {
				f.made = f.sequel.ID
			}
			affected := f.outcome == Affected || f.outcome == Recheck && p.Kind != ForBacktest
			if affected || f == gravest && slices.Contains(Outcomes, f.outcome) && p.Count(f.outcome) <= mostNamed {
				rows = append(rows, []any{p.ID, f.outcome, cmp.Or(f.of, f.evaluation), f.made, f.after})
			}
		}
		met = met[size:]
	}
	p.Total = max(p.Total, p.Done())
	return rows
}

// Named is a company as one of its evaluations names it. Once the company is erased, only the id is left.
type Named struct {
	Company    score.CompanyKey `json:"company,omitempty"` // as the routes under /companies take it
	Name       string           `json:"name,omitempty"`
	Policy     string           `json:"policy,omitempty"`
	Evaluation record.ID        `json:"evaluation_id"`
	Decision   score.Decision   `json:"decision"`
}

func namedBy(stored record.Record) Named {
	named := Named{Evaluation: stored.ID}
	if summary, damage := stored.Summary(); damage == nil {
		if named.Policy, named.Decision = summary.Policy, summary.Decision; summary.Subject != nil {
			named.Company, named.Name = summary.Subject.Key(), summary.Subject.Name
		}
	}
	return named
}

// Finding is a company that a pass names, with the evaluation that was current.
type Finding struct {
	Named
	Outcome     Outcome        `json:"outcome"`
	Sequel      record.ID      `json:"new_evaluation_id,omitzero"`
	NewDecision score.Decision `json:"new_decision,omitzero"`
}

// FindingQuery chooses among the findings of a pass.
type FindingQuery struct {
	Outcome string `query:"outcome" doc:"affected, unless told; or recheck, or a reason under unchecked."`
	db.Paging
}

// Findings gives the companies of a pass that had one outcome.
func (m *Monitoring) Findings(ctx context.Context, id int, query FindingQuery) (page db.Page[Finding], err error) {
	outcome, after := cmp.Or(Outcome(query.Outcome), Affected), record.ID{}
	if !slices.Contains(Outcomes, outcome) {
		return page, score.Invalid("outcome", "must be one of %v", Outcomes)
	}
	if query.Cursor != "" && after.UnmarshalText([]byte(query.Cursor)) != nil {
		return page, db.ErrBadCursor
	}
	if _, err := m.Pass(ctx, id); err != nil {
		return page, err
	}
	type row struct {
		Evaluation, Sequel record.ID
		Decision           score.Decision
	}
	rows, err := db.PageOf(ctx, m.queue.DB, query.Paging, func(r *row) string { return r.Evaluation.String() },
		`SELECT evaluation, sequel, decision FROM pass_findings
		WHERE pass = $1 AND outcome = $2 AND evaluation > $3 ORDER BY evaluation`, id, outcome, after)
	if err != nil {
		return page, err
	}
	ids := make([]record.ID, len(rows.Items))
	for i := range rows.Items {
		ids[i] = rows.Items[i].Evaluation
	}
	records, err := m.queue.History.Records(ctx, ids)
	if err != nil {
		return page, err
	}
	names := map[record.ID]Named{}
	for _, stored := range records {
		names[stored.ID] = namedBy(stored)
	}
	return db.MapPage(rows, func(r *row) (Finding, error) {
		return Finding{Named: names[r.Evaluation], Outcome: outcome, Sequel: r.Sequel, NewDecision: r.Decision}, nil
	})
}
