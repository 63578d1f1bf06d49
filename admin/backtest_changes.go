package admin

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
	"github.com/assay-engine/assay/internal/store"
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
func (b Backtests) Changes(ctx context.Context, id string, kind engine.ChangeKind, paging db.Paging) (db.Page[Change], error) {
	if kind = cmp.Or(kind, engine.KindChanged); !slices.Contains(engine.ChangeKinds, kind) {
		return db.Page[Change]{}, score.Invalid("kind", "must be one of %v", engine.ChangeKinds)
	}
	algorithm, algorithmErr := b.algorithmOf(ctx, id)
	page, pageErr := b.store.Changes(ctx, id, kind, paging)
	if err := cmp.Or(algorithmErr, pageErr); err != nil {
		return db.Page[Change]{}, err
	}
	return db.MapPage(page, func(changed *store.Changed) (Change, error) {
		detail, err := b.detail(ctx, algorithm, changed.ID.String())
		if errors.Is(err, engine.ErrErased) || fault.NotFound.Is(err) {
			return Change{EvaluationID: changed.ID.String(), CreatedAt: changed.ID.Time(), Transition: changed.Transition, Erased: true}, nil
		}
		if err != nil {
			return Change{}, err
		}
		detail.Transition = changed.Transition
		return detail.Change, nil
	})
}

// Change runs a backtest's version on one evaluation.
func (b Backtests) Change(ctx context.Context, id, evaluationID string) (*ChangeDetail, error) {
	algorithm, err := b.algorithmOf(ctx, id)
	if err != nil {
		return nil, err
	}
	return b.detail(ctx, algorithm, evaluationID)
}

func (b Backtests) algorithmOf(ctx context.Context, id string) (*engine.Algorithm, error) {
	backtest, err := b.Get(ctx, id)
	if err != nil {
		return nil, err
	}
	return b.catalog.Algorithm(ctx, backtest.Name, backtest.Version)
}

func (b Backtests) detail(ctx context.Context, algorithm *engine.Algorithm, evaluationID string) (*ChangeDetail, error) {
	record, err := b.store.Record(ctx, evaluationID)
	if err != nil {
		return nil, err
	}
	evaluation, company, err := decode(record)
	if err != nil {
		return nil, err
	}
	if !wasDecided(evaluation) {
		return nil, fault.Conflict.Errorf("the evaluation has no decision to compare with")
	}
	comparison, err := b.compare(ctx, algorithm, evaluation, company)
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
