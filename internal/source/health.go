package source

import (
	"errors"
	"sync"
	"time"

	"github.com/assay-engine/assay/engine/score"
)

// Health is one process's view of a source since the process started. It holds no company data.
type Health struct {
	Name    string `json:"name"`
	Breaker string `json:"breaker"` // closed, open or half-open

	Calls     int64 `json:"calls"`      // attempts to reach the source, retries included
	CacheHits int64 `json:"cache_hits"` // questions answered by the cache, or by the call of another
	Failures  int64 `json:"failures"`   // well-formed questions that got no answer

	LastError   string    `json:"last_error,omitempty"`
	LastErrorAt time.Time `json:"last_error_at,omitzero"`
}

type tally struct {
	mu     sync.Mutex
	health Health
}

func (t *tally) read() Health {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.health
}

func (t *tally) called() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.health.Calls++
}

func (t *tally) hit() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.health.CacheHits++
}

// failed counts a [failure]. Any other error means that the caller gave up.
func (t *tally) failed(err error) {
	f, ok := errors.AsType[*failure](err)
	if !ok {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.health.Failures++
	if f != errBreakerOpen { // which would hide why it opened
		t.health.LastError, t.health.LastErrorAt = f.cause, score.Now()
	}
}
