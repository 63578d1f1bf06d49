package backtests

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/assay-engine/assay/engine"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/fault"
	"github.com/assay-engine/assay/internal/record"
)

// Change is one evaluation that would come out otherwise. Only its id and outcomes are stored. The rest comes of
// trying the change again when it is read, and is empty once the evaluation has been erased.
type Change struct {
	EvaluationID string            `json:"evaluation_id"`
	CreatedAt    time.Time         `json:"created_at"`
	Decision     engine.Transition `json:"decision"`
	Erased       bool              `json:"erased"`

	Name        string  `json:"name"`
	NationalID  string  `json:"national_id"`
	Country     string  `json:"country"`
	TrustBefore float64 `json:"trust_before"`
	TrustShift  float64 `json:"trust_shift"`

	DecisionReasonBefore string `json:"decision_reason_before"`
	DecisionReasonAfter  string `json:"decision_reason_after"`

	// The rest is of the run that best tells what changed. There is none if only a policy did.
	Algorithm string `json:"algorithm,omitempty"`
	engine.Transition
	ReasonBefore string `json:"reason_before"`
	ReasonAfter  string `json:"reason_after"`
}

// ChangeDetail is a change with its runs whole. A run is null if its version did not select the company.
type ChangeDetail struct {
	Change
	RunBefore *score.Run `json:"run_before"`
	RunAfter  *score.Run `json:"run_after"` // null too if it needs live data

	// Unrecorded is the request for which the new run needs live data.
	Unrecorded *score.Request `json:"unrecorded"`

	Runs []engine.RunComparison `json:"runs" doc:"That one, and every other that the change touches."`
}

// Changes lists the evaluations of one kind in a backtest or shadow. The empty kind is [engine.KindChanged].
func (b *Backtests) Changes(
	ctx context.Context, id string, kind engine.ChangeKind, paging db.Paging,
) (none db.Page[Change], err error) {
	if kind = cmp.Or(kind, engine.KindChanged); !slices.Contains(engine.ChangeKinds, kind) {
		return none, score.Invalid("kind", "must be one of %v", engine.ChangeKinds)
	}
	backtest, err := b.Get(ctx, id)
	if err != nil {
		return none, err
	}
	page, err := readEntries(ctx, b.queue.DB, id, kind.Set(), paging)
	if err != nil || len(page.Items) == 0 {
		return none, err
	}
	examiner, err := newExaminer(ctx, b.queue, backtest)
	if err != nil {
		return none, err
	}
	view := &viewer{examiner: examiner, kind: kind}
	return db.MapPage(page, func(entry *Entry) (Change, error) { return b.changeOf(ctx, view, entry) })
}

// viewer tries a change again, on the few evaluations that someone looks at.
type viewer struct {
	*examiner
	kind  engine.ChangeKind // what they are looking for
	known changedReleases
}

func (b *Backtests) changeOf(ctx context.Context, view *viewer, entry *Entry) (Change, error) {
	rec, err := b.queue.History.Record(ctx, entry.ID.String())
	if err != nil {
		return Change{}, err
	}
	detail, err := view.detail(ctx, rec)
	if errors.Is(err, engine.ErrErased) {
		detail = &ChangeDetail{Change: Change{EvaluationID: entry.ID.String(), CreatedAt: entry.ID.Time(), Erased: true}}
	} else if err != nil {
		return Change{}, err
	}
	// What was counted stands, even if a later script runtime would now find otherwise.
	if detail.Decision = entry.Decision; len(detail.Runs) <= 1 {
		detail.Transition = entry.Transition
	}
	return detail.Change, nil
}

// Change tries a backtest's change on one evaluation.
func (b *Backtests) Change(ctx context.Context, id, evaluationID string) (*ChangeDetail, error) {
	backtest, err := b.Get(ctx, id)
	if err != nil {
		return nil, err
	}
	examiner, err := newExaminer(ctx, b.queue, backtest)
	if err != nil {
		return nil, err
	}
	rec, err := b.queue.History.Record(ctx, evaluationID)
	if err != nil {
		return nil, err
	}
	view := &viewer{examiner: examiner, kind: engine.KindChanged}
	return view.detail(ctx, rec)
}

func (v *viewer) detail(ctx context.Context, rec record.Record) (*ChangeDetail, error) {
	evaluation, company, err := open(rec)
	switch {
	case err != nil:
		return nil, err
	case evaluation.Erased():
		return nil, engine.ErrErased
	case !wasDecided(evaluation):
		return nil, fault.Conflict.Errorf("the evaluation has no decision to compare with")
	}
	comparison, err := v.compare(ctx, &v.known, evaluation, company)
	if err != nil {
		return nil, err
	}
	return v.detailOf(evaluation, company, &comparison), nil
}

func (v *viewer) detailOf(
	evaluation *score.Evaluation, company *score.Company, comparison *engine.Comparison,
) *ChangeDetail {
	detail := &ChangeDetail{Runs: comparison.Runs, Change: Change{
		EvaluationID: evaluation.ID, CreatedAt: evaluation.CreatedAt, Decision: comparison.Decision,
		Name: company.Name, NationalID: company.NationalID, Country: company.Country,
		TrustBefore: evaluation.TrustScore, TrustShift: comparison.Shift, DecisionReasonBefore: evaluation.DecisionReason,
	}}
	if comparison.Decision.After != engine.Unknown {
		detail.DecisionReasonAfter = comparison.After.DecisionReason
	}
	if lead := comparison.Lead(v.kind); lead != nil {
		detail.Algorithm, detail.Transition = lead.Algorithm, lead.Transition
		detail.RunBefore, detail.RunAfter, detail.Unrecorded = lead.RunBefore, lead.RunAfter, lead.Unrecorded
		detail.ReasonBefore, detail.ReasonAfter = lead.ReasonBefore(), lead.ReasonAfter()
	}
	return detail
}
