package source

import (
	"context"
	"errors"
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

// share gives all who ask one question at one moment the same answer.
// The work belongs to none of them, so one that gives up fails no other.
func (s *source) share(ctx context.Context, hash string, q question) ([]byte, error) {
	paid := false
	flight := s.flights.DoChan(hash, func() (any, error) {
		s.flying.RLock()
		defer s.flying.RUnlock()
		return s.bounded(context.Background(), func(ctx context.Context) ([]byte, error) {
			return s.cached(ctx, hash, q, func() ([]byte, error) {
				paid = true
				return s.call(ctx, q)
			})
		})
	})
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case result := <-flight:
		if result.Err == nil && !paid {
			s.meter.hit()
		}
		return result.Val.([]byte), result.Err
	}
}

// cached gives the stored answer, or waits for the worker that is fetching it, or fetches it.
// The cache only saves calls, so its own faults never cost an answer.
func (s *source) cached(ctx context.Context, hash string, q question, fetch func() ([]byte, error)) ([]byte, error) {
	if s.config.CacheTTL.value() == 0 {
		return fetch()
	}
	// A claim is short, so that the others can still ask in time if its worker is killed.
	claimTTL := min(s.config.Timeout.value()+tidyTimeout, s.config.TotalTimeout.value()/2, longestClaim)
	for delay := firstPoll; ; delay = min(2*delay, longestPoll) {
		if answer, found := s.stored(ctx, hash); found {
			return answer, nil
		}
		claimed, err := s.shared.ClaimQuestion(ctx, s.config.Name, hash, claimTTL)
		if err != nil && ctx.Err() != nil {
			return nil, errors.New("not called, because its cache did not answer in time") // no failure of the source
		}
		if err != nil {
			return fetch()
		}
		if claimed {
			return s.fill(ctx, hash, q, fetch)
		}
		if err := pause.For(ctx, delay); err != nil {
			return nil, err
		}
	}
}

func (s *source) stored(ctx context.Context, hash string) ([]byte, bool) {
	answer, found, err := s.shared.CachedAnswer(ctx, s.config.Name, hash)
	return answer, found && err == nil
}

// fill fetches and stores the answer to a claimed question, and releases the claim.
func (s *source) fill(ctx context.Context, hash string, q question, fetch func() ([]byte, error)) ([]byte, error) {
	var err error
	answer, found := s.stored(ctx, hash) // another worker may have finished between our look and our claim
	if !found {
		answer, err = fetch()
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), tidyTimeout)
	defer cancel()
	ttl := s.config.CacheTTL.value()
	if q.maxAge != nil {
		ttl = min(ttl, *q.maxAge)
	}
	if !found && err == nil && ttl >= time.Millisecond {
		_ = s.shared.CacheAnswer(ctx, s.config.Name, hash, answer, ttl)
	}
	_ = s.shared.ReleaseQuestion(ctx, s.config.Name, hash) // or else it lapses
	return answer, err
}
