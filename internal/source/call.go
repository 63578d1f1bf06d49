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
	maxTokenTakers = 8
)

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
func (s *source) call(ctx context.Context, q question) ([]byte, error) {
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
func (s *source) retry(ctx context.Context, q question) ([]byte, error) {
	var last *failure
	for attempt := 1; ; attempt++ {
		answer, err := s.attempt(ctx, q)
		f, isOutage := outageIn(err)
		if !isOutage {
			if last != nil && errors.Is(err, context.DeadlineExceeded) {
				return nil, last // says more than that time ran out
			}
			return answer, err
		}
		if last = f; attempt > 1 {
			last.cause += fmt.Sprintf(" (attempt %d)", attempt)
		}
		wait := max(last.retryAfter, backoff(attempt))
		if !q.safe || attempt >= s.config.Attempts || !fits(ctx, wait) {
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

func (s *source) attempt(ctx context.Context, q question) ([]byte, error) {
	if err := s.takeToken(ctx); err != nil {
		return nil, err
	}
	s.meter.called()
	answer, err := q.send(ctx)
	if err != nil && ctx.Err() != nil {
		return nil, ctx.Err() // we cut it short, so it says nothing of the source
	}
	if err == nil {
		s.meter.answered()
	}
	return answer, err
}

// takeToken waits for the rate limit. Callers stand in line, so that none starves and only a few poll the shared bucket.
func (s *source) takeToken(ctx context.Context) error {
	limit := s.config.RateLimit
	if limit.PerSecond == 0 {
		return nil
	}
	exceeded := failed("its rate limit of %g a second left no turn within total_timeout (%s)", limit.PerSecond,
		s.config.TotalTimeout)
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
	case <-ctx.Done():
		if errors.Is(ctx.Err(), context.DeadlineExceeded) {
			return exceeded
		}
		return ctx.Err()
	}
	for {
		wait, err := s.shared.TakeToken(ctx, "source:"+s.config.Name, limit.PerSecond, limit.Burst)
		switch {
		case err != nil:
			return errors.New("not called, because its rate limit could not be checked") // no failure of the source
		case ctx.Err() != nil:
			return ctx.Err()
		case wait == 0:
			return nil
		case !fits(ctx, wait):
			return exceeded
		}
		if err := pause.For(ctx, wait); err != nil {
			return err
		}
	}
}

func fits(ctx context.Context, wait time.Duration) bool {
	deadline, _ := ctx.Deadline() // every question has one
	return wait < time.Until(deadline)
}
