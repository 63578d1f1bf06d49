package server_test

import (
	"net/http"
	"testing"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/record"
	. "github.com/assay-engine/assay/test/servertest"
)

func TestAReaderOfEventsMissesNoneAcrossShardsAndRestarts(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{})
	unread := map[string]bool{}
	submit := func() {
		for i := range 2 * record.Shards {
			for _, evaluation := range s.Submit(Company(i), Company(i)) {
				unread[evaluation.ID] = true
			}
		}
	}
	cursor := ""
	readDownTo := func(left int) {
		for len(unread) > left {
			page := Get[db.Page[score.Evaluation]](s.Caller, "/events?limit=7&wait=1m&cursor="+cursor)
			for _, evaluation := range page.Items {
				if !unread[evaluation.ID] || !evaluation.Status.Finished() {
					t.Fatalf("%s came twice, or is %s", evaluation.ID, evaluation.Status)
				}
				delete(unread, evaluation.ID)
			}
			if cursor = *page.Next; len(page.Items) == 0 {
				t.Fatalf("%d never came", len(unread))
			}
		}
	}
	submit()
	readDownTo(30)
	s.Stop()
	s = Start(t, Options{Redis: s.Redis})
	submit()
	readDownTo(0)

	s.Call("GET /events?cursor=now", nil).Want(http.StatusOK, `{"items":[],"next":"`+cursor+`"}`)
	s.Call("GET /events?cursor="+cursor+"AAAA", nil).Want(http.StatusUnprocessableEntity, `"field":"cursor"`)
}

func TestALongPollHearsOfAnotherProcess(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{NoWorkers: true})
	evaluation := s.Submit(Company(1))[0]
	polled := make(chan Reply)
	go func() {
		defer close(polled)
		polled <- s.Call("GET /events?wait=1m", nil)
	}()
	Start(t, Options{Redis: s.Redis})
	(<-polled).Want(http.StatusOK, evaluation.ID)
}
