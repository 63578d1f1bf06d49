package queue

import (
	"context"
	"errors"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay-engine/assay/engine"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/history/keys"
	"github.com/assay-engine/assay/internal/history/links"
	"github.com/assay-engine/assay/internal/record"
)

// Recounter works out the counts that a filed evaluation never asked for, as of its time. It is safe for concurrent use.
type Recounter struct {
	queue  *Queue
	fields []keys.Field

	erasedThrough time.Time // by retention: a window that reaches back so far can no longer be counted
}

// NewRecounter makes one for the counts of some algorithms.
func (q *Queue) NewRecounter(ctx context.Context, algorithms ...*engine.Algorithm) (r *Recounter, err error) {
	r = &Recounter{queue: q}
	for _, field := range keys.FieldsOf(algorithms...) {
		if field.IsCounted() {
			r.fields = append(r.fields, field)
		}
	}
	// Even with no field of these algorithms: a policy may take up one that is live, and counts.
	r.erasedThrough, err = db.One[time.Time](ctx, q.DB, "SELECT erased_through FROM retention")
	return r, err
}

// Await returns once the counts are whole for the evaluations up to one: their fields are filled from history,
// and all that they could have seen has been filed.
func (r *Recounter) Await(ctx context.Context, last record.ID) error {
	if r.fields == nil {
		return nil
	}
	for _, field := range r.fields {
		if err := r.queue.AwaitFilled(ctx, field); err != nil {
			return err
		}
	}
	const longestRequest = time.Second // from the ID of its first company to that of its last
	return r.queue.History.AwaitFinished(ctx, record.IDAt(last.Time().Add(longestRequest)))
}

// For gives an evaluation's [engine.Recording.Recount]. It leaves the error of a store in failure.
func (r *Recounter) For(
	ctx context.Context, evaluation *score.Evaluation, company *score.Company, failure *error,
) func(score.Request) jsontext.Value {
	return func(request score.Request) jsontext.Value {
		window, err := score.ParseWindow(request.Subject)
		if err != nil || evaluation.FixedTime().Add(-window).Before(r.erasedThrough) {
			return nil
		}
		answer, err := r.count(ctx, evaluation, company, request)
		if _, refused := errors.AsType[links.Refusal](err); err != nil && !refused {
			*failure = err
		}
		return answer
	}
}

func (r *Recounter) count(
	ctx context.Context, evaluation *score.Evaluation, company *score.Company, request score.Request,
) (jsontext.Value, error) {
	id := record.IDOf(evaluation)
	asker := &links.Asker{Company: company, Now: evaluation.FixedTime(), ID: id, Facts: id}
	if evaluation.RetryOf != "" || evaluation.Previous != "" {
		stored, err := r.queue.History.Record(ctx, evaluation.ID)
		if err != nil {
			return nil, err
		}
		asker.Facts = stored.Facts()
	}
	return r.queue.Links.Past().Answer(ctx, asker, request)
}
