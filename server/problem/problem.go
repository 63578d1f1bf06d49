// Package problem is the RFC 9457 document in which errors travel, and the one place that decides
// what a caller may learn of an error.
package problem

import (
	"errors"
	"net/http"
	"time"

	"github.com/assay-engine/assay/engine"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/fault"
	"github.com/assay-engine/assay/internal/store"
)

// MediaType is the Content-Type of a [Problem].
const MediaType = "application/problem+json"

// Problem is an error as the API gives it.
type Problem struct {
	Type      string            `json:"type"`
	Title     string            `json:"title"`
	Status    int               `json:"status"`
	Detail    string            `json:"detail"`
	Errors    score.Diagnostics `json:"errors,omitempty"`
	Draft     int               `json:"draft,omitzero" doc:"With 409, the version of a list that is held back."`
	Fits      *int              `json:"fits,omitzero" doc:"With 429, how many of a submission's first companies there is room for now."`
	RequestID string            `json:"request_id,omitempty"`

	RetryAfter time.Duration `json:"-"` // travels as a header
}

func (p *Problem) Error() string { return p.Detail }

// New makes a problem that means no more than its status.
func New(status int, detail string) *Problem {
	return &Problem{Type: "about:blank", Title: http.StatusText(status), Status: status, Detail: detail}
}

var statuses = map[fault.Kind]int{
	fault.Malformed:       http.StatusBadRequest,
	fault.Unauthenticated: http.StatusUnauthorized,
	fault.Forbidden:       http.StatusForbidden,
	fault.NotFound:        http.StatusNotFound,
	fault.Conflict:        http.StatusConflict,
	fault.Gone:            http.StatusGone,
	fault.TooLarge:        http.StatusRequestEntityTooLarge,
	fault.Throttled:       http.StatusTooManyRequests,
	fault.Unavailable:     http.StatusServiceUnavailable,
}

// Of gives the public face of an error. That of a private one has the status 500, and whoever shows it logs the cause.
func Of(err error) *Problem {
	if problem, ok := errors.AsType[*Problem](err); ok {
		return problem
	}
	if known, ok := errors.AsType[*fault.Error](err); ok {
		problem := New(statuses[known.Kind], known.Message)
		problem.RetryAfter, problem.Fits = known.RetryAfter, known.Fits
		return problem
	}
	switch {
	case errors.As(err, new(score.Diagnostics)), errors.As(err, new(score.Diagnostic)):
		faults := score.DiagnosticsOf(err)
		problem := New(http.StatusUnprocessableEntity, faults.Error())
		problem.Errors = faults
		return problem
	case errors.Is(err, engine.ErrErased):
		return New(http.StatusGone, engine.ErrErased.Error())
	case store.IsOutage(err): // each store marks its own, so this may be neither's
		return New(http.StatusServiceUnavailable, "something that the server needs is not available")
	}
	return New(http.StatusInternalServerError, "something failed on the server; its log has the cause")
}
