package source

import (
	"cmp"
	"maps"
	"math"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/assay-engine/assay/engine/score"
)

var (
	plainName  = regexp.MustCompile(`^[a-z][a-z0-9_-]{0,63}$`)
	headerName = regexp.MustCompile(`^[A-Za-z0-9_.-]+$`)

	transportHeaders = []string{"Host", "Connection", "Content-Length", "Transfer-Encoding", "Accept-Encoding", "Upgrade"}

	// The keys left out would hold a password, or read one from a file outside the secrets folder.
	databaseOptions = []string{"host", "port", "user", "dbname", "sslmode", "sslrootcert", "sslcert", "sslkey",
		"channel_binding", "target_session_attrs", "application_name", "search_path", "options"}
)

const mustBePlainName = "must be 1 to 64 lower-case letters, digits, _ or -, starting with a letter"

// Validate fills in the defaults and checks every field of a config that is to be stored.
// The error is [score.Diagnostics].
func (c *Config) Validate() error { return c.validate(validator{storing: true}) }

// ValidateForUse is [Config.Validate] for a config that is stored already, or never will be.
// Its headers may hold credentials.
func (c *Config) ValidateForUse() error { return c.validate(validator{}) }

func (c *Config) validate(v validator) error {
	v.require(plainName.MatchString(c.Name), "name", mustBePlainName)
	switch c.Kind {
	case HTTP:
		v.service(c)
	case Postgres:
		v.database(c)
	default:
		v.Add("kind", `must be "http" or "postgres"%s`,
			score.DidYouMean(string(c.Kind), []string{string(HTTP), string(Postgres)}))
	}
	v.limits(c)
	return v.Err()
}

type validator struct {
	score.Diagnostics
	storing bool
}

func (v *validator) require(ok bool, field, format string, args ...any) {
	if !ok {
		v.Add(field, format, args...)
	}
}

func (v *validator) limits(c *Config) {
	v.duration("timeout", &c.Timeout, "5s", "1ms", "2m")
	total := max(30*time.Second, 2*min(c.Timeout.value(), 2*time.Minute))
	if v.duration("total_timeout", &c.TotalTimeout, Duration(total.String()), "1ms", "10m") {
		v.require(c.TotalTimeout.value() > c.Timeout.value(), "total_timeout", "must be longer than timeout (%s)", c.Timeout)
	}
	v.count("attempts", &c.Attempts, 3, 10)
	v.count("max_bytes", &c.MaxBytes, 1<<20, 16<<20)
	v.duration("cache_ttl", &c.CacheTTL, "5m", "0s", "720h")
	v.require(c.CacheTTL.value() <= 0 || c.CacheTTL.value() >= time.Millisecond, "cache_ttl",
		`must be "0s" or at least "1ms"`)
	v.count("breaker.failures", &c.Breaker.Failures, 5, 1_000_000)
	v.duration("breaker.cooldown", &c.Breaker.Cooldown, "10s", "1ms", "1h")

	if limit := &c.RateLimit; *limit != (RateLimit{}) {
		v.require(limit.PerSecond >= 0.001 && limit.PerSecond <= 100_000, "rate_limit.per_second",
			"must be from 0.001 to 100000")
		v.count("rate_limit.burst", &limit.Burst, int(math.Ceil(min(max(limit.PerSecond, 1), 100_000))), 100_000)
	}
}

func (v *validator) duration(field string, d *Duration, fallback, least, most Duration) (ok bool) {
	*d = cmp.Or(*d, fallback)
	value, err := time.ParseDuration(string(*d))
	ok = err == nil && value >= least.value() && value <= most.value()
	v.require(ok, field, "must be a duration from %q to %q, such as %q", least, most, fallback)
	return ok
}

func (v *validator) count(field string, n *int, fallback, most int) {
	*n = cmp.Or(*n, fallback)
	v.require(*n >= 1 && *n <= most, field, "must be from 1 to %d", most)
}

func (v *validator) secret(field, name string) {
	v.require(secretName.MatchString(name), field,
		"must be the name of a secret, in capitals, digits and _ (such as REGISTRY_KEY), and not the secret itself")
}

func (v *validator) service(c *Config) {
	v.baseURL("base_url", c.BaseURL)
	if c.Auth != (Auth{}) {
		v.auth(c.Auth)
	}
	for _, name := range slices.Sorted(maps.Keys(c.Headers)) {
		field := "headers." + name
		v.header(field, name)
		v.require(!v.storing || !holdsCredential(name, c.Headers[name]) && c.Headers[name] != redacted, field,
			"would store a secret; give the secret's name in auth or secret_headers")
		v.require(!strings.ContainsFunc(c.Headers[name], unicode.IsControl), field, "must be one line of text")
	}
	for _, name := range slices.Sorted(maps.Keys(c.SecretHeaders)) {
		v.header("secret_headers."+name, name)
		v.secret("secret_headers."+name, c.SecretHeaders[name])
	}
	for _, path := range c.SafePosts {
		v.require(strings.HasPrefix(path, "/"), "safe_posts", `%q must be a path that starts with "/"`, path)
	}
	if certificate := c.ClientCertificate; certificate != (ClientCertificate{}) {
		v.secret("client_certificate.certificate_secret", certificate.CertificateSecret)
		v.secret("client_certificate.key_secret", certificate.KeySecret)
		v.require(strings.HasPrefix(strings.ToLower(c.BaseURL), "https:"), "client_certificate", "needs an https base_url")
	}
	for _, status := range c.Throttle.Statuses {
		v.require(status >= 400 && status <= 599, "throttle.statuses", "%d must be a status from 400 to 599", status)
	}
	if c.Throttle.Pause != "" {
		v.duration("throttle.pause", &c.Throttle.Pause, "10m", "1ms", "1h")
	}
	const other = "is only for a postgres source"
	v.require(c.DatabaseURL == "", "database_url", other)
	v.require(c.PasswordSecret == "", "password_secret", other)
	v.require(len(c.Queries) == 0, "queries", other)
	v.require(c.MaxRows == 0, "max_rows", other)
	v.require(c.MaxConnections == 0, "max_connections", other)
}

func (v *validator) baseURL(field, text string) {
	base, err := url.Parse(text)
	switch {
	case err != nil || base.Scheme != "http" && base.Scheme != "https" || base.Hostname() == "":
		v.Add(field, "must be a URL such as https://registry.example.com/v1")
	case base.User != nil:
		v.Add(field, "must hold no user or password; use auth")
	case strings.ContainsAny(text, "?#"):
		v.Add(field, "must have no query or fragment; use auth for a key in the query")
	case climbs(base.EscapedPath()):
		v.Add(field, `must have no "." or ".." in its path`)
	}
}

func (v *validator) header(field, name string) {
	v.require(headerName.MatchString(name), field, "must be the name of a header")
	v.require(!slices.Contains(transportHeaders, http.CanonicalHeaderKey(name)), field,
		"is a header that Assay sets itself")
}

func (v *validator) auth(auth Auth) {
	v.secret("auth.secret", auth.Secret)
	switch auth.Type {
	case BearerAuth, BasicAuth:
		v.require(auth.Name == "", "auth.name", `is only for the types "header" and "query"`)
	case HeaderAuth:
		v.header("auth.name", auth.Name)
	case QueryAuth:
		v.require(auth.Name != "", "auth.name", "must be the name of the query parameter")
	case OAuth2Auth:
		v.require(auth.Name == "", "auth.name", `is only for the types "header" and "query"`)
		v.baseURL("auth.token_url", auth.TokenURL)
		v.require(auth.ClientID != "", "auth.client_id", "must be the client's id")
	default:
		v.Add("auth.type", `must be "bearer", "basic", "header", "query" or "oauth2"`)
	}
	v.require(auth.Type == OAuth2Auth || auth.TokenURL+auth.ClientID+auth.Scope+auth.Audience == "", "auth.type",
		`must be "oauth2" to have a token_url, client_id, scope or audience`)
	v.require(auth.Username == "" || auth.Type == BasicAuth, "auth.username", `is only for the type "basic"`)
	v.require(!strings.Contains(auth.Username, ":"), "auth.username", "must have no colon")
}

func (v *validator) database(c *Config) {
	v.databaseURL(c.DatabaseURL)
	if c.PasswordSecret != "" {
		v.secret("password_secret", c.PasswordSecret)
	}
	v.require(len(c.Queries) > 0, "queries", "must name at least one query")
	for _, name := range slices.Sorted(maps.Keys(c.Queries)) {
		v.require(plainName.MatchString(name), "queries."+name, "its name "+mustBePlainName)
		v.require(bareQuery(c.Queries[name]) != "", "queries."+name, "must be a SELECT statement")
	}
	v.count("max_rows", &c.MaxRows, 1000, 100_000)
	v.count("max_connections", &c.MaxConnections, 8, 256)

	const other = "is only for an http source"
	v.require(c.BaseURL == "", "base_url", other)
	v.require(c.Auth == Auth{}, "auth", other)
	v.require(len(c.Headers) == 0, "headers", other)
	v.require(len(c.SecretHeaders) == 0, "secret_headers", other)
	v.require(len(c.SafePosts) == 0, "safe_posts", other)
	v.require(c.ClientCertificate == ClientCertificate{}, "client_certificate", other)
	v.require(len(c.Throttle.Statuses) == 0 && c.Throttle.Pause == "", "throttle", other)
}

func (v *validator) databaseURL(text string) {
	const field = "database_url"
	address, err := url.Parse(text)
	if err != nil || address.Scheme != "postgres" && address.Scheme != "postgresql" || address.Opaque != "" {
		v.Add(field, "must be a URL such as postgres://reader@db.example.com/ledger?sslmode=verify-full")
		return
	}
	if _, has := address.User.Password(); has || address.Query().Has("password") {
		v.Add(field, "must hold no password; use password_secret")
		return
	}
	allowed := pgconn.ParseConfigOptions{ConnStringAllowedKeys: databaseOptions}
	if _, err := pgconn.ParseConfigWithOptions(text, allowed); err != nil {
		// The library's message is left out, because it quotes the URL.
		v.Add(field, "has an option that is unknown, has a bad value or names an unreadable file; the options are %s",
			strings.Join(databaseOptions, ", "))
	}
}
