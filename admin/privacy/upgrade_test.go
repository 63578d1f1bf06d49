package privacy_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/assay-engine/assay/admin/privacy"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/record"
	. "github.com/assay-engine/assay/test/servertest"
)

func TestNoHoldOfFormat1StopsMatching(t *testing.T) {
	s := start(t)
	company := func(n int, country string) string {
		return fmt.Sprintf(`{"name":"A","national_id":"%d","country":%q}`, n, country)
	}
	for _, snapshot := range []string{company(1, "GB"), company(2, "the U.K."), company(3, "Austria"), Company(4,
		ysolde)} {
		storeAged(t, s, 9, snapshot)
	}
	Check(t, s.Queue.History.CatchUp(t.Context()))
	Check(t, s.Queue.DB.Change(t.Context(), "test", func(tx *db.Tx) error {
		for _, subject := range []string{
			"company:UK:1", "company:THEUK:2", "company:ÖSTERREICH:3", "person::90511827364", "company:GBR:5", "company:THEUK:6",
		} {
			hold := privacy.Hold{ID: record.NewID(0).String(), Reason: subject, CreatedAt: tx.Now}
			Check(t, privacy.ImportHold(tx, hold, auth.Digest([]byte(subject))))
		}
		return nil
	}))
	for range 2 {
		unmatched, err := privacy.RekeyHolds(t.Context(), s.Queue.DB, s.Queue.History)
		if Check(t, err); len(unmatched) != 2 || unmatched[0].Reason != "company:GBR:5" {
			t.Errorf("unmatched: %+v", unmatched)
		}
	}
	for i, hold := range Get[db.Page[privacy.Hold]](s.Caller, "/admin/holds").Items {
		if rekeyed := i >= 2; rekeyed != (hold.Warning == "") || rekeyed && *hold.Covers != 1 {
			t.Errorf("got %+v", hold)
		}
	}
	for _, snapshot := range []string{company(2, "GB"), company(5, "Scotland"), company(7, "GB"),
		`{"name":"A","national_id":"6","country":"GB","original_country":"the UK"}`} {
		storeAged(t, s, 9, snapshot)
	}
	s.Call("PUT /admin/retention", `{"days":1}`).Want(http.StatusOK)
	if got := awaitRetention(s); got.Erased != 1 || got.Held != 7 {
		t.Errorf("got %+v", got)
	}
}

func TestAnErasureOfFormat1Resumes(t *testing.T) {
	s := startWithPress(t, func() {})
	s.Score(quillon, Company(2, `"news":true`))
	var work privacy.ErasureWork
	Check(t, json.Unmarshal([]byte(`{"subject":{"person":false,"country":"UK","identifier":"77441902",
		"names":["prawnberg ysolde"],"namesake":false},"confirmed":[],"walk":{"shard":3},"saves":4}`), &work))
	searching := privacy.Erasure{ID: record.NewID(0).String(), Status: score.Processing, Step: "finding_namesakes",
		Erased: 5}
	rewriting := privacy.Erasure{ID: record.NewID(0).String(), Status: score.Processing, Step: privacy.RewritingFiles}
	Check(t, s.Queue.DB.Change(t.Context(), "test", func(tx *db.Tx) error {
		searching.CreatedAt, rewriting.CreatedAt = tx.Now, tx.Now
		Check(t, privacy.ImportErasure(tx, rewriting, nil))
		return privacy.ImportErasure(tx, searching, &work)
	}))
	if got := awaitErasure(s, searching.ID, finished); got.Erased != 6 || got.RunsErased != 1 {
		t.Errorf("got %+v", got)
	}
	if got := awaitErasure(s, rewriting.ID, finished); !got.FilesRewritten {
		t.Errorf("got %+v", got)
	}
	wantNoTrace(t, s, "vexmoor", "prawnberg")
}
