package notifications_test

import (
	"errors"
	"net/http"
	"testing"

	"github.com/assay-engine/assay/admin/notifications"
	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/db"
	. "github.com/assay-engine/assay/test/servertest"
)

func TestANoticeArrivesWithItsChangeOrNotAtAll(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{NoWorkers: true})
	ana, rui := s.As("ana", auth.Author), s.As("rui", auth.Reviewer)
	for version, outcome := range []error{nil, errors.New("refused"), nil, nil} {
		err := s.Queue.DB.Change(t.Context(), "ana", func(tx *db.Tx) error {
			notice := notifications.Notice{Kind: notifications.ReviewRequested, Name: "size", Version: version + 1}
			Check(t, notifications.Notify(t.Context(), tx, notice, "rui", "ana", "rui"))
			return outcome
		})
		if !errors.Is(err, outcome) {
			t.Fatal(err)
		}
	}
	ana.WantInbox()
	first := Get[notifications.NotificationPage](rui, "/me/notifications?limit=2")
	if first.Unread != 3 || len(first.Items) != 2 || first.Items[0].Version != 4 || first.Items[1].Version != 3 {
		t.Fatalf("got %+v", first)
	}
	rui.Call("GET /me/notifications?cursor="+*first.Next, nil).
		Want(http.StatusOK, `"items":[{"id":1,"kind":"review_requested","actor":"ana"`, `"next":null`)
}
