package webhooks_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/go-json-experiment/json"
	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/assay-engine/assay/admin/webhooks"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/record"
	. "github.com/assay-engine/assay/test/servertest"
	"github.com/assay-engine/assay/test/testkit"
)

// inbox is a receiver that verifies every request as a client developer would.
type inbox struct {
	t        testing.TB
	url      string
	verifier atomic.Pointer[standardwebhooks.Webhook]
	answer   func(http.ResponseWriter, *http.Request, *score.Evaluation) (accepted bool)
	down     atomic.Bool
	dropped  atomic.Int64

	mu       sync.Mutex
	accepted map[string]int
}

func newInbox(s *Server, name, where string, answer func(http.ResponseWriter, *http.Request, *score.Evaluation) bool) *inbox {
	in := &inbox{t: s.T, answer: answer, accepted: map[string]int{}}
	service := httptest.NewServer(in)
	s.T.Cleanup(service.Close)
	in.url = service.URL
	created := s.Call("POST /admin/webhooks", webhooks.NewWebhook{Name: name, URL: in.url, Where: where}).Want(http.StatusCreated)
	verifier, err := standardwebhooks.NewWebhook(Decode[webhooks.IssuedWebhook](created).Secret)
	Check(s.T, err)
	in.verifier.Store(verifier)
	return in
}

func (in *inbox) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil || in.down.Load() {
		in.dropped.Add(1)
		panic(http.ErrAbortHandler)
	}
	var event struct {
		Type string           `json:"type"`
		Data score.Evaluation `json:"data"`
	}
	if err := in.verifier.Load().Verify(body, r.Header); err != nil {
		in.t.Errorf("a delivery does not verify: %v", err)
	}
	if err := json.Unmarshal(body, &event); err != nil || event.Type != "evaluation.finished" || r.Header.Get("webhook-id") != event.Data.ID {
		in.t.Errorf("the delivery %s is %s: %v", r.Header.Get("webhook-id"), body, err)
	}
	if in.answer == nil || in.answer(w, r, &event.Data) {
		in.mu.Lock()
		defer in.mu.Unlock()
		in.accepted[event.Data.ID]++
	}
}

func (in *inbox) times(evaluation score.Evaluation) int {
	in.mu.Lock()
	defer in.mu.Unlock()
	return in.accepted[evaluation.ID]
}

func (in *inbox) await(evaluations ...score.Evaluation) {
	in.t.Helper()
	for _, evaluation := range evaluations {
		testkit.Eventually(in.t, evaluation.ID+" is delivered", func() bool { return in.times(evaluation) > 0 })
	}
}

func staffed(company, employees int) string {
	return Company(company, fmt.Sprintf(`"employees":%d`, employees))
}

func crowd(count, employees int) (companies []string) {
	for i := range count {
		companies = append(companies, staffed(i, employees))
	}
	return companies
}

func awaitWebhook(s *Server, path, text string) {
	s.T.Helper()
	testkit.Eventually(s.T, path+" shows "+text, func() bool {
		return strings.Contains(string(s.Call("GET /admin/webhooks/"+path, nil).Body), text)
	})
}

func TestNoDeliveryIsMissingAfterTheReceiverAndTheWorkerHaveBeenDown(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{NoWorkers: true})
	s.Deploy(Threshold("size", 1))
	earlier := s.Score(staffed(1, 1))[0]
	in := newInbox(s, "crm", "", nil)
	worker := Start(t, Options{Redis: s.Redis})
	in.await(s.Score(crowd(20, 1)...)...)
	awaitWebhook(s, "crm", `"pending":0`)

	in.down.Store(true)
	missed := s.Submit(crowd(500, 1)...)
	awaitWebhook(s, "crm", `"pending":500`)
	testkit.Eventually(t, "several rounds have failed", func() bool { return in.dropped.Load() > 40 })
	worker.Stop()
	missed = append(missed, s.Score(crowd(20, 1)...)...)
	Start(t, Options{Redis: s.Redis})
	in.down.Store(false)

	in.await(missed...)
	awaitWebhook(s, "crm", `"pending":0,"abandoned":0`)
	if in.times(earlier) > 0 || in.dropped.Load() >= 500 {
		t.Errorf("an evaluation from before the webhook came %d times, and the outage cost %d requests", in.times(earlier), in.dropped.Load())
	}
	first := Get[db.Page[webhooks.Attempt]](s.Caller, "/admin/webhooks/crm/deliveries?limit=1")
	rest := Get[db.Page[webhooks.Attempt]](s.Caller, "/admin/webhooks/crm/deliveries?limit=1000&cursor="+*first.Next)
	if len(rest.Items) < 540 || rest.Items[0] == first.Items[0] || rest.Items[0].At.After(first.Items[0].At) {
		t.Errorf("after %+v the log has %d entries, from %+v", first.Items[0], len(rest.Items), rest.Items[0])
	}
}

func TestRejectedEventsAndAHangingReceiverHoldUpNothingElse(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{})
	s.Deploy(Threshold("size", 1))
	var hanging atomic.Int64
	newInbox(s, "hanging", "", func(http.ResponseWriter, *http.Request, *score.Evaluation) bool {
		hanging.Add(1)
		<-t.Context().Done()
		return false
	})
	picky := newInbox(s, "picky", "", func(w http.ResponseWriter, _ *http.Request, e *score.Evaluation) bool {
		if e.TrustScore < 0 {
			w.WriteHeader(http.StatusInternalServerError)
		}
		return e.TrustScore > 0
	})
	s.Score(crowd(2000, 0)...)
	picky.await(s.Score(crowd(30, 1)...)...)
	awaitWebhook(s, "picky", `"pending":2000`)
	awaitWebhook(s, "picky/deliveries", `"outcome":"retrying","status":500`)
	if hanging.Load() > 32 {
		t.Errorf("the hanging receiver has had %d requests", hanging.Load())
	}
}

func TestAWebhookFiltersAndRedelivers(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{})
	s.Deploy(Threshold("size", 1))
	in := newInbox(s, "risk", "trust_score < 0 && company.sales > 1", nil)
	all := s.Score(staffed(1, 1), staffed(2, 0), Company(3, `"employees":0`, `"sales":2`))
	trusted, faulty, risky := all[0], all[1], all[2]
	in.await(risky)
	awaitWebhook(s, "risk", `"pending":0,"abandoned":0,"errors":1,"last_error":{"evaluation_id":"`+faulty.ID)

	s.Call("POST /admin/webhooks/risk/redeliver?evaluation_id="+risky.ID, nil).Want(http.StatusAccepted, `"queued":1`)
	testkit.Eventually(t, "it is delivered again", func() bool { return in.times(risky) == 2 })
	if in.times(trusted)+in.times(faulty) > 0 {
		t.Error("an evaluation that does not match was delivered")
	}

	hook := Get[webhooks.Webhook](s.Caller, "/admin/webhooks/risk")
	awaitWebhook(s, "risk", `"pending":0`)
	attempts := make([]webhooks.Attempt, webhooks.AttemptsKept+5)
	for i := range attempts {
		attempts[i] = webhooks.Attempt{Evaluation: record.IDOf(&faulty), Number: i, At: score.Now(), Outcome: webhooks.Abandoned}
	}
	Check(t, s.Queue.DB.Write(t.Context(), func(tx *db.Tx) error { return webhooks.Abandon(t.Context(), tx, hook.ID, attempts) }))
	s.Call("GET /admin/webhooks/risk/deliveries?limit=1000", nil).Want(http.StatusOK, `"next":null`)
	s.Call("GET /admin/webhooks", nil).Want(http.StatusOK, `"abandoned":1`)
	s.Call("POST /admin/webhooks/risk/redeliver", nil).Want(http.StatusAccepted, `"queued":1`)
	in.await(faulty)

	s.Call("DELETE /admin/webhooks/risk", nil).Want(http.StatusNoContent)
	left, err := db.One[int](t.Context(), s.Queue.DB, `SELECT (SELECT count(*) FROM webhook_receivers) +
		(SELECT count(*) FROM webhook_deliveries) + (SELECT count(*) FROM webhook_attempts) +
		(SELECT count(*) FROM jobs WHERE kind = 'webhook')`)
	if err != nil || left > 0 {
		t.Errorf("%d rows are left: %v", left, err)
	}
	s.Call("GET /admin/audit", nil).Want(http.StatusOK, `"webhook.redeliver"`, `"evaluation":"abandoned"`, risky.ID)
}

func TestARedeliveryOutlivesTheAttemptThatWasUnderWay(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{})
	arrived, release := make(chan struct{}, 2), make(chan struct{})
	in := newInbox(s, "crm", "", func(http.ResponseWriter, *http.Request, *score.Evaluation) bool {
		arrived <- struct{}{}
		<-release
		return true
	})
	evaluation := s.Score(Company(1))[0]
	<-arrived
	s.Call("POST /admin/webhooks/crm/redeliver?evaluation_id="+evaluation.ID, nil).Want(http.StatusAccepted)
	close(release)
	awaitWebhook(s, "crm", `"pending":0`)
	if got := in.times(evaluation); got != 2 {
		t.Errorf("it came %d times", got)
	}
}

func TestAHealthyReceiverGetsABacklogOnceEach(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{})
	in := newInbox(s, "crm", "", nil)
	all := s.Score(crowd(1500, 1)...)
	in.await(all...)
	awaitWebhook(s, "crm", `"pending":0`)
	for _, evaluation := range all {
		if got := in.times(evaluation); got != 1 {
			t.Fatalf("%s came %d times", evaluation.ID, got)
		}
	}
}

func TestAWebhookFollowsNoRedirectAndShowsNoCredential(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{})
	in := newInbox(s, "crm", "", func(w http.ResponseWriter, r *http.Request, _ *score.Evaluation) bool {
		_, password, _ := r.BasicAuth()
		if r.URL.Path == "/" {
			http.Redirect(w, r, "/elsewhere", http.StatusTemporaryRedirect)
		}
		return password == "hunter2" && r.URL.Query().Get("token") == "hunter2"
	})
	evaluation := s.Score(Company(1))[0]
	awaitWebhook(s, "crm/deliveries", `"status":307`)

	in.down.Store(true)
	moved := strings.Replace(in.url, "//", "//me:hunter2@", 1) + "/in?token=hunter2"
	s.Call("PATCH /admin/webhooks/crm", webhooks.WebhookChange{URL: moved}).Want(http.StatusOK)
	awaitWebhook(s, "crm/deliveries", "closed the connection")
	in.down.Store(false)
	in.await(evaluation)

	refused := s.Call("POST /admin/webhooks", `{"name":"x","url":"http://me:hunter2@ bad"}`).Want(http.StatusUnprocessableEntity, `"field":"url"`)
	for _, reply := range []Reply{refused, s.Call("GET /admin/webhooks", nil), s.Call("GET /admin/webhooks/crm/deliveries", nil), s.Call("GET /admin/audit", nil)} {
		if text := string(reply.Body); strings.Contains(text, "hunter2") || strings.Contains(text, "whsec_") {
			t.Errorf("a credential is in %s", text)
		}
	}
	s.As("rui", "reviewer").Call("GET /admin/webhooks", nil).Want(http.StatusForbidden)
}
