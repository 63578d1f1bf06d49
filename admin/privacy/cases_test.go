package privacy_test

import (
	"net/http"
	"testing"

	"github.com/assay-engine/assay/admin/cases"
	. "github.com/assay-engine/assay/test/servertest"
)

func TestRetentionTakesWhatWasWrittenInAnOldCase(t *testing.T) {
	s := start(t)
	s.Deploy(`return { name = "default", decide = function() return "review" end }`)
	old := storeAged(t, s, 40, Company(1, ysolde))
	s.Call("POST /cases/1/comments", `{"body":"I rang Ms Prawnberg"}`).Want(http.StatusCreated)
	s.Call("POST /cases/1/resolve", cases.Resolution{Evaluation: old, Decision: "decline", Reason: "Prawnberg hung up"}).
		Want(http.StatusOK)
	storeAged(t, s, 35, Company(2))
	s.Call("GET /cases/2", nil).Want(http.StatusOK, "Company 2") // before the next can take its number
	s.Score(Company(1))

	s.Call("PUT /admin/retention", `{"days":30}`).Want(http.StatusOK)
	awaitRetention(s)
	wantNoTrace(t, s, "prawnberg", "company 2")
	s.Call("GET /cases/2", nil).Want(http.StatusOK, `"status":"erased"`)
	s.Call("GET /companies/GB:00000001", nil).Want(http.StatusOK, `"decision":"decline"`, `"decided_by":"admin"`)
}
