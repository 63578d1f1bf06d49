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

// Change is one evaluation that a version would change. Only its id and outcomes are stored. The rest comes of
// running the version again when it is read, and is empty once the evaluation has been erased.
type Change struct {
	EvaluationID string    `json:"evaluation_id"`
	CreatedAt    time.Time `json:"created_at"`
	engine.Transition
	Erased bool `json:"erased"`

	Name         string  `json:"name"`
	NationalID   string  `json:"national_id"`
	Country      string  `json:"country"`
	ReasonBefore string  `json:"reason_before"`
	ReasonAfter  string  `json:"reason_after"`
	TrustBefore  float64 `json:"trust_before"`
	TrustShift   float64 `json:"trust_shift"`
}

// ChangeDetail is a change with both runs whole. A run is null if its version did not select the company.
type ChangeDetail struct {
	Change
	RunBefore *score.Run `json:"run_before"`
	RunAfter  *score.Run `json:"run_after"` // null too if it needs live data

	// Unrecorded is the request for which the new run needs live data.
	Unrecorded *score.Request `json:"unrecorded"`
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
	page, err := readEntries(ctx, b.queue.DB, id, KindBit(kind), paging)
	if err != nil || len(page.Items) == 0 {
		return none, err
	}
	examiner, err := newExaminer(ctx, b.queue.Catalog, backtest)
	if err != nil {
		return none, err
	}
	return db.MapPage(page, func(entry *Entry) (Change, error) { return b.changeOf(ctx, examiner, entry) })
}

func (b *Backtests) changeOf(ctx context.Context, examiner *examiner, entry *Entry) (Change, error) {
	rec, err := b.queue.History.Record(ctx, entry.ID.String())
	if err != nil {
		return Change{}, err
	}
	detail, err := examiner.detail(ctx, rec)
	if errors.Is(err, engine.ErrErased) {
		id := entry.ID
		return Change{EvaluationID: id.String(), CreatedAt: id.Time(), Transition: entry.Transition, Erased: true}, nil
	}
	if err != nil {
		return Change{}, err
	}
	detail.Transition = entry.Transition
	return detail.Change, nil
}

// Change runs a backtest's version on one evaluation.
func (b *Backtests) Change(ctx context.Context, id, evaluationID string) (*ChangeDetail, error) {
	backtest, err := b.Get(ctx, id)
	if err != nil {
		return nil, err
	}
	examiner, err := newExaminer(ctx, b.queue.Catalog, backtest)
	if err != nil {
		return nil, err
	}
	rec, err := b.queue.History.Record(ctx, evaluationID)
	if err != nil {
		return nil, err
	}
	return examiner.detail(ctx, rec)
}

func (e *examiner) detail(ctx context.Context, rec record.Record) (*ChangeDetail, error) {
	evaluation, company, err := open(rec)
	switch {
	case err != nil:
		return nil, err
	case evaluation.Erased():
		return nil, engine.ErrErased
	case !wasDecided(evaluation):
		return nil, fault.Conflict.Errorf("the evaluation has no decision to compare with")
	}
	comparison, err := e.compare(ctx, evaluation, company)
	if err != nil {
		return nil, err
	}
	return detailOf(evaluation, company, &comparison), nil
}

func detailOf(evaluation *score.Evaluation, company *score.Company, comparison *engine.Comparison) *ChangeDetail {
	detail := &ChangeDetail{
		Change: Change{
			EvaluationID: evaluation.ID, CreatedAt: evaluation.CreatedAt, Transition: comparison.Transition,
			Name: company.Name, NationalID: company.NationalID, Country: company.Country,
			TrustBefore: evaluation.TrustScore, TrustShift: comparison.Shift,
		},
		RunBefore: comparison.Stored, Unrecorded: comparison.Rerun.Unrecorded,
	}
	if detail.RunBefore != nil {
		detail.ReasonBefore = detail.RunBefore.Explanation()
	}
	if request := detail.Unrecorded; request != nil {
		detail.ReasonAfter = "no recorded answer to world." + string(request.Kind)
		if request.Target != "" {
			detail.ReasonAfter += " on " + request.Target
		}
	} else if comparison.Rerun.Selected {
		detail.RunAfter, detail.ReasonAfter = &comparison.Rerun.Run, comparison.Rerun.Run.Explanation()
	}
	return detail
}
