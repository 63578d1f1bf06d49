package source

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/assay-engine/assay/engine/score"
)

// Health is one process's view of a source, since it was first asked with its present settings.
// It holds no company data.
type Health struct {
	Name     string `json:"name"`
	Settings string `json:"settings"` // a digest, which tells a replaced source from the one before it
	Breaker  string `json:"breaker"`  // closed, open or half-open

	Calls     int64 `json:"calls"`      // attempts to reach the source, retries included
	CacheHits int64 `json:"cache_hits"` // questions answered by the cache, or by the call of another
	Failures  int64 `json:"failures"`   // well-formed questions that got no answer

	Failing      bool      `json:"failing"` // the source has not answered since its last failure
	LastAnswerAt time.Time `json:"last_answer_at,omitzero"`
	LastError    string    `json:"last_error,omitempty"`
	LastErrorAt  time.Time `json:"last_error_at,omitzero"`

	PausedUntil time.Time `json:"paused_until,omitzero"` // the end of the last pause that it asked for
}

// Down reports whether outages have opened the breaker and no answer has come since.
// A breaker is half-open once its cooldown is over, which says nothing of the source.
func (h Health) Down() bool { return h.Breaker == "open" || h.Breaker == "half-open" && h.Failing }

// Paused reports whether the source has asked not to be called just now.
func (h Health) Paused() bool { return time.Now().Before(h.PausedUntil) }

// fingerprint is short, because it only has to differ from that of the settings before.
func (c *Config) fingerprint() string {
	content, _ := json.Marshal(c, json.Deterministic(true)) // a config that was decoded can be encoded
	return fmt.Sprintf("%.6x", sha256.Sum256(content))
}

// Sum joins what the processes report of each of the configs, with the worst of their breakers.
// It leaves out a source that none has asked, and whatever was seen under other settings.
func Sum(configs []Config, reports []Health) (sums []Health) {
	for _, config := range configs {
		sum := Health{Name: config.Name, Settings: config.fingerprint()}
		for _, report := range reports {
			if report.Name == sum.Name && report.Settings == sum.Settings {
				sum.add(report)
			}
		}
		if sum.Breaker != "" {
			sums = append(sums, sum)
		}
	}
	return sums
}

var breakerRank = map[string]int{"closed": 1, "half-open": 2, "open": 3}

func (h *Health) add(other Health) {
	h.Calls, h.CacheHits, h.Failures = h.Calls+other.Calls, h.CacheHits+other.CacheHits, h.Failures+other.Failures
	if breakerRank[other.Breaker] > breakerRank[h.Breaker] {
		h.Breaker = other.Breaker
	}
	if other.lastNews().After(h.lastNews()) {
		h.Failing = other.Failing
	}
	if other.LastAnswerAt.After(h.LastAnswerAt) {
		h.LastAnswerAt = other.LastAnswerAt
	}
	if other.PausedUntil.After(h.PausedUntil) {
		h.PausedUntil = other.PausedUntil
	}
	if other.LastErrorAt.After(h.LastErrorAt) {
		h.LastError, h.LastErrorAt = other.LastError, other.LastErrorAt
	}
}

func (h Health) lastNews() time.Time {
	if h.Failing {
		return h.LastErrorAt
	}
	return h.LastAnswerAt
}

type meter struct {
	mu     sync.Mutex
	health Health
}

func (m *meter) read() Health {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.health
}

func (m *meter) called() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.health.Calls++
}

func (m *meter) answered() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.health.Failing, m.health.LastAnswerAt = false, score.Now()
}

func (m *meter) paused(length time.Duration) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if until := score.Now().Add(length); until.After(m.health.PausedUntil) {
		m.health.PausedUntil = until
	}
}

func (m *meter) hit() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.health.CacheHits++
}

// failed counts a [failure]. Any other error means that the caller gave up.
func (m *meter) failed(err error) {
	f, ok := errors.AsType[*failure](err)
	if !ok {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.health.Failures++
	if f != errBreakerOpen { // which would hide why it opened
		m.health.Failing, m.health.LastError, m.health.LastErrorAt = true, f.cause, score.Now()
	}
}
