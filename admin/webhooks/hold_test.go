package webhooks_test

import (
	"net/http"
	"sync/atomic"
	"testing"

	"github.com/assay-engine/assay/admin/webhooks"
	"github.com/assay-engine/assay/engine/score"
	. "github.com/assay-engine/assay/test/servertest"
)

func TestAReceiverThatAsksForNothingMoreGetsNothingAndLosesNothing(t *testing.T) {
	t.Parallel()
	for shown, refuse := range map[string]func(http.ResponseWriter){
		"disabled_at": func(w http.ResponseWriter) { w.WriteHeader(http.StatusGone) },
		"paused_until": func(w http.ResponseWriter) {
			w.Header().Set("Retry-After", "1800")
			w.WriteHeader(http.StatusTooManyRequests)
		},
	} {
		t.Run(shown, func(t *testing.T) {
			t.Parallel()
			s := Start(t, Options{NoWorkers: true})
			worker := Start(t, Options{Redis: s.Redis})
			s.Deploy(Threshold("size", 1))
			var requests atomic.Int64
			in := newInbox(s, "crm", "", func(w http.ResponseWriter, _ *http.Request, _ *score.Evaluation) bool {
				first := requests.Add(1) == 1
				if first {
					refuse(w)
				}
				return !first
			})
			other := newInbox(s, "other", "", nil)
			events := s.Score(staffed(1, 1))
			awaitWebhook(s, "crm", shown)

			worker.Stop()
			Start(t, Options{Redis: s.Redis})
			for _, pending := range []string{`"pending":21`, `"pending":41`} {
				events = append(events, s.Score(crowd(20, 1)...)...)
				other.await(events...)
				awaitWebhook(s, "crm", pending)
			}
			if requests.Load() != 1 {
				t.Fatalf("the receiver got %d requests", requests.Load())
			}

			if shown == "disabled_at" {
				s.Call("POST /admin/webhooks/crm/redeliver", nil).Want(http.StatusAccepted)
			} else {
				s.Call("PATCH /admin/webhooks/crm", webhooks.WebhookChange{URL: in.url}).Want(http.StatusOK)
			}
			in.await(events...)
			if hook := Get[webhooks.Webhook](s.Caller, "/admin/webhooks/crm"); hook.Hold != (webhooks.Hold{}) {
				t.Errorf("it is still held: %+v", hook)
			}
		})
	}
}
