package source

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/assay-engine/assay/engine/score"
)

const (
	idleConnections = 256
	maxRedirects    = 5
	maxHeaderBytes  = 64 << 10
)

// service is an HTTP source.
type service struct {
	config    *Config
	secrets   Secrets
	base      *url.URL
	transport *http.Transport
	tokens    *tokens // for oauth2
}

func newService(config *Config, secrets Secrets) (*service, error) {
	base, err := url.Parse(config.BaseURL)
	if err != nil {
		return nil, err
	}
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConns, transport.MaxIdleConnsPerHost = idleConnections, idleConnections
	transport.MaxResponseHeaderBytes = maxHeaderBytes
	// Without pings, every call would time out for good on the one HTTP/2 connection, had the network silently dropped it.
	transport.HTTP2 = &http.HTTP2Config{SendPingTimeout: 15 * time.Second}
	transport.OnProxyConnectResponse = proxyRefusal
	if names := config.ClientCertificate; names != (ClientCertificate{}) {
		transport.TLSClientConfig = &tls.Config{
			GetClientCertificate: func(*tls.CertificateRequestInfo) (*tls.Certificate, error) {
				return secrets.certificate(names)
			},
			Renegotiation: tls.RenegotiateOnceAsClient, // some servers ask for the certificate only once they see the path
		}
	}
	s := &service{config: config, secrets: secrets, base: base, transport: transport}
	if config.Auth.Type == OAuth2Auth {
		s.tokens = newTokens(config, transport)
	}
	return s, nil
}

const proxyLogin = "the proxy answered 407 Proxy Authentication Required; " +
	"check the user and password in HTTPS_PROXY or HTTP_PROXY"

// proxyRefusal judges a proxy's reply to CONNECT, which would otherwise look like a broken connection.
func proxyRefusal(_ context.Context, _ *url.URL, _ *http.Request, response *http.Response) error {
	switch code := response.StatusCode; {
	case code == http.StatusOK:
		return nil
	case code == http.StatusProxyAuthRequired:
		return failed(proxyLogin)
	case code >= 500 || code == http.StatusRequestTimeout || code == http.StatusTooManyRequests:
		return outage("the proxy %s", answered(code))
	default:
		return failed("the proxy %s; check that it allows the source's host", answered(code))
	}
}

func (s *service) close() { s.transport.CloseIdleConnections() }

// message is an HTTP request without its credential.
type message struct {
	method string
	url    string
	body   []byte
	safe   bool
}

func (s *service) prepare(request score.Request) (question, error) {
	m := message{method: http.MethodGet, safe: true}
	switch request.Kind {
	case score.Get:
	case score.Post:
		m.method, m.body = http.MethodPost, request.Body
		m.safe = s.config.Safe(request)
		if len(m.body) == 0 {
			m.body = []byte("{}")
		}
	default:
		return question{}, errors.New("it is an HTTP service; use world.get or world.post")
	}
	params, err := decodeParams(request.Params)
	if err != nil {
		return question{}, err
	}
	target, err := address(s.base, request.Subject, params)
	if err != nil {
		return question{}, err
	}
	if auth := s.config.Auth; auth.Type == QueryAuth && target.Query().Has(auth.Name) {
		return question{}, fmt.Errorf("the param %q is the source's credential, which a script cannot set", auth.Name)
	}
	m.url = target.String()
	q := question{safe: m.safe, notes: new(notes)}
	q.send = func(ctx context.Context) ([]byte, error) { return s.send(ctx, m, q.notes) }
	return q, nil
}

func (s *service) send(ctx context.Context, m message, noted *notes) ([]byte, error) {
	*noted = notes{}
	secret, err := s.credentials(ctx)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, s.config.Timeout.value())
	defer cancel()
	request, err := s.newRequest(ctx, m, secret)
	if err != nil {
		return nil, err
	}
	client := http.Client{Transport: s.transport, CheckRedirect: s.redirectRule(secret)}
	response, err := client.Do(request)
	if err != nil {
		return nil, networkFailure(err, s.config.Timeout)
	}
	defer response.Body.Close()

	refusal := statusFailure(response, s.config.Throttle)
	if isSpent(response.Header) {
		noted.pause = untilReset(response.Header)
	}
	if s.tokens != nil && s.tokens.judge(secret.value, response.StatusCode) {
		refusal.staleToken = true
	}
	if refusal != nil {
		return nil, refusal
	}
	// The transport has undone any compression by now, so the cap is on the real size.
	body, err := io.ReadAll(io.LimitReader(response.Body, int64(s.config.MaxBytes)+1))
	if err != nil {
		return nil, networkFailure(err, s.config.Timeout)
	}
	if len(body) > s.config.MaxBytes {
		return nil, tooLarge(s.config.MaxBytes)
	}
	noted.maxAge = maxAge(response)
	return httpAnswer(response.StatusCode, asUTF8(body, response.Header.Get("Content-Type")), secret)
}

func (s *service) newRequest(ctx context.Context, m message, secret credential) (*http.Request, error) {
	request, err := http.NewRequestWithContext(ctx, m.method, m.url, bytes.NewReader(m.body))
	if err != nil {
		return nil, failed("the request has no valid URL")
	}
	if !m.safe {
		request.GetBody = nil // net/http replays a request only if it can get the body again
	}
	request.Header.Set("Accept", "application/json, */*;q=0.1")
	request.Header.Set("User-Agent", "assay")
	if m.body != nil {
		request.Header.Set("Content-Type", "application/json")
	}
	for name, value := range s.config.Headers {
		request.Header.Set(name, value)
	}
	secret.sign(request)
	return request, nil
}

func (s *service) redirectRule(secret credential) func(*http.Request, []*http.Request) error {
	return func(next *http.Request, earlier []*http.Request) error {
		switch {
		case !within(s.base, next.URL):
			return failed("redirected to an address outside its base URL, which was not followed")
		case len(earlier) > maxRedirects:
			return failed("redirected more than %d times", maxRedirects)
		case next.Method != earlier[len(earlier)-1].Method && next.Response.StatusCode != http.StatusSeeOther:
			return http.ErrUseLastResponse // as a GET without its body, it would be another question
		}
		next.Header.Del("Referer") // it would repeat a secret in the query
		secret.sign(next)
		return nil
	}
}

// statusFailure is nil for a status that is the service's answer to the question.
func statusFailure(response *http.Response, throttle Throttle) *failure {
	switch code := response.StatusCode; {
	case throttle.isMeantBy(response):
		f := &failure{cause: answered(code), throttle: true}
		if f.pause = cmp.Or(RetryAfter(response.Header), untilReset(response.Header)); f.pause > 0 {
			f.cause += fmt.Sprintf(" and asked for a pause of %s", f.pause.Round(time.Second))
		} else if code != http.StatusTooManyRequests {
			f.cause += ", by which it asks for fewer calls"
		}
		return f
	case code == http.StatusUnauthorized || code == http.StatusForbidden:
		return failed("%s; check its credentials", answered(code))
	case code == http.StatusProxyAuthRequired:
		return failed(proxyLogin)
	case code == http.StatusPaymentRequired:
		return failed("%s; check its account", answered(code))
	case code == http.StatusRequestTimeout || code >= 500:
		return outage("%s", answered(code))
	case code < 200 || code >= 300 && code < 400:
		return failed("%s, which was not followed", answered(code))
	}
	return nil
}

func answered(code int) string {
	return strings.TrimSpace(fmt.Sprintf("answered %d %s", code, http.StatusText(code)))
}
