package source

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/sony/gobreaker/v2"
	"golang.org/x/sync/singleflight"

	"github.com/assay-engine/assay/engine/score"
)

// backend is a kind of source.
type backend interface {
	// prepare refuses a script's bad request, before it costs a call or a token.
	prepare(request score.Request) (question, error)
	close()
}

// question is a request that is ready to send.
type question struct {
	safe bool // to repeat, share and cache
	send func(ctx context.Context) ([]byte, error)

	notes *notes // where send leaves them; nil for a source that never gives any

	place    Place
	turnAt   time.Time // when it got the turn that it has yet to use
	attempts int
	refused  *failure // the last throttle that it met
}

// notes are what a reply says beside its answer.
type notes struct {
	maxAge time.Duration // how long the answer may be kept
	pause  time.Duration // until its allowance is renewed, if this call has used it up
}

// source is one config at work.
type source struct {
	given  *Config // as the caller has it, to notice a change
	config *Config // with its defaults
	digest [sha256.Size]byte

	pauseMark string

	backend backend
	shared  Shared
	meter   meter
	breaker *gobreaker.CircuitBreaker[[]byte]
	flights singleflight.Group
	flying  sync.RWMutex // read-locked by each shared call
	lines   lines
	pauses  pauses

	life context.Context
	end  context.CancelFunc
}

func newSource(given *Config, shared Shared, secrets Secrets) (*source, error) {
	config := given.clone()
	if err := config.ValidateForUse(); err != nil {
		return nil, err
	}
	content, err := json.Marshal(config, json.Deterministic(true))
	if err != nil {
		return nil, err
	}
	s := &source{
		given: given.clone(), config: config, digest: sha256.Sum256(content), pauseMark: given.pauseMark(),
		shared: shared, breaker: newBreaker(config.Breaker),
		lines: newLines(config.RateLimit),
	}
	s.meter.health = Health{Name: given.Name, Settings: given.fingerprint()}
	if config.Kind == Postgres {
		s.backend, err = newDatabase(config, secrets)
	} else {
		s.backend, err = newService(config, secrets)
	}
	return s, err
}

func (s *source) ask(ctx context.Context, request score.Request) (answer []byte, err error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	q, err := s.backend.prepare(request)
	if err != nil {
		return nil, err
	}
	if q.place = s.placeOf(ctx); q.safe {
		answer, err = s.share(ctx, s.hash(request), &q)
	} else {
		answer, err = s.pursue(ctx, ctx, "", &q)
	}
	s.meter.failed(err)
	return answer, err
}

// bounded does the work of a question that has its turn, within the total timeout and the life of the source.
func (s *source) bounded(caller context.Context, work func(context.Context) ([]byte, error)) ([]byte, error) {
	ctx, cancel := context.WithTimeout(caller, s.config.TotalTimeout.value())
	defer cancel()
	defer context.AfterFunc(s.life, cancel)()

	answer, err := work(ctx)
	if errors.Is(err, context.DeadlineExceeded) && caller.Err() == nil {
		return nil, failed("no answer within total_timeout (%s)", s.config.TotalTimeout)
	}
	return answer, err
}

// hash covers the config, so that a changed source never gives an old one's answers.
// The number before it goes up when the rules of what may be cached get stricter.
func (s *source) hash(r score.Request) string {
	hash := sha256.New()
	fmt.Fprintf(hash, "2 %x %s %q %d:%s %s", s.digest, r.Kind, r.Subject, len(r.Params), []byte(r.Params), []byte(r.Body))
	return hex.EncodeToString(hash.Sum(nil))
}
