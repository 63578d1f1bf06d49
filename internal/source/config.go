package source

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/assay-engine/assay/engine/score"
)

// Kind is what a source is.
type Kind string

// The kinds of source.
const (
	HTTP     Kind = "http"
	Postgres Kind = "postgres"
)

// Config is the settings of one source. It holds only the names of secrets, so it can be stored.
// Show it through [Config.ForDisplay], and audit it through [Config.ForAudit].
type Config struct {
	Name        string `json:"name"`
	Kind        Kind   `json:"kind"`
	Description string `json:"description,omitempty"`

	BaseURL   string            `json:"base_url,omitempty"`
	Auth      Auth              `json:"auth,omitzero"`
	Headers   map[string]string `json:"headers,omitempty"`
	SafePosts []string          `json:"safe_posts,omitempty"` // paths, as scripts write them, where a POST changes nothing

	SecretHeaders map[string]string `json:"secret_headers,omitempty"` // the name of each header's secret

	ClientCertificate ClientCertificate `json:"client_certificate,omitzero"`
	Throttle          Throttle          `json:"throttle,omitzero"`

	DatabaseURL    string            `json:"database_url,omitempty"`
	PasswordSecret string            `json:"password_secret,omitempty"`
	Queries        map[string]string `json:"queries,omitempty"`
	MaxRows        int               `json:"max_rows,omitzero"`
	MaxConnections int               `json:"max_connections,omitzero"` // for each process

	Timeout      Duration  `json:"timeout,omitempty"`       // of one attempt
	TotalTimeout Duration  `json:"total_timeout,omitempty"` // of one question once it has its turn, with its retries
	Attempts     int       `json:"attempts,omitzero"`
	MaxBytes     int       `json:"max_bytes,omitzero"`
	CacheTTL     Duration  `json:"cache_ttl,omitempty"` // "0s" for no cache
	RateLimit    RateLimit `json:"rate_limit,omitzero"`
	Breaker      Breaker   `json:"breaker,omitzero"`
}

// AuthType is how a secret is sent.
type AuthType string

// The ways to send a secret.
const (
	BearerAuth AuthType = "bearer"
	BasicAuth  AuthType = "basic"
	HeaderAuth AuthType = "header"
	QueryAuth  AuthType = "query"
	OAuth2Auth AuthType = "oauth2" // exchanged for an access token, by the client credentials grant
)

// Auth is the credential of an HTTP source.
type Auth struct {
	Type     AuthType `json:"type"`
	Secret   string   `json:"secret"`
	Name     string   `json:"name,omitempty"`     // of the header or query parameter
	Username string   `json:"username,omitempty"` // for basic; without one, the secret is sent as the user name

	// For oauth2, where the secret is the client's.
	TokenURL string `json:"token_url,omitempty"`
	ClientID string `json:"client_id,omitempty"`
	Scope    string `json:"scope,omitempty"` // several are separated by spaces
	Audience string `json:"audience,omitempty"`
}

// ClientCertificate names the secrets that hold a certificate and its key, as PEM. They may be the same one.
type ClientCertificate struct {
	CertificateSecret string `json:"certificate_secret"`
	KeySecret         string `json:"key_secret"`
}

// Throttle is for a service that does not say in a usual way that it wants fewer calls, or for how long.
type Throttle struct {
	Statuses []int    `json:"statuses,omitempty"` // that mean what 429 does
	Pause    Duration `json:"pause,omitempty"`    // when the reply gives no time; without it, pauses grow from a second
}

// RateLimit is shared by all workers. The zero value is no limit.
type RateLimit struct {
	PerSecond float64 `json:"per_second"`
	Burst     int     `json:"burst,omitzero"`
}

// Breaker stops calls for Cooldown, once Failures questions in a row have met an outage.
type Breaker struct {
	Failures int      `json:"failures,omitzero"`
	Cooldown Duration `json:"cooldown,omitempty"`
}

// Duration is a length of time as an admin writes it, such as "5s". It stays text, so that
// Validate can report a bad one along with every other fault, and can tell "0s" from unset.
type Duration string

// value is for a duration that Validate has passed.
func (d Duration) value() time.Duration {
	value, _ := time.ParseDuration(string(d))
	return value
}

func (c *Config) clone() *Config {
	clone := *c
	clone.Headers, clone.Queries, clone.SafePosts = maps.Clone(c.Headers), maps.Clone(c.Queries), slices.Clone(c.SafePosts)
	clone.SecretHeaders, clone.Throttle.Statuses = maps.Clone(c.SecretHeaders), slices.Clone(c.Throttle.Statuses)
	return &clone
}

// Safe reports whether a request changes nothing at the source.
func (c *Config) Safe(request score.Request) bool {
	return request.Kind != score.Post || slices.Contains(c.SafePosts, "/"+strings.TrimPrefix(request.Subject, "/"))
}

// Caches reports whether the answer to a request may be kept for others who ask the same.
func (c *Config) Caches(request score.Request) bool { return c.Safe(request) && c.CacheTTL.value() > 0 }
