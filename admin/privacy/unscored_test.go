package privacy_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/assay-engine/assay/admin/batches"
	. "github.com/assay-engine/assay/test/servertest"
	"github.com/assay-engine/assay/test/testkit"
)

func TestAWaitingRowIsErasedOrHeldAsItsEvaluationWouldBe(t *testing.T) {
	s := start(t)
	const soleTrader = `{"name":"Ysolde Prawnberg","national_id":"90511827364","country":"BR"}`
	s.Score(soleTrader, Company(1, ysolde))
	path := "/batches/" + Decode[batches.Batch](s.Call("POST /batches", batches.NewBatch{Name: "later.json"})).ID
	s.Call("POST "+path+"/rows", fmt.Sprintf(`{"first":0,"rows":[{"company":%s},{"company":%s}]}`,
		soleTrader, Company(2, ysolde))).Want(http.StatusOK)
	s.Call("POST /admin/holds", `{"country":"GB","national_id":"00000002","reason":"case 12"}`).Want(http.StatusCreated)

	erase(s, herself)
	s.Call("POST "+path+"/start", nil).Want(http.StatusAccepted)
	testkit.Eventually(t, "the batch ends", func() bool { return Get[batches.Batch](s.Caller, path).EndedAt != nil })
	s.Call("GET /companies/BR:90511827364", nil).Want(http.StatusNotFound)
	s.Call("GET /companies/GB:00000002", nil).Want(http.StatusOK)
}
