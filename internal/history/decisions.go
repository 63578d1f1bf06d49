package history

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/record"
	"github.com/assay-engine/assay/internal/store"
)

// The decision in force on a company is the last [Decision] on its current evaluation, or else that evaluation's own.

// ByPolicy stands where the name of whoever decided would, so no user may have that name.
const ByPolicy = "policy"

// Decision comes into force by an analyst's doing, or on a company that an analyst had decided.
// It is a row of the table decisions.
type Decision struct {
	Seq        int64          `json:"-"`
	ID         record.ID      `json:"id"`
	Evaluation record.ID      `json:"evaluation_id"`
	Case       int            `json:"case_id" db:"case_id"`
	Decision   score.Decision `json:"decision"`
	DecidedBy  string         `json:"decided_by"`
	At         time.Time      `json:"at"`

	// Carried is set where an evaluation, and no person, brought it about. It holds from when that finished.
	Carried bool `json:"carried"`
}

// AddDecisions numbers and stores decisions in a change. A number is a time, so that a client's cursor is not ahead
// of what is decided after a restore. No two have the same time, since clients put webhooks in order by it.
func AddDecisions(ctx context.Context, tx *db.Tx, decisions []Decision) error {
	if len(decisions) == 0 {
		return nil
	}
	last, err := db.One[int64](ctx, tx, "SELECT max(seq) FROM decisions")
	if err != nil {
		return err
	}
	for i := range decisions {
		last = max(last+1, tx.Now.UnixMicro())
		decisions[i].Seq, decisions[i].ID, decisions[i].At = last, record.NewID(0), time.UnixMicro(last).UTC()
	}
	return db.PutAll(tx, "decisions", "seq", decisions)
}

// DecisionEvent is a decision as clients are told of it. It names no company that has been erased.
type DecisionEvent struct {
	Decision
	Key            score.CompanyKey `json:"company,omitempty" db:"-"`
	Country        string           `json:"country,omitempty"`
	NationalID     string           `json:"national_id,omitempty"`
	Name           string           `json:"name,omitempty"`
	Policy         string           `json:"policy"`
	PolicyDecision score.Decision   `json:"policy_decision"` // the evaluation's own
}

const selectDecisions = `SELECT d.*, r.country, r.national_id, r.name, r.policy, r.decision AS policy_decision
	FROM decisions d JOIN evaluation_records r ON r.id = d.evaluation `

func withKeys(events []DecisionEvent, err error) ([]DecisionEvent, error) {
	for i, event := range events {
		if event.NationalID != "" {
			events[i].Key = score.KeyOf(event.Country, event.NationalID)
		}
	}
	return events, err
}

// Decisions gives up to limit of them after a [Decision.Seq], in order.
func (h *History) Decisions(ctx context.Context, after int64, limit int) ([]DecisionEvent, error) {
	return withKeys(db.All[DecisionEvent](ctx, h.db, selectDecisions+"WHERE d.seq > $1 ORDER BY d.seq LIMIT $2",
		after, limit))
}

// DecisionsByID leaves out the ids that are not those of decisions.
func (h *History) DecisionsByID(ctx context.Context, ids []record.ID) ([]DecisionEvent, error) {
	return withKeys(db.AllIn[DecisionEvent](ctx, h.db, selectDecisions+"WHERE d.id IN", ids))
}

// DecisionsEnd is the [Decision.Seq] of the last one, once all that has finished has had its effect.
func (h *History) DecisionsEnd(ctx context.Context) (int64, error) {
	if err := h.CatchUp(ctx); err != nil {
		return 0, err
	}
	if err := h.AwaitDecisions(ctx); err != nil {
		return 0, err
	}
	return db.One[int64](ctx, h.db, "SELECT max(seq) FROM decisions")
}

// putInForce gives companies the decisions that were in force at a time, or with the zero time now. It waits only
// after their evaluations have been read, so that none of them is yet to be set against an analyst's decision.
func (h *History) putInForce(ctx context.Context, asOf time.Time, companies ...*CompanyScore) error {
	var ids []record.ID
	decided := map[record.ID]*CompanyScore{}
	for _, company := range companies {
		if company.Decision != "" {
			ids, decided[company.Evaluation] = append(ids, company.Evaluation), company
		}
	}
	if ids == nil {
		return nil
	}
	if err := h.AwaitDecisions(ctx); err != nil {
		return err
	}
	decisions, err := db.AllIn[Decision](ctx, h.db, "SELECT * FROM decisions WHERE evaluation IN", ids)
	slices.SortFunc(decisions, func(a, b Decision) int { return cmp.Compare(a.Seq, b.Seq) })
	for _, d := range decisions {
		if company := decided[d.Evaluation]; asOf.IsZero() || d.Carried || !d.At.After(asOf) {
			company.Decision, company.DecidedBy, company.Case = d.Decision, &d.DecidedBy, d.Case
		}
	}
	return err
}

// declinedByAnalysts gives the companies that may be declined though no evaluation says so, if they are few.
func (h *History) declinedByAnalysts(ctx context.Context) (companies []record.CompanyRef, few bool, err error) {
	if err := h.AwaitDecisions(ctx); err != nil {
		return nil, false, err
	}
	companies, err = db.All[record.CompanyRef](ctx, h.db,
		"SELECT company FROM standing_decisions WHERE decision = 'decline' LIMIT $1", fewMatches+1)
	return companies, len(companies) <= fewMatches, err
}

// FiledThrough is the cursor after all that has been filed.
func FiledThrough(ctx context.Context, q db.Querier) (store.FeedCursor, error) {
	own, err := readDeployment(ctx, q)
	return own.Cursor, err
}

// CurrentIn reads a company's current evaluation within a change, or gives nil.
func CurrentIn(ctx context.Context, q db.Querier, company record.CompanyRef, policy string) (*record.Record, error) {
	return db.Find[record.Record](ctx, q, `SELECT r.id, r.record AS data
		FROM current_evaluations c JOIN evaluation_records r ON r.seq = c.seq WHERE c.company = $1 AND c.policy = $2`,
		company, policy)
}

// NotOutdated tells which filed evaluations are current, or have been overtaken by one that was filed later.
// The others were of older facts from the start, or name no company any longer.
func NotOutdated(ctx context.Context, q db.Querier, ids []record.ID) (map[record.ID]bool, error) {
	found, err := db.AllIn[record.ID](ctx, q, `SELECT r.id FROM evaluation_records r
		JOIN current_evaluations c ON c.company = r.company AND c.policy = r.policy WHERE c.seq >= r.seq AND r.id IN`, ids)
	set := make(map[record.ID]bool, len(found))
	for _, id := range found {
		set[id] = true
	}
	return set, err
}
