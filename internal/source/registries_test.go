package source

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay-engine/assay/engine"
	"github.com/assay-engine/assay/engine/score"
)

// inMemory answers with no network, so that a mock's minutes pass on synctest's clock.
type inMemory struct{ http.Handler }

func (m inMemory) RoundTrip(request *http.Request) (*http.Response, error) {
	time.Sleep(30 * time.Millisecond)
	recorder := httptest.NewRecorder()
	recorder.Header().Set("Date", time.Now().UTC().Format(http.TimeFormat))
	m.ServeHTTP(recorder, request)
	return recorder.Result(), nil
}

// workers are pools that share their state, and whose every call goes to the mock.
func workers(t *testing.T, count int, config *Config, mock http.Handler) (all []*fixture) {
	shared := NewLocal()
	for range count {
		f := newFixture(t, config)
		f.pool.shared = shared
		s, err := f.pool.sourceFor(config)
		if err != nil {
			t.Fatal(err)
		}
		service := s.backend.(*service)
		service.transport = &http.Transport{DialContext: func(context.Context, string, string) (net.Conn, error) {
			return nil, errors.New("only the mock may be called")
		}}
		service.transport.RegisterProtocol("https", inMemory{mock})
		if service.tokens != nil {
			service.tokens.client.Transport = service.transport
		}
		all = append(all, f)
	}
	return all
}

func (f *fixture) askWithin(patience time.Duration, bulk bool, request score.Request) error {
	_, err := f.pool.Ask(WithPlace(f.Context(), Place{Until: time.Now().Add(patience), Bulk: bulk}), f.config, request)
	return err
}

// documented gives settings from the manual, with their hosts replaced so that no test can reach a provider.
func documented(t *testing.T, name string) *Config {
	for _, text := range examples(t, "registries.md", "json") {
		if config := parseConfig(t, text); config.Name == name {
			if err := config.Validate(); err != nil {
				t.Fatal(err)
			}
			if config.BaseURL = "https://127.0.0.1"; config.Auth.TokenURL != "" {
				config.Auth.TokenURL = config.BaseURL + "/oauth2/token"
			}
			return config
		}
	}
	t.Fatalf("the manual has no source %q", name)
	return nil
}

// companiesHouse allows 600 requests in each window of five minutes, and sends no Retry-After.
type companiesHouse struct {
	mu              sync.Mutex
	reset           time.Time
	remain, refused int
}

var profiles = map[string]string{
	"/company/00000001": `{"company_status": "active", "accounts": {"next_accounts": {"overdue": false}}}`,
	"/company/00000002": `{"company_status": "dissolved"}`,
	"/company/00000003": `{"company_status": "active", "company_status_detail": "active-proposal-to-strike-off"}`,
	"/company/00000004": `{"company_status": "active", "accounts": {"next_accounts": {"overdue": true}}}`,
	"/company/SC000005": `{"company_status": "active", "confirmation_statement": {"overdue": true}}`,
	"/company/CE000006": `{"type": "charitable-incorporated-organisation"}`,
}

func (c *companiesHouse) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if key, password, _ := r.BasicAuth(); key != secret || password != "" {
		w.WriteHeader(http.StatusUnauthorized)
		return
	}
	if now := time.Now(); !now.Before(c.reset) {
		c.reset, c.remain = now.Truncate(time.Second).Add(5*time.Minute), 600
	}
	c.remain--
	w.Header().Set("X-Ratelimit-Limit", "600")
	w.Header().Set("X-Ratelimit-Window", "5m")
	w.Header().Set("X-Ratelimit-Remain", fmt.Sprint(max(c.remain, 0)))
	w.Header().Set("X-Ratelimit-Reset", fmt.Sprint(c.reset.Unix()))
	switch profile, found := profiles[r.URL.Path]; {
	case c.remain < 0:
		c.refused++
		w.WriteHeader(http.StatusTooManyRequests)
	case !found:
		reply(http.StatusNotFound, `{"errors": [{"error": "company-profile-not-found"}]}`)(w, r)
	default:
		fmt.Fprint(w, profile)
	}
}

// skipTo2030 is for mocks that give Unix times, since synctest's clock starts before they had ten digits.
func skipTo2030() { time.Sleep(30 * 365 * 24 * time.Hour) }

func TestTheManualsAlgorithmForCompaniesHouse(t *testing.T) {
	t.Setenv("ASSAY_SECRET_COMPANIES_HOUSE_KEY", secret)
	algorithm, err := engine.Compile(examples(t, "registries.md", "lua")[0], 1)
	if err != nil {
		t.Fatal(err)
	}
	synctest.Test(t, func(t *testing.T) {
		f := workers(t, 1, documented(t, "companies_house"), new(companiesHouse))[0]
		release := engine.NewRelease([]*engine.Algorithm{algorithm}, nil)
		outside := func(ctx context.Context, _ *score.Company, request score.Request) (jsontext.Value, error) {
			return f.pool.Ask(ctx, f.config, request)
		}
		for number, want := range map[string]string{
			"1": "active, with its filings up to date", "00000002": "its status is dissolved",
			"3": "it is about to be struck off", "4": "its filings are overdue", "sc 000005": "its filings are overdue",
			"CE000006": "Companies House gives no status", "123456789": "not registered at Companies House",
		} {
			company, err := score.ParseCompany([]byte(`{"name": "Acme", "country": "UK", "national_id": "` + number + `"}`))
			if err != nil {
				t.Fatal(err)
			}
			if run := release.Evaluate(t.Context(), company, score.Now(), outside).Runs[0]; run.Reason != want {
				t.Errorf("company %s: %q, %v; want %q", number, run.Reason, run.Error, want)
			}
		}
	})
}

func TestCompaniesHouseIsNotAskedPastItsAllowance(t *testing.T) {
	t.Setenv("ASSAY_SECRET_COMPANIES_HOUSE_KEY", secret)
	for name, c := range map[string]struct{ left, questions, mostRefused int }{
		"the key is ours alone":         {600, 1100, 0},
		"others have used most of it":   {50, 500, 0},
		"others have used the last one": {0, 500, 5}, // the burst
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				skipTo2030()
				mock := &companiesHouse{reset: time.Now().Add(5 * time.Minute), remain: c.left}
				all := workers(t, 3, documented(t, "companies_house"), mock)
				together(c.questions, func(i int) {
					if err := all[i%3].askWithin(10*time.Minute, true, numbered(i)); err != nil {
						t.Error(err)
					}
				})
				if mock.refused > c.mostRefused {
					t.Errorf("%d calls got 429", mock.refused)
				}
			})
		})
	}
}

// edgar allows ten requests a second, and after more refuses all until ten minutes have passed without that many.
type edgar struct {
	mu          sync.Mutex
	calls       []time.Time
	bannedUntil time.Time
	refused     int
}

func (e *edgar) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	e.mu.Lock()
	defer e.mu.Unlock()
	now := time.Now()
	if e.calls = append(e.calls, now); len(e.calls) > 10 && now.Sub(e.calls[len(e.calls)-11]) < time.Second {
		e.bannedUntil = now.Add(10 * time.Minute)
	}
	if now.Before(e.bannedUntil) {
		e.refused++
		reply(403, "<html><head><title>SEC.gov | Request Rate Threshold Exceeded</title></head></html>")(w, r)
		return
	}
	fmt.Fprint(w, "{}")
}

func TestEDGARsBanIsSatOut(t *testing.T) {
	for name, c := range map[string]struct {
		throttle    func(*Config)
		mostRefused int
	}{
		"with the manual's settings": {func(*Config) {}, 1},
		"knowing it by its page":     {func(c *Config) { c.Throttle = Throttle{} }, 40},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				mock, config := &edgar{bannedUntil: time.Now().Add(10 * time.Minute)}, documented(t, "edgar")
				c.throttle(config)
				all := workers(t, 2, config, mock)
				together(500, func(i int) {
					if err := all[i%2].askWithin(15*time.Minute, true, numbered(i)); err != nil {
						t.Error(err)
					}
				})
				if mock.refused == 0 || mock.refused > c.mostRefused {
					t.Errorf("%d calls got 403", mock.refused)
				}
			})
		})
	}
}

func TestAThrottlePausesEveryWorker(t *testing.T) {
	const minute = "asked for a pause that lasts another 1m0s"
	for _, c := range []struct {
		status  int
		headers string
		want    string // of another question on another worker; empty if it is asked
	}{
		{429, "Retry-After: 60", minute},
		{503, "Retry-After: 60", minute},
		{403, "Retry-After: 60", minute},
		{429, "RateLimit-Reset: 60", minute},
		{429, "X-Ratelimit-Reset: UNIX", minute},
		{429, "X-Ratelimit-Reset: UNIX000", minute},
		{403, "X-Ratelimit-Remaining: 0, X-Ratelimit-Reset: UNIX", minute},
		{200, "X-Ratelimit-Remain: 0, X-Ratelimit-Reset: UNIX", minute},
		{429, "Retry-After: 999999", "another 1h0m0s"},
		{200, "X-Ratelimit-Remain: 1, X-Ratelimit-Reset: UNIX", ""},
		{403, "X-Ratelimit-Remain: 1, X-Ratelimit-Reset: UNIX", ""},
		{202, "Retry-After: 60", ""},
		{429, "X-Ratelimit-Reset: NaN", ""},
	} {
		synctest.Test(t, func(t *testing.T) {
			skipTo2030()
			config := &Config{Name: "registry", Kind: HTTP, BaseURL: "https://registry.invalid", Attempts: 1}
			all := workers(t, 2, config, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if r.URL.Path != "/0" {
					return
				}
				headers := strings.ReplaceAll(c.headers, "UNIX", fmt.Sprint(time.Now().Unix()+60))
				for header := range strings.SplitSeq(headers, ", ") {
					name, value, _ := strings.Cut(header, ": ")
					w.Header().Set(name, value)
				}
				w.WriteHeader(c.status)
			}))
			_, _ = all[0].ask(numbered(0))
			if c.want == "" {
				all[1].wantAnswer(numbered(1), ok(`""`))
				return
			}
			all[1].wantError(numbered(1), c.want)
			if health := all[0].health(); !health.Paused() || health.Breaker != "closed" {
				t.Errorf("%+v: health is %+v", c, health)
			}
			if err := all[1].askWithin(2*time.Hour, false, numbered(1)); err != nil {
				t.Errorf("%+v: with time to wait: %v", c, err)
			}
		})
	}
}

func TestCallsStartSlowlyAfterAPause(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := stubbed(t, Config{}, answerOne)
		_ = f.pool.shared.Mark(t.Context(), f.config.pauseMark(), time.Second+slowStart)
		var askers sync.WaitGroup
		askers.Go(func() { together(500, func(i int) { f.wantAnswer(numbered(i), "1") }) })
		time.Sleep(2 * time.Second)
		if calls := f.requests.Load(); calls < 1 || calls > 5 {
			t.Errorf("the first second had %d calls", calls)
		}
		askers.Wait()
	})
}

func TestLiveQuestionsGoFirstOnEveryWorker(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		config := &Config{Name: "registry", Kind: HTTP, BaseURL: "https://registry.invalid", RateLimit: RateLimit{PerSecond: 2}}
		all := workers(t, 3, config, reply(200, "1"))
		var bulk sync.WaitGroup
		bulk.Go(func() {
			together(300, func(i int) {
				if err := all[i%2].askWithin(10*time.Minute, true, numbered(i)); err != nil {
					t.Error(err)
				}
			})
		})
		for i := range 20 {
			time.Sleep(2345 * time.Millisecond)
			// Some are questions that bulk work is waiting to ask.
			if err := all[i%3].askWithin(600*time.Millisecond, false, numbered(290+i)); err != nil {
				t.Errorf("a live question did not get the next turn: %v", err)
			}
		}
		bulk.Wait()
	})
}

func TestThoseInLineLearnOfNewSettingsAndSpendNothingOnceTheyLeave(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := stubbed(t, Config{RateLimit: RateLimit{PerSecond: 0.1}}, answerOne)
		f.wantAnswer(numbered(0), "1")
		changedAt := time.Now().Add(3 * time.Second)
		ctx := WithPlace(t.Context(), Place{
			Until: time.Now().Add(time.Hour), Outdated: func(context.Context, *Config) bool { return time.Now().After(changedAt) },
		})
		together(10, func(i int) {
			if _, err := f.pool.Ask(ctx, f.config, numbered(1+i)); !errors.Is(err, ErrOutdated) {
				t.Errorf("got %v", err)
			}
		})

		leaving, leave := context.WithTimeout(t.Context(), time.Second)
		defer leave()
		together(10, func(i int) { _, _ = f.pool.Ask(leaving, f.config, numbered(1+i)) })
		time.Sleep(time.Minute)
		f.wantRequests(1)
	})
}
