package privacy_test

import (
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/assay-engine/assay/admin/privacy"
	"github.com/assay-engine/assay/internal/db"
	. "github.com/assay-engine/assay/test/servertest"
	"github.com/assay-engine/assay/test/testkit"
)

func TestAHoldOverridesErasureAndRetention(t *testing.T) {
	s := start(t)
	held, old, young := storeAged(t, s, 40, Company(1, ysolde)), storeAged(t, s, 31, Company(2)), storeAged(t, s, 29,
		Company(2))
	wantErased := func(want ...string) {
		t.Helper()
		got := slices.DeleteFunc([]string{held, old, young}, func(id string) bool { return !isErased(s, id) })
		if !slices.Equal(got, want) {
			t.Errorf("erased %v, want %v", got, want)
		}
	}
	s.Call("POST /admin/holds", `{"document":"90511827364","reason":"about 905.118.273-64"}`).
		Want(http.StatusUnprocessableEntity, "reason")
	hold := Decode[privacy.Hold](s.Call("POST /admin/holds", `{"document":"CPF 90511827364","reason":"case 12"}`).
		Want(http.StatusCreated))
	s.Call("GET /admin/holds", nil).Want(http.StatusOK, "case 12", `"covers":1}`)
	if got := erase(s, `{"country":"GB","national_id":"00000001"}`); got.Held.Count != 1 {
		t.Errorf("got %+v", got)
	}
	wantNoTrace(t, s, "90511827364")
	wantErased()

	s.Call("PUT /admin/retention", `{}`).Want(http.StatusUnprocessableEntity, "days")
	s.Call("PUT /admin/retention", `{"days":30}`).Want(http.StatusOK)
	if got := awaitRetention(s); got.Erased != 1 || got.Held != 1 {
		t.Errorf("got %+v", got)
	}
	wantErased(old)
	s.Call("GET /companies?name=company+2", nil).Want(http.StatusOK, young)

	s.Call("DELETE /admin/holds/"+hold.ID, nil).Want(http.StatusNoContent)
	s.Call("DELETE /admin/holds/"+hold.ID, nil).Want(http.StatusNotFound)
	awaitRetention(s)
	wantErased(held, old)
	wantNoTrace(t, s, "prawnberg", "company 1")
	s.Call("GET /admin/audit", nil).Want(http.StatusOK, "hold.place", "hold.release", "retention.set", "erasure.finish")
}

func TestAHoldSaysWhatItCovers(t *testing.T) {
	s := start(t)
	s.Call("POST /admin/holds", `{"country":"UK","national_id":"00000001","reason":"a"}`).
		Want(http.StatusCreated, `"covers":0`, "warning")
	s.Call("POST /admin/holds", `{"country":"U.Kay","national_id":"00000001","reason":"a"}`).
		Want(http.StatusUnprocessableEntity, "country")
	s.Score(Company(1), Company(1), `{"name":"A","national_id":"00000001","country":"FR"}`)
	s.Call("GET /admin/holds", nil).Want(http.StatusOK, `"covers":2}`)
	if got := erase(s, `{"country":"GBR","national_id":"00000001"}`); got.Held.Count != 2 || got.Erased > 0 {
		t.Errorf("got %+v", got)
	}
	if ids, err := privacy.HoldIDs(t.Context(), s.Queue.DB); err != nil || len(ids) != 1 {
		t.Errorf("got %v, %v", ids, err)
	}
}

func TestAHoldBindsAnErasureThatIsUnderWay(t *testing.T) {
	asked, answer := make(chan bool, 8), make(chan bool)
	s := startWithPress(t, func() { asked <- true; <-answer })
	s.Score(Company(1, ysolde))
	s.Submit(Company(2, `"news":true`))
	<-asked
	id := startErasure(s, herself)
	awaitErasure(s, id, func(erasure privacy.Erasure) bool { return erasure.IndexedAt != nil })
	s.Call("POST /admin/holds", `{"country":"GB","national_id":"00000002","reason":"case 13"}`).Want(http.StatusCreated)
	close(answer)
	if got := awaitErasure(s, id, finished); got.Erased != 1 || got.RunsErased != 0 || got.Held.Count != 1 {
		t.Errorf("got %+v", got)
	}
}

func TestRetentionTakesTheCompanyFromAMembersTombstone(t *testing.T) {
	s := start(t)
	storeAged(t, s, 40, Company(1, ysolde))
	erase(s, herself)
	s.Call("GET /companies/GB:00000001", nil).Want(http.StatusOK)
	s.Call("PUT /admin/retention", `{"days":30}`).Want(http.StatusOK)
	awaitRetention(s)
	s.Call("GET /companies/GB:00000001", nil).Want(http.StatusNotFound)
	wantNoTrace(t, s, "company 1")
}

func TestNothingIsErasedInsideTheMinimum(t *testing.T) {
	s := start(t)
	old, young := storeAged(t, s, 40, Company(1, ysolde)), storeAged(t, s, 10, Company(2, `"note":"see 905.118.273-64"`))
	s.Call("PUT /admin/retention", `{"minimum_days":30}`).Want(http.StatusOK, `"days":0,"minimum_days":30`)
	s.Call("PUT /admin/retention", `{"days":29}`).Want(http.StatusUnprocessableEntity, `"days"`, "minimum")
	s.Call("PUT /admin/retention", `{"days":50}`).Want(http.StatusOK, `"days":50,"minimum_days":30`)
	s.Call("PUT /admin/retention", `{"minimum_days":51}`).Want(http.StatusUnprocessableEntity, `"minimum_days"`)
	s.Call("GET /admin/audit", nil).Want(http.StatusOK, `"minimum_days":"30"`)

	free := time.Now().UTC().AddDate(0, 0, 20).Format(time.DateOnly)
	s.Call("POST /admin/erasures", `{"country":"GB","national_id":"00000002"}`).Want(http.StatusConflict, young, free)
	if got := erase(s, herself); got.Erased != 1 || got.Retained.Count != 1 || !isErased(s, old) || isErased(s, young) {
		t.Errorf("got %+v", got)
	}
	s.Call("PUT /admin/retention", `{"minimum_days":0}`).Want(http.StatusOK)
	if erase(s, herself); !isErased(s, young) {
		t.Error("the minimum outlived its setting")
	}
}

func TestRetentionTurnedOffMidwayStillOwesAPurge(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{Redis: testkit.Redis(t), NoWorkers: true})
	Check(t, s.Queue.Tasks.Set(t.Context(), "erased", "prawnberg", 0).Err())
	Check(t, s.Queue.Tasks.Del(t.Context(), "erased").Err())
	Check(t, s.Queue.DB.Change(t.Context(), "test", func(tx *db.Tx) error {
		return privacy.ImportRetention(tx, privacy.RetentionStatus{Days: 1}, true)
	}))
	s.Call("PUT /admin/retention", `{"days":0}`).Want(http.StatusOK)
	if len(traces(t, s, "prawnberg")) == 0 {
		t.Fatal("the append-only file should hold it still")
	}
	Start(t, Options{Redis: s.Redis})
	testkit.Eventually(t, "the job ends", func() bool {
		jobs, err := db.One[int](t.Context(), s.Queue.DB, "SELECT count(*) FROM jobs WHERE kind = 'retention'")
		return err == nil && jobs == 0
	})
	wantNoTrace(t, s, "prawnberg")
}

func TestRetentionTakesALabelWithItsEvaluation(t *testing.T) {
	s := start(t)
	storeAged(t, s, 40, Company(1))
	storeAged(t, s, 20, Company(2))
	s.Call("POST /labels", `[{"country":"GB","national_id":"00000001","label":"bad"},
		{"country":"GB","national_id":"00000002","label":"bad"}]`).Want(http.StatusOK, `"recorded":2`)
	s.Score(Company(1)) // which must not inherit the label

	s.Call("PUT /admin/retention", `{"days":30}`).Want(http.StatusOK)
	awaitRetention(s)
	s.Call("GET /labels/GB:00000001", nil).Want(http.StatusNotFound)
	s.Call("GET /labels/GB:00000002", nil).Want(http.StatusOK)
}

func TestAHoldCoversANestedMember(t *testing.T) {
	s := start(t)
	held := s.Score(Company(1, `"members":[{"name":"Osric Fennimore","document":"41877263095"},{"name":"Holding",`+ysolde+`}]`))[0]
	s.Call("POST /admin/holds", `{"document":"90511827364","reason":"case 12"}`).Want(http.StatusCreated, `"covers":1`)
	if got := erase(s, `{"document":"41877263095"}`); got.Held.Count != 1 || isErased(s, held.ID) {
		t.Errorf("got %+v", got)
	}
}
