// Package fault marks the errors whose message is meant for the caller. Any other error is private:
// it is logged, and the caller learns only that something failed. Bad input is score.Diagnostics instead.
package fault

import (
	"errors"
	"fmt"
	"time"
)

// Kind says what the caller can do about a fault.
type Kind int

// The kinds, each of which the API answers with a status of its own.
const (
	Malformed Kind = iota + 1
	Unauthenticated
	Forbidden
	NotFound
	Conflict
	Gone
	TooLarge
	Throttled
	Unavailable
)

// Error is a refusal with a public message.
type Error struct {
	Kind       Kind
	Message    string
	RetryAfter time.Duration // for Throttled and Unavailable
	Fits       *int          // for a Throttled submission: how many of its first companies there is room for
}

func (e *Error) Error() string { return e.Message }

// Errorf makes a fault of this kind.
func (k Kind) Errorf(format string, args ...any) error {
	return &Error{Kind: k, Message: fmt.Sprintf(format, args...)}
}

// Is reports whether err is a fault of this kind.
func (k Kind) Is(err error) bool {
	known, ok := errors.AsType[*Error](err)
	return ok && known.Kind == k
}

// Outage is the refusal of a service that cannot serve just now, and may in a moment.
func Outage(reason string) *Error {
	return &Error{Kind: Unavailable, Message: reason, RetryAfter: time.Second}
}
