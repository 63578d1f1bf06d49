package source

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"
)

const (
	// A failure stands for a while, so that a thousand questions are not a thousand failed logins.
	refusalStands = 10 * time.Second
	outageStands  = firstBackoff / 2

	// unprovenFor is how long a token that the service has never accepted is kept: another would fare no better.
	unprovenFor = time.Minute
	// assumedLifetime is that of a token that comes with none.
	assumedLifetime = time.Hour
)

// grantErrors are those of RFC 6749. Anything else that a token endpoint says may repeat the secret.
var grantErrors = []string{
	"invalid_request", "invalid_client", "invalid_grant",
	"unauthorized_client", "unsupported_grant_type", "invalid_scope",
}

// tokens holds a source's access token. It is kept in memory alone, so each process gets its own.
type tokens struct {
	client  *http.Client
	timeout Duration

	lock    chan struct{} // held while a token is fetched, which the timeout bounds
	grant   clientcredentials.Config
	token   string
	refusal *failure // in place of a token
	renewAt time.Time
	keepTo  time.Time // whatever the service says of it
}

func newTokens(config *Config, transport http.RoundTripper) *tokens {
	auth := config.Auth
	t := &tokens{
		timeout: config.Timeout, lock: make(chan struct{}, 1),
		client: &http.Client{
			Transport:     transport,
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
		grant: clientcredentials.Config{
			TokenURL: auth.TokenURL, ClientID: auth.ClientID, Scopes: strings.Fields(auth.Scope),
		},
	}
	if auth.Audience != "" {
		t.grant.EndpointParams = url.Values{"audience": {auth.Audience}}
	}
	return t
}

func (t *tokens) get(ctx context.Context, secret string) (string, error) {
	t.lock <- struct{}{}
	defer func() { <-t.lock }()
	if secret != t.grant.ClientSecret || !time.Now().Before(t.renewAt) {
		t.grant.ClientSecret = secret
		t.fetch(ctx)
	}
	if t.refusal != nil {
		return "", new(*t.refusal) // each question adds its own attempts to the cause
	}
	return t.token, nil
}

func (t *tokens) fetch(ctx context.Context) {
	ctx = context.WithValue(context.WithoutCancel(ctx), oauth2.HTTPClient, t.client) // others wait for it too
	ctx, cancel := context.WithTimeout(ctx, t.timeout.value())
	defer cancel()
	token, err := t.grant.Token(ctx)
	now := time.Now()
	if err != nil {
		t.token, t.refusal, t.renewAt = "", t.explain(err), now.Add(refusalStands)
		if t.refusal.outage || t.refusal.throttle {
			t.renewAt = now.Add(outageStands)
		}
		return
	}
	lifetime := assumedLifetime
	if !token.Expiry.IsZero() {
		lifetime = token.Expiry.Sub(now)
	}
	t.token, t.refusal, t.renewAt, t.keepTo = token.AccessToken, nil, now.Add(lifetime/10*9), now.Add(unprovenFor)
}

func (t *tokens) explain(err error) *failure {
	f := failed("gave no access token")
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		if f = statusFailure(refusal.Response, Throttle{}); f == nil {
			f = failed("%s; check its credentials", answered(refusal.Response.StatusCode))
		}
		if slices.Contains(grantErrors, refusal.ErrorCode) {
			f.cause += " (" + refusal.ErrorCode + ")"
		}
	} else if _, ok := errors.AsType[*url.Error](err); ok {
		f = networkFailure(err, t.timeout)
	}
	f.cause = "its token_url: " + f.cause
	return f
}

// judge is told what the service answered to a token. It reports whether the next token will be another.
func (t *tokens) judge(token string, status int) (stale bool) {
	t.lock <- struct{}{}
	defer func() { <-t.lock }()
	switch {
	case token != t.token:
		return status == http.StatusUnauthorized
	case status != http.StatusUnauthorized:
		t.keepTo = time.Time{}
		return false
	case time.Now().Before(t.keepTo):
		return false
	}
	t.renewAt = time.Time{}
	return true
}
