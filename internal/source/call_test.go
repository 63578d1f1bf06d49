package source

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/pause"
	"github.com/assay-engine/assay/test/testkit"
)

// stub is a backend without a network, for the tests that run on synctest's clock.
type stub func(context.Context) ([]byte, error)

func (s stub) prepare(score.Request) (question, error) { return question{safe: true, send: s}, nil }
func (stub) close()                                    {}

func stubbed(t *testing.T, config Config, send stub) *fixture {
	config.Name, config.Kind, config.BaseURL = "registry", HTTP, "https://registry.invalid"
	f := newFixture(t, &config)
	s, err := f.pool.sourceFor(f.config)
	if err != nil {
		t.Fatal(err)
	}
	s.backend = stub(func(ctx context.Context) ([]byte, error) {
		f.requests.Add(1)
		return send(ctx)
	})
	return f
}

func answerOne(context.Context) ([]byte, error) { return []byte("1"), nil }

func numbered(i int) score.Request { return get(fmt.Sprint("/", i), "") }

func together(n int, ask func(i int)) {
	var askers sync.WaitGroup
	for i := range n {
		askers.Go(func() { ask(i) })
	}
	askers.Wait()
}

func TestRetriesBackOffAndHonourRetryAfter(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var times []time.Time
		f := stubbed(t, Config{Attempts: 4}, func(context.Context) ([]byte, error) {
			if times = append(times, time.Now()); len(times) == 4 {
				return []byte("1"), nil
			}
			return nil, []*failure{{outage: true}, {outage: true}, {throttle: true, pause: 7 * time.Second}}[len(times)-1]
		})
		f.wantAnswer(get("/x", ""), "1")
		for i, bounds := range [][2]time.Duration{{100, 200}, {200, 400}, {7000, 7000}} {
			if gap := times[i+1].Sub(times[i]); gap < bounds[0]*time.Millisecond || gap > bounds[1]*time.Millisecond {
				t.Errorf("pause %d was %s", i+1, gap)
			}
		}
	})
}

func TestRetryAfterBeyondTheTotalTimeoutFailsAtOnce(t *testing.T) {
	t.Parallel()
	now := time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)
	for _, value := range []string{"3600", now.Add(time.Hour).Format(http.TimeFormat)} {
		f := serve(t, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Date", now.Format(http.TimeFormat))
			w.Header().Set("Retry-After", value)
			w.WriteHeader(http.StatusTooManyRequests)
		})
		f.wantError(get("/x", ""), "answered 429 Too Many Requests and asked for a pause of 1h0m0s")
		f.wantRequests(1)
	}
}

func TestOnlySafeCallsAreRepeated(t *testing.T) {
	t.Parallel()
	f := serve(t, reply(503, ""))
	f.config.SafePosts = []string{"/search"}
	f.wantError(get("/x", ""), "answered 503 Service Unavailable (attempt 3)")
	f.wantError(post("/search", `{}`), "(attempt 3)")
	f.wantRequests(6)
	f.wantError(post("/orders", `{}`), "answered 503")
	f.wantRequests(7)
}

func TestAPostIsNotReplayedWhenAReusedConnectionDrops(t *testing.T) {
	t.Parallel()
	f := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			panic(http.ErrAbortHandler)
		}
		fmt.Fprint(w, 1)
	})
	f.config.Headers = map[string]string{"Idempotency-Key": "invites net/http to replay"}
	for i, body := range []string{"", `{"a":1}`} {
		f.wantAnswer(numbered(i), ok("1"))
		f.wantError(post("/orders", body), "")
	}
	f.wantRequests(4)
}

func TestTotalTimeout(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := stubbed(t, Config{TotalTimeout: "12s", Attempts: 10, Breaker: Breaker{Failures: 1}}, func(ctx context.Context) ([]byte, error) {
			_ = pause.For(ctx, 5*time.Second)
			return nil, outage("timed out")
		})
		start := time.Now()
		f.wantError(get("/x", ""), "timed out (attempt 2)")
		if took := time.Since(start); took != 12*time.Second || f.health().Breaker != "open" {
			t.Errorf("it took %s and left %+v", took, f.health())
		}
	})
}

func TestBreakerOpensAndAWholeBatchPassesAfterRecovery(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var recovered atomic.Bool
		f := stubbed(t, Config{Attempts: 1}, func(ctx context.Context) ([]byte, error) {
			if !recovered.Load() {
				return nil, outage("is down")
			}
			return []byte("1"), pause.For(ctx, time.Second)
		})
		for range 5 {
			f.wantError(get("/x", ""), "is down")
		}
		f.wantError(get("/x", ""), "circuit breaker is open")
		if h := f.health(); h.Breaker != "open" || h.Calls != 5 || h.Failures != 6 || h.LastError != "is down" || h.LastErrorAt.IsZero() {
			t.Errorf("health is %+v", h)
		}

		time.Sleep(11 * time.Second)
		together(20, func(i int) { f.wantError(numbered(i), "") })
		f.wantRequests(6)

		recovered.Store(true)
		time.Sleep(11 * time.Second)
		together(20, func(i int) { f.wantAnswer(numbered(i), "1") })
	})
}

func TestRepliesThatAScriptCanProvokeLeaveTheBreakerClosed(t *testing.T) {
	t.Parallel()
	for _, handler := range []http.HandlerFunc{reply(400, ""), reply(403, ""), reply(404, ""), reply(200, strings.Repeat("x", 11))} {
		f := serve(t, handler)
		f.config.Breaker.Failures, f.config.MaxBytes = 1, 10
		for i := range 3 {
			_, _ = f.ask(numbered(i))
		}
		f.wantRequests(3)
	}
}

func TestRateLimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := stubbed(t, Config{RateLimit: RateLimit{PerSecond: 10}, Breaker: Breaker{Failures: 1}}, answerOne)
		start := time.Now()
		together(110, func(i int) { f.wantAnswer(numbered(i), "1") })
		if took := time.Since(start).Round(time.Millisecond); took != 10*time.Second {
			t.Errorf("a burst of 10 and 100 more took %s", took)
		}

		var refused atomic.Int64
		together(400, func(i int) {
			if _, err := f.ask(numbered(1000 + i)); err != nil && strings.Contains(err.Error(), "rate limit of 10 a second") {
				refused.Add(1)
			}
		})
		if n := refused.Load(); n < 99 || n > 101 || f.health().Breaker != "closed" {
			t.Errorf("%d of 400 were refused in 30 s, and left %+v", n, f.health())
		}
	})
}

func TestConnectionsAreKeptForTheNextBatch(t *testing.T) {
	t.Parallel()
	var opened atomic.Int64
	var arrivals [2]sync.WaitGroup
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		batch := &arrivals[slices.Index([]string{"/a", "/b"}, r.URL.Path)]
		batch.Done()
		batch.Wait()
		fmt.Fprint(w, 1)
	}))
	server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			opened.Add(1)
		}
	}
	server.Start()
	defer server.Close()
	f := newFixture(t, &Config{Name: "registry", Kind: HTTP, BaseURL: server.URL, Timeout: "1m"})
	for batch, path := range []string{"/a", "/b"} {
		arrivals[batch].Add(256)
		together(256, func(i int) { f.wantAnswer(get(path, fmt.Sprintf(`{"i":%d}`, i)), ok("1")) })
	}
	if opened.Load() != 256 {
		t.Errorf("two batches of 256 opened %d connections", opened.Load())
	}
}

func TestConfigsAskedInTurnAreNotReopened(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := stubbed(t, Config{}, answerOne)
		open := func(description string) *source {
			config := *f.config
			config.Description = description
			s, _ := f.pool.sourceFor(&config)
			return s
		}
		a, b := open("a"), open("b")
		if a == b || open("a") != a || open("b") != b {
			t.Error("a source was opened twice")
		}
		open("c")
		if a.life.Err() != nil {
			t.Error("a replaced source was closed under its questions")
		}
		time.Sleep(31 * time.Second)
		if a.life.Err() == nil || b.life.Err() != nil {
			t.Errorf("later, the replaced source has %v and the previous one %v", a.life.Err(), b.life.Err())
		}
	})
}

func TestCloseEndsCalls(t *testing.T) {
	t.Parallel()
	f := serve(t, hang)
	f.config.Timeout = "2m"
	result := make(chan error)
	go func() {
		_, err := f.ask(get("/x", ""))
		result <- err
	}()
	testkit.Eventually(t, "the call arrives", func() bool { return f.requests.Load() == 1 })
	f.pool.Close()
	if err := <-result; !errors.Is(err, context.Canceled) {
		t.Errorf("the call gave %v", err)
	}
	f.wantError(get("/x", ""), "shutting down")
}
