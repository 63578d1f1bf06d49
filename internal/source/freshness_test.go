package source

import (
	"context"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestOnlyLastingAnswersAreCached(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		status int
		header string
		cached bool
	}{
		{200, "", true}, {204, "", true}, {404, "", true}, {410, "", true},
		{202, "", false}, {400, "", false}, {402, "", false}, {409, "", false}, {423, "", false},
		{200, "Cache-Control: private, max-age=600", true},
		{200, "Cache-Control: private, No-Store", false},
		{404, "Cache-Control: no-cache", false},
		{200, "Cache-Control: max-age=0", false},
		{200, "Cache-Control: max-age=600|Age: 600", false},
		{200, "Pragma: no-cache", false},
		{200, "Expires: 0", false},
		{200, "Expires: 0|Cache-Control: max-age=600", true},
		{200, "Retry-After: 60", false},
		{200, "Content-Type: text/html", false},
		{200, "Content-Type: text/html|Cache-Control: max-age=600", true},
	} {
		var f *fixture
		f = serve(t, func(w http.ResponseWriter, r *http.Request) {
			if f.requests.Load() > 1 {
				reply(200, "2")(w, r)
				return
			}
			for line := range strings.SplitSeq(c.header, "|") {
				if name, value, found := strings.Cut(line, ": "); found {
					w.Header().Set(name, value)
				}
			}
			reply(c.status, "1")(w, r)
		})
		_, _ = f.ask(get("/x", ""))
		if second, err := f.ask(get("/x", "")); err != nil || (second != ok("2")) != c.cached {
			t.Errorf("after %d with %q came %s, %v", c.status, c.header, second, err)
		}
	}
}

func TestAnUnpaidAccountIsNoAnswer(t *testing.T) {
	t.Parallel()
	serve(t, reply(402, "{}")).wantError(get("/x", ""), "answered 402 Payment Required; check its account")
}

// lifetimes notes how long each answer is to be kept.
type lifetimes struct {
	*Local
	all []time.Duration
}

func (l *lifetimes) CacheAnswer(_ context.Context, _, _ string, _ []byte, ttl time.Duration) error {
	l.all = append(l.all, ttl)
	return nil
}

func TestTheShorterOfMaxAgeAndCacheTTLHolds(t *testing.T) {
	t.Parallel()
	f := serve(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "max-age="+r.URL.Query().Get("age"))
	})
	kept := &lifetimes{Local: NewLocal()}
	f.pool.shared = kept
	f.wantAnswer(get("/x", `{"age":60}`), ok(`""`))
	f.wantAnswer(get("/x", `{"age":99999999999}`), ok(`""`))
	if len(kept.all) != 2 || kept.all[0] != time.Minute || kept.all[1] != 5*time.Minute {
		t.Errorf("the answers were kept for %v", kept.all)
	}
}

func TestHealthFollowsTheLastCall(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var trouble error = outage("is down")
		f := stubbed(t, Config{Attempts: 1, Breaker: Breaker{Failures: 1}}, func(context.Context) ([]byte, error) {
			return []byte("1"), trouble
		})
		f.wantError(get("/x", ""), "is down")
		time.Sleep(time.Hour)
		idle := f.health()
		if !idle.Down() {
			t.Errorf("time alone has cured it: %+v", idle)
		}

		trouble = nil
		f.wantAnswer(get("/x", ""), "1")
		busy := f.health()
		for _, reports := range [][]Health{{busy}, {idle, busy}, {busy, idle}} {
			if sum := Sum([]Config{*f.config}, reports)[0]; sum.Down() || sum.Failing || sum.LastError != "is down" {
				t.Errorf("after an answer: %+v", sum)
			}
		}

		f.config.BaseURL = "https://other.invalid"
		if sums := Sum([]Config{*f.config}, []Health{idle, busy}); sums != nil {
			t.Errorf("the replacement has %+v", sums)
		}
		if _, err := f.pool.sourceFor(f.config); err != nil || f.health().Failures > 0 || f.health().LastError != "" {
			t.Errorf("the replacement starts with %+v, %v", f.health(), err)
		}
	})
}
