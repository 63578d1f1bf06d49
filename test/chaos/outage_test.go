//go:build linux

package chaos

import (
	"bytes"
	"fmt"
	"net/http"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/assay-engine/assay/admin/status"
	. "github.com/assay-engine/assay/test/servertest"
	"github.com/assay-engine/assay/test/testkit"
)

func awaitReadiness(api Caller, text string) {
	api.T.Helper()
	testkit.Eventually(api.T, "/readyz says "+text, func() bool {
		return bytes.Contains(api.Call("GET /readyz", nil).Body, []byte(text))
	})
}

func wantRefusal(api Caller, reason string, lines ...string) {
	api.T.Helper()
	var slowest time.Duration
	for _, line := range lines {
		began := time.Now()
		if api.Call(line, List(companyOf(1))).Want(http.StatusServiceUnavailable, reason).Header.Get("Retry-After") == "" {
			api.T.Errorf("%s: no Retry-After", line)
		}
		slowest = max(slowest, time.Since(began))
	}
	api.Call("GET /healthz", nil).Want(http.StatusOK)
	api.T.Logf("refusals for %q took at most %v", reason, slowest)
}

func TestAnOutageIsRefusedAndOutlived(t *testing.T) {
	t.Parallel()
	redis := startRedis(t)
	storage := storageOf(t, redis.url())
	server := startAPI(t, storage)
	startWorker(t, storage)
	api := server.caller()
	deploy(api, parity)
	load := startLoad(t, 200, server)
	routes := []string{"POST /score_evaluations", "POST /score_evaluations?wait=1m", "GET /score_evaluations", "GET /admin/status", "GET /leaderboards/all", "GET /metrics"}
	during := func(reason string) {
		awaitReadiness(api, reason)
		wantRefusal(api, "Redis", routes...)                       // a request may share a read that began before the reason was known
		api.Call("GET /admin/algorithms", nil).Want(http.StatusOK) // which needs only the database
	}

	load.awaitMore(200)
	redis.signal(syscall.SIGSTOP)
	wantRefusal(api, "Redis", "GET /score_evaluations") // before the process knows
	during("not answering")
	redis.signal(syscall.SIGCONT)

	load.awaitMore(200)
	redis.do("EVAL", `for _ = 1, 200000 do redis.call("INCR", "slow to load") end return 1`, 0)
	redis.kill()
	during("not answering")
	redis.command = append(redis.command, "--key-load-delay", "1")
	redis.launch()
	during("loading")
	redis.do("CONFIG", "SET", "key-load-delay", "0")

	load.awaitMore(200)
	load.verify(new(feed))
	if source := Get[status.Status](api, "/admin/status").Sources[0]; source.Failures > 0 {
		t.Errorf("the source was blamed: %+v", source)
	}
}

func TestWorkIsRefusedWhileWhatWasAcceptedStillFits(t *testing.T) {
	t.Parallel()
	redis := startRedis(t, "maxmemory 10mb")
	storage := storageOf(t, redis.url())
	api := startAPI(t, storage, farDeadline).caller()
	deploy(api, parity)
	batch := make([]string, 250)
	for i := range batch {
		batch[i] = companyOf(i)
	}
	var accepted int64
	for api.Call("POST /score_evaluations", List(batch...)).Status == http.StatusAccepted {
		accepted += int64(len(batch))
	}
	awaitReadiness(api, "nearly full")
	wantRefusal(api, "nearly full", "POST /score_evaluations")
	api.Call("GET /score_evaluations", nil).Want(http.StatusOK)
	report, healthy := doctor(storage)
	if healthy || !strings.Contains(report, "raise maxmemory") || !strings.Contains(report, "start assay worker") {
		t.Errorf("the doctor says:\n%s", report)
	}

	startWorker(t, storage)
	testkit.Eventually(t, fmt.Sprint(accepted, " accepted evaluations finish"), func() bool {
		return Get[status.Status](api, "/admin/status").Totals.Finished == accepted
	})
	if totals := Get[status.Status](api, "/admin/status").Totals; totals.RunsFailed+totals.TimedOut > 0 {
		t.Errorf("got %+v", totals)
	}
	redis.do("CONFIG", "SET", "maxmemory", "64mb")
	awaitReadiness(api, `"ok"`)
	api.Score(companyOf(1))
}

func TestTheDoctorNamesUnsafeSettings(t *testing.T) {
	t.Parallel()
	storage := storageOf(t, startRedis(t, "appendonly no", "maxmemory-policy allkeys-lru").url())
	report, healthy := doctor(storage)
	if healthy || !strings.Contains(report, "set appendonly to yes") || !strings.Contains(report, "set maxmemory-policy to noeviction") {
		t.Errorf("the doctor says:\n%s", report)
	}
	storage.Redis += "?aof=optional"
	if report, _ := doctor(storage); strings.Contains(report, "set appendonly") {
		t.Errorf("the doctor says:\n%s", report)
	}

	lax, hidden := startRedis(t, "appendfsync everysec"), startRedis(t, `rename-command CONFIG ""`)
	for redis, want := range map[*node]string{
		lax: "set appendfsync to always", hidden: "hides appendfsync",
		startRedis(t, "no-appendfsync-on-rewrite yes"): "set no-appendfsync-on-rewrite to no",
	} {
		storage = storageOf(t, redis.url())
		startWorker(t, storage)
		testkit.Eventually(t, "the doctor finds the worker", func() bool {
			report, healthy = doctor(storage)
			return healthy
		})
		if !strings.Contains(report, want) || strings.Contains(report, "every write is on disk") {
			t.Errorf("the doctor says:\n%s", report)
		}
	}
}
