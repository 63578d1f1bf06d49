// Package source asks outside services and databases on behalf of scripts.
//
//   - [Config] is what an admin sets for one source. It names its secrets, and [Secrets] reads them.
//   - [Pool.Ask] is the one way in. A question waits for its turn (turn.go), and passes through cache.go, then
//     the breaker and the retries of call.go, to http.go or postgres.go.
//   - throttle.go notices that a service wants fewer calls, and pauses it on every worker.
//   - oauth.go exchanges a client's secret for access tokens.
//   - address.go keeps a request below the base URL,
//     and credential.go keeps the secret out of what answer.go makes of a reply.
//   - freshness.go says how long a reply may be cached, and headers.go keeps credentials out of stored settings.
//   - [Pool.Download] fetches a whole file, such as a watch list, under the same guards.
//   - failure.go words what went wrong, and health.go counts it.
//   - [Shared] is the state that all workers have in common, and [Local] is that state for a single process.
package source

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"sync"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay-engine/assay/engine/score"
)

// Pool holds the connections and the breaker of every source that this process has asked.
type Pool struct {
	shared  Shared
	secrets Secrets

	life    context.Context
	end     context.CancelFunc
	closing sync.WaitGroup

	mu    sync.Mutex
	slots map[string]*slot
}

// slot holds a source under its last two configs. Just after a change, runs ask with both in turn,
// and must not each open connections afresh.
type slot struct {
	current, previous *source
}

// NewPool makes a pool that connects to a source when it is first asked.
func NewPool(shared Shared, secrets Secrets) *Pool {
	life, end := context.WithCancel(context.Background())
	return &Pool{shared: shared, secrets: secrets, life: life, end: end, slots: map[string]*slot{}}
}

// Ask answers a get, post or query, once its turn has come: see [WithPlace]. An error names the source and the cause,
// and is fit to show to the script's author. The config is only read.
func (p *Pool) Ask(ctx context.Context, config *Config, request score.Request) (jsontext.Value, error) {
	s, err := p.sourceFor(config)
	if err != nil {
		return nil, fmt.Errorf("source %q: %w", config.Name, err)
	}
	answer, err := s.ask(ctx, request)
	if err != nil {
		return nil, fmt.Errorf("source %q: %w", config.Name, err)
	}
	return bytes.Clone(answer), nil // other callers may have the same bytes
}

func (p *Pool) sourceFor(config *Config) (*source, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.life.Err() != nil {
		return nil, errors.New("this worker is shutting down")
	}
	held := p.slots[config.Name]
	if held == nil {
		held = new(slot)
	}
	switch {
	case held.current.madeFrom(config):
	case held.previous.madeFrom(config):
		held.current, held.previous = held.previous, held.current
	default:
		fresh, err := p.open(config)
		if err != nil {
			return nil, err
		}
		if old := held.previous; old != nil {
			time.AfterFunc(old.config.TotalTimeout.value(), old.end) // once its last question is over
		}
		held.current, held.previous = fresh, held.current
		p.slots[config.Name] = held
	}
	return held.current, nil
}

func (s *source) madeFrom(config *Config) bool { return s != nil && reflect.DeepEqual(s.given, config) }

func (p *Pool) open(config *Config) (*source, error) {
	s, err := newSource(config, p.shared, p.secrets)
	if err != nil {
		return nil, err
	}
	s.life, s.end = context.WithCancel(p.life)
	p.closing.Go(func() {
		<-s.life.Done()
		s.flying.Lock() // waits for the calls under way to release their claims
		defer s.flying.Unlock()
		s.backend.close()
	})
	return s, nil
}

// Health tells how each source that this process has asked is doing, in order of name.
func (p *Pool) Health() []Health {
	p.mu.Lock()
	defer p.mu.Unlock()
	report := make([]Health, 0, len(p.slots))
	for _, held := range p.slots {
		health := held.current.meter.read()
		health.Breaker = held.current.breaker.State().String()
		report = append(report, health)
	}
	slices.SortFunc(report, func(a, b Health) int { return cmp.Compare(a.Name, b.Name) })
	return report
}

// Close ends the calls under way and closes every connection.
func (p *Pool) Close() {
	p.mu.Lock()
	p.end()
	p.mu.Unlock()
	p.closing.Wait()
}
