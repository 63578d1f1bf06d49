package source

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/assay-engine/assay/internal/pause"
	"github.com/assay-engine/assay/test/testkit"
)

func TestCache(t *testing.T) {
	t.Parallel()
	f := serve(t, reply(200, "1"))
	for range 3 {
		f.wantAnswer(get("/x", `{"a":1}`), ok("1"))
		f.wantAnswer(get("/x", `{"a":2}`), ok("1"))
	}
	if h := f.health(); h.Breaker != "closed" || h.Calls != 2 || h.CacheHits != 4 || h.Failures != 0 || h.LastError != "" {
		t.Errorf("health is %+v", h)
	}

	f.config.Headers = map[string]string{"Api-Version": "1"}
	f.wantAnswer(get("/x", `{"a":1}`), ok("1"))
	f.config.Headers["Api-Version"] = "2"
	f.wantAnswer(get("/x", `{"a":1}`), ok("1"))
	f.wantRequests(4)

	f.config.CacheTTL = "0s"
	f.wantAnswer(get("/x", ""), ok("1"))
	f.wantAnswer(get("/x", ""), ok("1"))
	f.wantRequests(6)
}

func TestOnlySafePostsAreCached(t *testing.T) {
	t.Parallel()
	f := serve(t, reply(200, "1"))
	f.config.SafePosts = []string{"/search"}
	for range 2 {
		f.wantAnswer(post("/search", `[1]`), ok("1"))
		f.wantAnswer(post("/search", `[2]`), ok("1"))
		f.wantAnswer(post("/orders", `[1]`), ok("1"))
	}
	f.wantRequests(4)
}

// watched counts the claims that were refused.
type watched struct {
	*Local
	refused atomic.Int64
}

func (w *watched) ClaimQuestion(ctx context.Context, source, hash string, ttl time.Duration) (bool, error) {
	claimed, err := w.Local.ClaimQuestion(ctx, source, hash, ttl)
	if !claimed {
		w.refused.Add(1)
	}
	return claimed, err
}

func TestWorkersAskingAtOncePayOnce(t *testing.T) {
	t.Parallel()
	shared := &watched{Local: NewLocal()}
	release := make(chan struct{})
	f := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		<-release
		fmt.Fprint(w, 1)
	})
	f.config.Timeout = "1m"
	var askers sync.WaitGroup
	for range 3 {
		worker := newFixture(t, f.config)
		worker.pool.shared = shared
		for range 5 {
			askers.Go(func() { worker.wantAnswer(get("/x", ""), ok("1")) })
		}
	}
	testkit.Eventually(t, "other workers wait for the claim", func() bool { return shared.refused.Load() >= 4 })
	close(release)
	askers.Wait()
	f.wantRequests(1)
}

func TestOneWhoGivesUpFailsNoOther(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := stubbed(t, Config{CacheTTL: "0s"}, func(ctx context.Context) ([]byte, error) { return []byte("1"), pause.For(ctx, time.Second) })
		ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
		defer cancel()
		if _, err := f.pool.Ask(ctx, f.config, get("/x", "")); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("the first caller got %v", err)
		}
		f.wantAnswer(get("/x", ""), "1")
		f.wantRequests(1)
	})
}

func TestAnswersExpireAndADeadWorkersClaimLapses(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := stubbed(t, Config{}, answerOne)
		f.wantAnswer(get("/x", ""), "1")
		time.Sleep(5*time.Minute - time.Second)
		f.wantAnswer(get("/x", ""), "1")
		f.wantRequests(1)

		time.Sleep(time.Second)
		hash := f.pool.slots["registry"].current.hash(get("/x", ""))
		if claimed, _ := f.pool.shared.ClaimQuestion(t.Context(), "registry", hash, 6*time.Second); !claimed {
			t.Fatal("the first claim was not released")
		}
		f.wantAnswer(get("/x", ""), "1")
		f.wantRequests(2)
	})
}

type unreachable struct{}

var errDown = errors.New("down")

func (unreachable) CachedAnswer(context.Context, string, string) ([]byte, bool, error) {
	return nil, false, errDown
}

func (unreachable) CacheAnswer(context.Context, string, string, []byte, time.Duration) error {
	return errDown
}

func (unreachable) ClaimQuestion(context.Context, string, string, time.Duration) (bool, error) {
	return false, errDown
}
func (unreachable) ReleaseQuestion(context.Context, string, string) error { return errDown }
func (unreachable) TakeToken(context.Context, string, float64, int) (time.Duration, error) {
	return 0, errDown
}

func (unreachable) BucketFullIn(context.Context, string) (time.Duration, error) { return 0, errDown }
func (unreachable) Mark(context.Context, string, time.Duration) error           { return errDown }
func (unreachable) MarksLeft(context.Context, ...string) ([]time.Duration, error) {
	return nil, errDown
}

func TestWithoutSharedStateOnlyALimitedSourceFails(t *testing.T) {
	t.Parallel()
	f := serve(t, reply(200, "1"))
	f.pool.shared = unreachable{}
	f.wantAnswer(get("/x", ""), ok("1"))
	f.config.RateLimit.PerSecond = 10
	f.wantError(get("/x", ""), "rate limit could not be checked")
	f.wantRequests(1)
}

func TestLocalCacheIsBounded(t *testing.T) {
	t.Parallel()
	local, answer := NewLocal(), make([]byte, 1<<20)
	for i := range 200 {
		_ = local.CacheAnswer(t.Context(), "s", strconv.Itoa(i/2), answer, time.Hour)
	}
	_, oldest, _ := local.CachedAnswer(t.Context(), "s", "0")
	_, newest, _ := local.CachedAnswer(t.Context(), "s", "99")
	if oldest || !newest || len(local.answers) != 63 {
		t.Errorf("oldest kept: %t, newest kept: %t, %d in all", oldest, newest, len(local.answers))
	}
}
