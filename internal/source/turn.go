package source

import (
	"context"
	"errors"
	"math"
	"time"

	"github.com/sony/gobreaker/v2"

	"github.com/assay-engine/assay/internal/pause"
)

// Place is how a caller stands in line for a source that has a rate limit, or has asked for a pause.
type Place struct {
	Until time.Time // when it stops waiting
	Bulk  bool      // it lets all others go first
	Fresh bool      // it takes no answer from the cache

	// Outdated reports that the source has other settings by now. The wait then ends with [ErrOutdated]. It may be nil.
	Outdated func(context.Context, *Config) bool
}

// ErrOutdated tells a caller who was waiting in line to ask again with the source's new settings.
var ErrOutdated = errors.New("its settings changed while the question was waiting")

type placeKey struct{}

// WithPlace sets the place of the questions asked with a context. Without one, they wait for total_timeout at most.
func WithPlace(ctx context.Context, place Place) context.Context {
	return context.WithValue(ctx, placeKey{}, place)
}

func (s *source) placeOf(ctx context.Context) Place {
	if place, ok := ctx.Value(placeKey{}).(Place); ok {
		return place
	}
	return Place{Until: time.Now().Add(s.config.TotalTimeout.value())}
}

const (
	// maxTokenTakers is how many at the head of a line ask for a token at once.
	maxTokenTakers = 8
	// lookUpEvery is how often they look whether there is still a reason to wait.
	lookUpEvery = time.Second
	// briefWait is too short to be worth such a look.
	briefWait = 20 * time.Millisecond
	// liveMargin keeps bulk questions back for a little longer than a live one expects to wait.
	liveMargin = 50 * time.Millisecond
)

// lines has one line for live questions and one for bulk. Each is first come, first served, so none starves.
type lines struct{ live, bulk chan struct{} }

func newLines(limit RateLimit) lines {
	takers := maxTokenTakers
	if limit.PerSecond > 0 {
		takers = min(limit.Burst, takers)
	}
	return lines{make(chan struct{}, takers), make(chan struct{}, takers)}
}

func (l lines) of(place Place) chan struct{} {
	if place.Bulk {
		return l.bulk
	}
	return l.live
}

// awaitTurn returns once one call may be made, or with the answer if the cache has it or gains it meanwhile.
func (s *source) awaitTurn(caller context.Context, place Place, hash string) (cached []byte, err error) {
	ctx, cancel := context.WithDeadline(caller, place.Until)
	defer cancel()
	defer context.AfterFunc(s.life, cancel)()

	cached, err = s.standInLine(ctx, place, hash)
	switch {
	case err == nil || ctx.Err() == nil:
		return cached, err
	case caller.Err() != nil:
		return nil, caller.Err()
	case s.life.Err() != nil:
		return nil, ErrOutdated
	}
	return nil, s.noTurn(0)
}

func (s *source) standInLine(ctx context.Context, place Place, hash string) ([]byte, error) {
	if answer, found := s.stored(ctx, hash); found {
		return answer, nil
	}
	line, since := s.lines.of(place), time.Now()
	select {
	case line <- struct{}{}:
		defer func() { <-line }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	for {
		if time.Since(since) >= briefWait {
			if answer, found := s.stored(ctx, hash); found {
				return answer, nil
			}
			if place.Outdated != nil && place.Outdated(ctx, s.given) {
				return nil, ErrOutdated
			}
		}
		if s.breaker.State() == gobreaker.StateOpen {
			return nil, errBreakerOpen
		}
		wait, paused, err := s.takeToken(ctx, place.Bulk)
		switch {
		case err != nil:
			return nil, errors.New("not called, because its rate limit could not be checked") // no failure of the source
		case wait == 0:
			return nil, nil
		case !fits(ctx, wait):
			return nil, s.noTurn(paused)
		}
		if err := pause.For(ctx, min(wait, lookUpEvery)); err != nil {
			return nil, err
		}
	}
}

// takeToken gives 0 if a call may be made now. Otherwise it gives the time to wait, and what is left of any pause.
func (s *source) takeToken(ctx context.Context, bulk bool) (wait, paused time.Duration, err error) {
	limit, liveMark := s.config.RateLimit, "live:"+s.config.Name
	left, err := s.shared.MarksLeft(ctx, s.pauseMark, liveMark)
	if err != nil && limit.PerSecond == 0 && ctx.Err() == nil {
		return 0, 0, nil // there is no limit to keep, and the source will say so again if it wants a pause
	}
	if err != nil {
		return 0, 0, err
	}
	if paused = left[0] - slowStart; paused > 0 {
		return paused, paused, nil
	}
	if left[0] > 0 {
		limit = limit.after(-paused)
	}
	if limit.PerSecond == 0 {
		return 0, 0, nil
	}
	if bulk && left[1] > 0 {
		return left[1], 0, nil
	}
	wait, err = s.shared.TakeToken(ctx, s.config.bucket(), limit.PerSecond, limit.Burst)
	if err == nil && wait > 0 && !bulk {
		err = s.shared.Mark(ctx, liveMark, wait+liveMargin) // so that the next token is its own, on whatever worker
	}
	return wait, 0, err
}

// after is the limit some time after a pause. It starts at two calls a second and doubles each second,
// or all who waited would come back at once and earn the next pause.
func (r RateLimit) after(resumed time.Duration) RateLimit {
	if slow := 2 * math.Exp2(resumed.Seconds()); r.PerSecond == 0 || slow < r.PerSecond {
		r.PerSecond = slow
	}
	return RateLimit{PerSecond: r.PerSecond, Burst: 1}
}

func (c *Config) bucket() string { return "source:" + c.Name }

// Supply is the turns that a source with a rate limit has to give.
type Supply struct {
	PerSecond float64
	Ready     float64       // what is left of its burst
	Paused    time.Duration // before the first
}

// Supply reads how a source stands just now, on all workers.
func (p *Pool) Supply(ctx context.Context, config *Config) (Supply, error) {
	left, err := p.shared.MarksLeft(ctx, config.pauseMark())
	if err != nil {
		return Supply{}, err
	}
	limit := config.RateLimit
	if left[0] > 0 {
		return Supply{PerSecond: limit.PerSecond, Paused: max(0, left[0]-slowStart)}, nil
	}
	fullIn, err := p.shared.BucketFullIn(ctx, config.bucket())
	return Supply{PerSecond: limit.PerSecond, Ready: max(0, float64(limit.Burst)-fullIn.Seconds()*limit.PerSecond)}, err
}

func (s *source) noTurn(paused time.Duration) *failure {
	f := failed("not called, because no turn came in time")
	if paused > 0 {
		f = failed("not called, because it has asked for a pause that lasts another %s", paused.Round(time.Second))
	} else if limit := s.config.RateLimit.PerSecond; limit > 0 {
		f = failed("its rate limit of %g a second left no turn in time", limit)
	}
	f.noTurn = true
	return f
}

func fits(ctx context.Context, wait time.Duration) bool {
	deadline, _ := ctx.Deadline() // every question has one
	return wait < time.Until(deadline)
}
