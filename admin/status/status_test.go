package status_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/assay-engine/assay/admin/status"
	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/store"
	. "github.com/assay-engine/assay/test/servertest"
	"github.com/assay-engine/assay/test/testkit"
)

func TestStatisticsCountEachEvaluationOnceAcrossProcesses(t *testing.T) {
	t.Parallel()
	api := Start(t, Options{NoWorkers: true})
	api.Deploy(Threshold("size", 10))
	queued := api.Submit(Company(1, `"employees":50`), Company(2, `"employees":5`), Company(3, `"employees":"many"`))
	if status := Get[status.Status](api.Caller, "/admin/status"); status.Backlog != 3 || status.Totals.Finished != 0 {
		t.Errorf("got %+v", status)
	}

	worker := Start(t, Options{Redis: api.Redis})
	for _, evaluation := range queued {
		api.Await(evaluation.ID)
	}
	testkit.Eventually(t, "both processes are listed", func() bool {
		return len(Get[status.Status](api.Caller, "/admin/status").Processes) == 2
	})
	worker.Stop()

	status := Get[status.Status](api.Caller, "/admin/status")
	size := status.Algorithms[0]
	if status.Totals.Throughput != (store.Throughput{Finished: 3, RunsFailed: 1}) || len(status.Processes) != 1 || status.Backlog != 0 ||
		size.Positive != 1 || size.Negative != 1 || size.Failed != 1 || size.Latency.P99MS < size.Latency.P50MS || size.Latency.P50MS <= 0 {
		t.Errorf("got %+v", status)
	}
	var finished int64
	minutes := Get[db.Page[store.Minute]](api.Caller, "/admin/statistics?minutes=1440").Items
	for _, minute := range minutes {
		finished += minute.Finished
	}
	if len(minutes) != 1440 || finished != 3 {
		t.Errorf("%d minutes hold %d evaluations", len(minutes), finished)
	}
	api.Call("GET /admin/statistics?minutes=1441", nil).Want(http.StatusUnprocessableEntity, "minutes")
	api.Call("GET /admin/algorithms/size/statistics", nil).Want(http.StatusOK, `"algorithm_version":1,"positive":1`)
	api.Call("GET /admin/algorithms/other/statistics", nil).Want(http.StatusNotFound)

	api.As("prometheus", auth.Client).Call("GET /metrics", nil).Want(http.StatusOK,
		`assay_runs_total{algorithm="size",outcome="negative",version="1"} 1`,
		`assay_run_duration_seconds_count{algorithm="size",version="1"} 3`,
		`assay_evaluations_total{status="processed"} 3`,
		`assay_http_request_duration_seconds_count{method="POST",route="/score_evaluations",status="202"} 1`,
		`route="/score_evaluations/:id"`, "assay_backlog 0", "go_goroutines")
	Caller{T: t, URL: api.URL}.Call("GET /metrics", nil).Want(http.StatusUnauthorized)
}

func TestASaneRequestIDIsKept(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{NoWorkers: true})
	s.Call("GET /nowhere", nil, "X-Request-Id", "trace-1.a").Want(http.StatusNotFound, `"request_id":"trace-1.a"`)
	for _, given := range []string{"", "two words", `"quoted"`, strings.Repeat("a", 129)} {
		if got := s.Call("GET /healthz", nil, "X-Request-Id", given).Header.Get("X-Request-Id"); got == given || got == "" {
			t.Errorf("%q became %q", given, got)
		}
	}
	metrics := s.Call("GET /metrics", nil).Want(http.StatusOK, `route="none",status="404"`)
	if strings.Contains(string(metrics.Body), "nowhere") {
		t.Error("a path became a label")
	}
}
