package source

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay-engine/assay/engine/score"
)

// fixture is a pool with one source. For an HTTP source, it counts the requests that reach the service.
type fixture struct {
	*testing.T
	pool     *Pool
	config   *Config
	server   *httptest.Server
	requests atomic.Int64
}

func newFixture(t *testing.T, config *Config) *fixture {
	f := &fixture{T: t, pool: NewPool(NewLocal(), Secrets{Dir: t.TempDir()}), config: config}
	t.Cleanup(f.pool.Close)
	return f
}

func serve(t *testing.T, handler http.HandlerFunc) *fixture {
	var f *fixture
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		f.requests.Add(1)
		handler(w, r)
	}))
	t.Cleanup(server.Close)
	f = newFixture(t, &Config{Name: "registry", Kind: HTTP, BaseURL: server.URL + "/v1"})
	f.server = server
	return f
}

func reply(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

func echoURI(w http.ResponseWriter, r *http.Request) { _, _ = io.WriteString(w, r.RequestURI) }

func hang(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }

func get(path, params string) score.Request {
	return score.Request{Kind: score.Get, Subject: path, Params: jsontext.Value(params)}
}

func post(path, body string) score.Request {
	return score.Request{Kind: score.Post, Subject: path, Body: jsontext.Value(body)}
}

func query(name, params string) score.Request {
	return score.Request{Kind: score.Query, Subject: name, Params: jsontext.Value(params)}
}

func ok(body string) string { return `{"status":200,"body":` + body + `}` }

func (f *fixture) setSecret(name, value string) {
	if err := os.WriteFile(filepath.Join(f.pool.secrets.Dir, name), []byte(value), 0o600); err != nil {
		f.Fatal(err)
	}
}

func (f *fixture) ask(request score.Request) (string, error) {
	answer, err := f.pool.Ask(f.Context(), f.config, request)
	return string(answer), err
}

func (f *fixture) wantAnswer(request score.Request, want string) {
	f.Helper()
	if got, err := f.ask(request); got != want || err != nil {
		f.Errorf("%s %s:\n got %.300s, %v\nwant %.300s", request.Subject, request.Params, got, err, want)
	}
}

func (f *fixture) wantError(request score.Request, want string) {
	f.Helper()
	got, err := f.ask(request)
	if err == nil || !strings.Contains(err.Error(), want) || !strings.HasPrefix(err.Error(), `source "`+f.config.Name+`": `) {
		f.Errorf("%.300s %.300s:\n got %.300s, %v\nwant an error with %q", request.Subject, request.Params, got, err, want)
	}
}

func (f *fixture) wantRequests(want int64) {
	f.Helper()
	if got := f.requests.Load(); got != want {
		f.Errorf("the service got %d requests, want %d", got, want)
	}
}

func (f *fixture) health() Health { return f.pool.Health()[0] }
