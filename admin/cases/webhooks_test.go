package cases_test

import (
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/assay-engine/assay/admin/webhooks"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/history"
	. "github.com/assay-engine/assay/test/servertest"
	"github.com/assay-engine/assay/test/testkit"
)

func TestOnlyWebhooksThatAskAreToldOfDecisions(t *testing.T) {
	d := newDesk(t, Options{})
	var mu sync.Mutex
	got := map[string][]string{}
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		var event struct {
			Type string `json:"type"`
			Data struct {
				ID       string `json:"id"`
				Decision string `json:"decision"`
			} `json:"data"`
		}
		if err := json.UnmarshalRead(r.Body, &event); err != nil || event.Data.ID != r.Header.Get("webhook-id") {
			t.Errorf("got %+v (%v)", event, err)
		}
		mu.Lock()
		defer mu.Unlock()
		got[r.URL.Path] = append(got[r.URL.Path], event.Type+" "+event.Data.Decision)
	}))
	t.Cleanup(receiver.Close)
	await := func(path string, want ...string) {
		t.Helper()
		testkit.Eventually(t, path+" has its events, and no other", func() bool {
			mu.Lock()
			defer mu.Unlock()
			return slices.Equal(slices.Sorted(slices.Values(got[path])), want)
		})
	}
	for _, hook := range []webhooks.NewWebhook{
		{Name: "usual"}, {Name: "both", Events: webhooks.EventTypes},
		{Name: "declines", Events: []webhooks.EventType{webhooks.DecisionChanged}, Where: `decision == "decline"`},
	} {
		hook.URL = receiver.URL + "/" + hook.Name
		d.Call("POST /admin/webhooks", hook).Want(http.StatusCreated)
	}
	d.Call("POST /admin/webhooks", `{"name":"a","url":"`+receiver.URL+`","events":["case"]}`).Want(http.StatusUnprocessableEntity, "events")

	d.decide(firm(1, 9), score.Review)
	resolve(d.lia, d.open(), "approve").Want(http.StatusOK)
	d.decide(firm(2, 9), score.Review)
	resolve(d.lia, d.open(), "decline").Want(http.StatusOK)
	d.decide(firm(1, 9), score.Review) // of which a client must learn that the approval stands

	const review, approved, declined = "evaluation.finished review", "decision.changed approve", "decision.changed decline"
	await("/both", approved, approved, declined, review, review, review)
	await("/usual", review, review, review)
	await("/declines", declined)
	first := Get[db.Page[history.DecisionEvent]](d.Caller, "/decisions").Items[0]
	d.Call("POST /admin/webhooks/declines/redeliver?evaluation_id="+first.ID.String(), nil).Want(http.StatusAccepted)
	await("/declines", approved, declined)
}
