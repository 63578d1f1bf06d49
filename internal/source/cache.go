package source

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/assay-engine/assay/internal/pause"
)

const (
	firstPoll   = 5 * time.Millisecond
	longestPoll = 100 * time.Millisecond

	// longestClaim is less than a job's lease, so a killed worker's claim has lapsed by the time its run resumes.
	longestClaim = 7 * time.Second

	// tidyTimeout bounds the writes that follow a call, which are made even when its time is up.
	tidyTimeout = time.Second
)

// share gives all who ask one question at one moment the same answer. One of them stands in line for the others,
// and the call belongs to none of them, so one that gives up fails no other.
func (s *source) share(ctx context.Context, hash string, q *question) ([]byte, error) {
	flightKey := fmt.Sprint(hash, q.place.Bulk, q.place.Fresh) // a live question must not wait with a bulk one
	if s.config.CacheTTL.value() == 0 || q.place.Fresh {
		hash = ""
	}
	for {
		led := false
		flight := s.flights.DoChan(flightKey, func() (any, error) {
			s.flying.RLock()
			defer s.flying.RUnlock()
			led = true
			return s.pursue(ctx, context.Background(), hash, q)
		})
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case result := <-flight:
			gaveUp := errors.Is(result.Err, context.Canceled) || errors.Is(result.Err, context.DeadlineExceeded)
			if !led && (gaveUp || hadNoTurn(result.Err)) {
				continue // its own patience may last longer
			}
			if result.Err == nil && q.attempts == 0 {
				s.meter.hit()
			}
			return result.Val.([]byte), result.Err
		}
	}
}

// cached gives the stored answer, or waits for the worker that is fetching it, or fetches it.
// The cache only saves calls, so its own faults never cost an answer.
func (s *source) cached(ctx context.Context, hash string, q *question) ([]byte, error) {
	if hash == "" {
		return s.call(ctx, q)
	}
	// A claim is short, so that the others can still ask in time if its worker is killed.
	claimTTL := min(s.config.Timeout.value()+tidyTimeout, s.config.TotalTimeout.value()/2, longestClaim)
	for delay := firstPoll; ; delay = min(2*delay, longestPoll) {
		claimed, err := s.shared.ClaimQuestion(ctx, s.config.Name, hash, claimTTL)
		if err != nil && ctx.Err() != nil {
			return nil, errors.New("not called, because its cache did not answer in time") // no failure of the source
		}
		if err != nil {
			return s.call(ctx, q)
		}
		if claimed {
			return s.fill(ctx, hash, q)
		}
		if err := pause.For(ctx, delay); err != nil {
			return nil, err
		}
		if answer, found := s.stored(ctx, hash); found {
			return answer, nil
		}
	}
}

func (s *source) stored(ctx context.Context, hash string) ([]byte, bool) {
	if hash == "" {
		return nil, false
	}
	answer, found, err := s.shared.CachedAnswer(ctx, s.config.Name, hash)
	return answer, found && err == nil
}

// fill fetches and stores the answer to a claimed question, and releases the claim.
func (s *source) fill(ctx context.Context, hash string, q *question) ([]byte, error) {
	var err error
	answer, found := s.stored(ctx, hash) // another worker may have finished between our look and our claim
	if !found {
		answer, err = s.call(ctx, q)
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), tidyTimeout)
	defer cancel()
	ttl := s.config.CacheTTL.value()
	if q.notes != nil {
		ttl = min(ttl, q.notes.maxAge)
	}
	if !found && err == nil && ttl >= time.Millisecond {
		_ = s.shared.CacheAnswer(ctx, s.config.Name, hash, answer, ttl)
	}
	_ = s.shared.ReleaseQuestion(ctx, s.config.Name, hash) // or else it lapses
	return answer, err
}
