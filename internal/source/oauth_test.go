package source

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/url"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

// bureau issues tokens that last an hour, and takes only the latest.
type bureau struct {
	mu              sync.Mutex
	logins, issued  int
	token           string
	expires         time.Time
	refusesAllCalls bool
}

func (b *bureau) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	b.mu.Lock()
	defer b.mu.Unlock()
	w.Header().Set("Content-Type", "application/json")
	if r.URL.Path != "/oauth2/token" {
		if r.Header.Get("Authorization") != "Bearer "+b.token || time.Now().After(b.expires) || b.refusesAllCalls {
			w.WriteHeader(http.StatusUnauthorized)
		}
		fmt.Fprintf(w, "%q", r.Header.Get("Authorization"))
		return
	}
	b.logins++
	id, password, _ := r.BasicAuth()
	if password, _ = url.QueryUnescape(password); id != "example-bank" || password != secret ||
		r.FormValue("grant_type") != "client_credentials" || r.FormValue("scope") != "reports.read" {
		reply(401, fmt.Sprintf(`{"error": "invalid_client", "error_description": %q}`, password))(w, r)
		return
	}
	b.issued++
	b.token, b.expires = fmt.Sprint("access-token-", b.issued), time.Now().Add(time.Hour)
	fmt.Fprintf(w, `{"access_token": %q, "token_type": "Bearer", "expires_in": 3600}`, b.token)
}

func TestAnAccessTokenIsSharedRenewedAndHidden(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		mock := new(bureau)
		f := workers(t, 1, documented(t, "bureau"), mock)[0]
		f.setSecret("BUREAU_SECRET", secret)
		for round, before := range []func(){
			func() {},
			func() { time.Sleep(55 * time.Minute) },
			func() { mock.token = "revoked" },
		} {
			before()
			together(50, func(i int) { f.wantAnswer(numbered(100*round+i), ok(`"Bearer [secret]"`)) })
			if mock.logins != round+1 {
				t.Fatalf("round %d: %d logins", round, mock.logins)
			}
		}

		mock.refusesAllCalls = true
		for i := range 20 {
			f.wantError(numbered(1000+i), "answered 401 Unauthorized; check its credentials")
		}
		if mock.logins != 4 {
			t.Errorf("a service that takes no token made it %d logins", mock.logins)
		}
	})
}

func TestAWrongClientSecretIsNotTriedForEachQuestion(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		mock := new(bureau)
		f := workers(t, 1, documented(t, "bureau"), mock)[0]
		f.setSecret("BUREAU_SECRET", "mistyped")
		const want = "its token_url: answered 401 Unauthorized; check its credentials (invalid_client)"
		together(100, func(i int) { f.wantError(numbered(i), want) })
		if health := f.health(); mock.logins != 2 || health.LastError != want { // in the header, and then in the form
			t.Errorf("%d logins, and health is %+v", mock.logins, health)
		}
		f.setSecret("BUREAU_SECRET", secret)
		f.wantAnswer(numbered(0), ok(`"Bearer [secret]"`))
	})
}

func selfSigned(t *testing.T, name string, expires time.Time) (certificate, key string) {
	public, private, _ := ed25519.GenerateKey(nil)
	template := &x509.Certificate{Subject: pkix.Name{CommonName: name}, NotAfter: expires}
	signed, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	if err != nil {
		t.Fatal(err)
	}
	packed, _ := x509.MarshalPKCS8PrivateKey(private)
	return string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: signed})),
		string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: packed}))
}

func (f *fixture) transport() *http.Transport {
	s, err := f.pool.sourceFor(f.config)
	if err != nil {
		f.Fatal(err)
	}
	return s.backend.(*service).transport
}

func TestAClientCertificateIsShownToTheServiceAndItsTokenURL(t *testing.T) {
	t.Parallel()
	certificate, key := selfSigned(t, "bank", time.Now().Add(time.Hour))
	server := httptest.NewUnstartedServer(new(bureau))
	// In TLS 1.3 a refusal comes after the client's handshake has ended, and can lose a race with the closing.
	server.TLS = &tls.Config{ClientAuth: tls.RequireAndVerifyClientCert, ClientCAs: x509.NewCertPool(), MaxVersion: tls.VersionTLS12}
	server.TLS.ClientCAs.AppendCertsFromPEM([]byte(certificate))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()

	stranger, strangersKey := selfSigned(t, "stranger", time.Now().Add(time.Hour))
	expired, expiredKey := selfSigned(t, "bank", time.Date(2020, 2, 3, 0, 0, 0, 0, time.UTC))
	for _, c := range []struct{ certificate, key, want string }{
		{certificate, key, ""},
		{key + certificate, key + certificate, ""},
		{"", key, "the secret BUREAU_CERT is not set"},
		{certificate, strangersKey, "must be a certificate and its unencrypted key"},
		{expired, expiredKey, "expired on 2020-02-03"},
		{stranger, strangersKey, "check its client_certificate"},
	} {
		f := newFixture(t, documented(t, "bureau"))
		f.config.BaseURL, f.config.Auth.TokenURL = server.URL, server.URL+"/oauth2/token"
		f.setSecret("BUREAU_SECRET", secret)
		f.setSecret("BUREAU_CERT", c.certificate)
		f.setSecret("BUREAU_KEY", c.key)
		f.transport().TLSClientConfig.RootCAs = server.Client().Transport.(*http.Transport).TLSClientConfig.RootCAs
		if c.want == "" {
			f.wantAnswer(get("/x", ""), ok(`"Bearer [secret]"`))
		} else {
			f.wantError(get("/x", ""), c.want)
		}
	}
}

func TestAProxysRefusalIsNamedAndNotRetried(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		scheme, want string
		status       int
		calls        int64
	}{
		{"https", proxyLogin, 407, 1},
		{"http", proxyLogin, 407, 1},
		{"https", "the proxy answered 403 Forbidden", 403, 1},
		{"https", "the proxy answered 502 Bad Gateway (attempt 3)", 502, 3},
	} {
		var calls atomic.Int64
		proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			calls.Add(1)
			w.WriteHeader(c.status)
		}))
		defer proxy.Close()
		address, _ := url.Parse(proxy.URL)
		f := newFixture(t, &Config{Name: "registry", Kind: HTTP, BaseURL: c.scheme + "://" + address.Host})
		f.transport().Proxy = http.ProxyURL(address)
		if f.wantError(get("/x", ""), c.want); calls.Load() != c.calls {
			t.Errorf("%+v: the proxy was asked %d times", c, calls.Load())
		}
	}
}
