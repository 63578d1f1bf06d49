package source

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/sony/gobreaker/v2"

	"github.com/assay-engine/assay/internal/pause"
)

const (
	firstBackoff   = 200 * time.Millisecond
	longestBackoff = 5 * time.Second
	trialPoll      = 20 * time.Millisecond

	// turnLasts is how long a turn may be kept. Turns that were saved up for longer would be spent together.
	turnLasts = time.Second
)

// errBackInLine has a question wait for its turn again, which total_timeout does not bound.
var errBackInLine = errors.New("the question must wait for another turn")

// pursue waits for a turn and asks, as often as the source sends the question back. The hash is empty for a question
// that is not to be cached. The caller can end the waiting, but only asking can end a call.
func (s *source) pursue(caller, asking context.Context, hash string, q *question) ([]byte, error) {
	for {
		answer, err := s.awaitTurn(caller, q.place, hash)
		if hadNoTurn(err) && q.refused != nil {
			return nil, q.refused // says more
		}
		if answer != nil || err != nil {
			return answer, err
		}
		q.turnAt = time.Now()
		answer, err = s.bounded(asking, func(ctx context.Context) ([]byte, error) { return s.cached(ctx, hash, q) })
		if !errors.Is(err, errBackInLine) {
			return answer, err
		}
	}
}

func newBreaker(settings Breaker) *gobreaker.CircuitBreaker[[]byte] {
	return gobreaker.NewCircuitBreaker[[]byte](gobreaker.Settings{
		Timeout:     settings.Cooldown.value(),
		ReadyToTrip: func(counts gobreaker.Counts) bool { return int(counts.ConsecutiveFailures) >= settings.Failures },
		// Only an outage counts, so that one script's bad requests cannot shut out the others.
		IsExcluded: func(err error) bool {
			_, counts := outageIn(err)
			return err != nil && !counts
		},
	})
}

// call sends a question through the breaker. While another makes the trial call, it waits for the verdict:
// otherwise the first batch after a recovery would fail, all but one.
func (s *source) call(ctx context.Context, q *question) ([]byte, error) {
	for patience := s.config.Timeout.value(); patience > 0; patience -= trialPoll {
		answer, err := s.breaker.Execute(func() ([]byte, error) { return s.retry(ctx, q) })
		if errors.Is(err, gobreaker.ErrOpenState) {
			break
		}
		if !errors.Is(err, gobreaker.ErrTooManyRequests) {
			return answer, err
		}
		if err := pause.For(ctx, trialPoll); err != nil {
			return nil, err
		}
	}
	return nil, errBreakerOpen
}

// retry repeats a safe question through an outage, while there are attempts and time left.
func (s *source) retry(ctx context.Context, q *question) ([]byte, error) {
	var last *failure
	for {
		answer, err := s.attempt(ctx, q)
		f, isFailure := errors.AsType[*failure](err)
		if !isFailure || !f.outage && !f.throttle && !f.staleToken {
			if last != nil && errors.Is(err, context.DeadlineExceeded) {
				return nil, last // says more than that time ran out
			}
			return answer, err
		}
		if last = f; q.attempts > 1 {
			last.cause += fmt.Sprintf(" (attempt %d)", q.attempts)
		}
		wait := backoff(q.attempts)
		switch {
		case !q.safe || q.attempts >= s.config.Attempts:
			return nil, last
		case last.throttle:
			q.refused = last
			return nil, errBackInLine
		case !fits(ctx, wait):
			return nil, last
		}
		if err := pause.For(ctx, wait); err != nil {
			return nil, err
		}
	}
}

// backoff doubles, with jitter so that those who failed together do not return together.
func backoff(attempt int) time.Duration {
	limit := min(firstBackoff<<(attempt-1), longestBackoff)
	return limit/2 + rand.N(limit/2)
}

func (s *source) attempt(ctx context.Context, q *question) ([]byte, error) {
	if time.Since(q.turnAt) > turnLasts {
		if err := s.awaitAnotherTurn(ctx); err != nil {
			return nil, err
		}
	}
	q.turnAt = time.Time{}
	q.attempts++
	s.meter.called()
	answer, err := q.send(ctx)
	s.heed(ctx, q.notes, err)
	if err != nil && ctx.Err() != nil {
		return nil, ctx.Err() // we cut it short, so it says nothing of the source
	}
	if err == nil {
		s.meter.answered()
	}
	return answer, err
}

// awaitAnotherTurn is for a question that has waited in line once. It goes ahead of bulk work, as its time is running.
func (s *source) awaitAnotherTurn(ctx context.Context) error {
	deadline, _ := ctx.Deadline()
	until := deadline.Add(-min(s.config.Timeout.value(), time.Until(deadline)/2)) // leaves time for the call
	_, err := s.awaitTurn(ctx, Place{Until: until}, "")
	if hadNoTurn(err) {
		return errBackInLine
	}
	return err
}
