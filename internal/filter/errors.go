package filter

import (
	"context"

	"github.com/assay-engine/assay/internal/record"
)

// Failures is what a reader of the feed stores with its cursor: how often its filter has failed, and where last.
// It holds no message, because that may quote a company.
type Failures struct {
	Errors       int       `json:"errors,omitzero"`
	LastFailedOn record.ID `json:"last_failed_on,omitzero"`
}

// Note counts the verdict on an evaluation if an expression failed.
func (f *Failures) Note(evaluation record.ID, verdict Verdict) {
	if verdict.failure() != nil {
		f.Errors, f.LastFailedOn = f.Errors+1, evaluation
	}
}

func (v Verdict) failure() error {
	if v.Fault != nil {
		return v.Fault
	}
	return v.Erased
}

// FilterErrors is [Failures] as the API shows it. The evaluations that it counts do not match.
type FilterErrors struct {
	Errors    int          `json:"errors"`
	LastError *FilterError `json:"last_error,omitzero"`
}

// FilterError is one failure.
type FilterError struct {
	Evaluation record.ID `json:"evaluation_id"`
	Message    string    `json:"message"`
}

// Reader is the Records method of the history.
type Reader func(context.Context, []record.ID) ([]record.Record, error)

// Explain makes the last failure happen again, to get its message.
func (f *Filter) Explain(ctx context.Context, failures Failures, read Reader) (FilterErrors, error) {
	explained := FilterErrors{Errors: failures.Errors}
	if failures.Errors == 0 {
		return explained, nil
	}
	records, err := read(ctx, []record.ID{failures.LastFailedOn})
	if err != nil || len(records) == 0 {
		return explained, err
	}
	verdict, err := f.Apply(records[0])
	if err != nil {
		return explained, err
	}
	if failure := verdict.failure(); failure != nil {
		explained.LastError = &FilterError{Evaluation: failures.LastFailedOn, Message: failure.Error()}
	}
	return explained, nil
}
