//go:build linux

package chaos

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/time/rate"

	"github.com/assay-engine/assay/cli/client"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/pause"
	"github.com/assay-engine/assay/server/problem"
	. "github.com/assay-engine/assay/test/servertest"
	"github.com/assay-engine/assay/test/testkit"
)

// Submissions are numbered, and the number decides the company and its score.
const companies = 500

func asks(number int) bool { return number%3 == 0 }

func companyOf(number int) string {
	return Company(number%companies, fmt.Sprintf(`"number":%d,"employees":%d,"asks":%t`, number, number%7, asks(number)))
}

func scoreOf(number int) float64 {
	sign := map[bool]float64{true: 1, false: -1}
	if !asks(number) {
		return sign[number%7 >= 3]
	}
	return sign[number%7 >= 3] + (2+4)*sign[number%2 == 0]
}

// deploy sets up one algorithm that runs in place, and two that call a source and so race to write one record.
func deploy(api Caller, serve http.HandlerFunc) {
	service := httptest.NewServer(serve)
	api.T.Cleanup(func() {
		service.CloseClientConnections()
		service.Close()
	})
	source := `{"kind":"http","base_url":%q,"timeout":"1m","cache_ttl":"0s","rate_limit":{"per_second":100000}}`
	api.Call("PUT /admin/sources/registry", fmt.Sprintf(source, service.URL)).Want(http.StatusOK)
	api.Deploy(Threshold("size", 3))
	for _, weight := range []int{2, 4} {
		api.Deploy(fmt.Sprintf(`return { name = "even_%d", weight = %[1]d, should_run_for = "company.asks", sources = { "registry" },
		  generate_context = function(company, world) return world.get("registry", "/%[1]d/{n}", { n = company.number }).body end,
		  evaluate_context = function(context) return context.even and "positive" or "negative" end }`, weight))
	}
	api.Call("POST /admin/leaderboards", fmt.Sprintf(`{"name":"all","size":%d}`, companies)).Want(http.StatusCreated)
}

func parity(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	fmt.Fprintf(w, `{"even":%t}`, strings.ContainsAny(r.URL.Path[len(r.URL.Path)-1:], "02468"))
}

// load is clients who repeat each request, under its idempotency key, until it is acknowledged.
type load struct {
	t    *testing.T
	apis []*assay
	stop func()

	numbered, attempts, refusals atomic.Int64

	mu    sync.Mutex
	given map[string]receipt // by evaluation
	sizes map[int]int        // of the requests, by their first number
}

// receipt is what a client was told.
type receipt struct {
	number     int
	finishedAt *time.Time
}

func startLoad(t *testing.T, perSecond int, apis ...*assay) *load {
	l := &load{t: t, apis: apis, given: map[string]receipt{}, sizes: map[int]int{}}
	l.start(perSecond)
	return l
}

func (l *load) start(perSecond int) {
	const clients, bulk = 8, 120
	pace := rate.NewLimiter(rate.Limit(perSecond), bulk)
	going, cancel := context.WithCancel(l.t.Context())
	var running sync.WaitGroup
	for i := range clients {
		random := rand.New(rand.NewPCG(*seed, uint64(i)))
		running.Go(func() {
			for {
				size := 1 + random.IntN(2)*random.IntN(12)
				if random.IntN(100) == 0 {
					size = bulk
				}
				if pace.WaitN(going, size) != nil {
					return
				}
				l.submit(int(l.numbered.Add(int64(size)))-size, size, []string{"", "?wait=200ms"}[random.IntN(2)])
			}
		})
	}
	l.stop = func() {
		cancel()
		running.Wait()
	}
	l.t.Cleanup(l.stop)
}

func (l *load) submit(first, size int, query string) {
	body := make([]string, size)
	for i := range body {
		body[i] = companyOf(first + i)
	}
	var evaluations []score.Evaluation
	request := client.Request{Method: http.MethodPost, Path: "/score_evaluations" + query, Body: []byte(List(body...)), IdempotencyKey: fmt.Sprint(first)}
	if !l.insist(request, &evaluations) {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.sizes[first] = size
	for i, evaluation := range evaluations {
		l.given[evaluation.ID] = receipt{first + i, evaluation.FinishedAt}
	}
}

// insist goes from one API process to the next. The only refusals that it bears are those with Retry-After.
func (l *load) insist(request client.Request, out any) bool {
	ctx, cancel := context.WithTimeout(l.t.Context(), 2*time.Minute)
	defer cancel()
	for {
		api := l.apis[int(l.attempts.Add(1))%len(l.apis)]
		_, err := client.Client{URL: api.url.Load().(string), Key: AdminKey}.Do(ctx, request, out)
		refusal, refused := errors.AsType[*problem.Problem](err)
		switch {
		case err == nil:
			return true
		case l.t.Context().Err() != nil:
			return false
		case refused && refusal.RetryAfter == 0, ctx.Err() != nil:
			l.t.Errorf("%s %s: %#v", request.Method, request.Path, err)
			return false
		case refused:
			l.refusals.Add(1)
		}
		_ = pause.For(ctx, 50*time.Millisecond)
	}
}

func (l *load) count() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.given)
}

// awaitMore returns once so many more evaluations have been acknowledged.
func (l *load) awaitMore(count int) {
	l.t.Helper()
	goal := l.count() + count
	testkit.Eventually(l.t, "clients are served", func() bool { return l.count() >= goal })
}
