package cases_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/assay-engine/assay/admin/cases"
	"github.com/assay-engine/assay/admin/comments"
	"github.com/assay-engine/assay/admin/privacy"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/db"
	. "github.com/assay-engine/assay/test/servertest"
	"github.com/assay-engine/assay/test/testkit"
)

func (d *desk) erase(party string) {
	d.t.Helper()
	started := Decode[privacy.Erasure](d.Call("POST /admin/erasures", party).Want(http.StatusAccepted))
	testkit.Eventually(d.t, "the erasure ends", func() bool {
		return Get[privacy.Erasure](d.Caller, "/admin/erasures/"+started.ID).Status == score.Processed
	})
}

func (d *desk) wantRows(want int, from string) {
	d.t.Helper()
	if got, err := db.One[int](d.t.Context(), d.DB, "SELECT count(*) FROM "+from); err != nil || got != want {
		d.t.Errorf("%s has %d rows (%v), want %d", from, got, err, want)
	}
}

func TestErasingAMemberTakesWhatWasWrittenWhileTheyWereInTheCase(t *testing.T) {
	d := newDesk(t, Options{})
	d.decide(firm(1, 9), score.Review)
	d.max.Call("POST /cases/1/comments", comments.NewComment{Body: "I rang Petrov"}).Want(http.StatusCreated)
	d.clear()
	d.decide(clean(1, 9), score.Approve)
	d.max.Call("POST /cases/1/reopen", cases.Justification{Reason: "The owner has left"}).Want(http.StatusOK)
	d.max.Call("POST /cases/1/comments", comments.NewComment{Body: "Who owns it now?"}).Want(http.StatusCreated)

	d.erase(`{"document":"P1"}`)
	for path, kept := range map[string]string{
		"/cases/1": "The owner has left", "/cases/1/comments": "Who owns it now?", companyPath(1) + "/clearings": `"items":[]`,
	} {
		if reply := d.Call("GET "+path, nil).Want(http.StatusOK, kept); strings.Contains(string(reply.Body), "Petrov") {
			t.Errorf("%s names the member: %s", path, reply.Body)
		}
	}
	resolve(d.lia, d.open(), "approve").Want(http.StatusOK)
}

func TestErasingACompanyLeavesOnlyWhoDecidedWhat(t *testing.T) {
	d := newDesk(t, Options{})
	d.decide(firm(1, 9), score.Review)
	d.clear()
	d.decide(firm(1, 1), score.Decline)
	open := d.open()
	d.max.Call("POST /cases/2/comments", comments.NewComment{Body: "Company 1 has shrunk"}).Want(http.StatusCreated)

	d.erase(`{"country":"GB","national_id":"00000001"}`)
	d.wantOpen(0)
	d.Call("GET /cases/1", nil).Want(http.StatusOK, `"resolved_by":"lia"`)
	for _, path := range []string{"/cases", "/cases/1", "/cases/2", "/cases/2/comments", "/decisions"} {
		body := string(d.Call("GET "+path, nil).Want(http.StatusOK).Body)
		if strings.Contains(body, "Petrov") || strings.Contains(body, "Company 1") || strings.Contains(body, ":00000001") {
			t.Errorf("%s still has %s", path, body)
		}
	}
	for _, from := range []string{"clearings", "standing_decisions", "cases WHERE company IS NOT NULL"} {
		d.wantRows(0, from)
	}
	resolve(d.lia, open, "approve").Want(http.StatusGone)
	d.max.Call("POST /cases/2/comments", comments.NewComment{Body: "Gone?"}).Want(http.StatusGone)
	d.max.Call("PATCH /admin/comments/1", `{"body":"Company 1 has gone"}`).Want(http.StatusGone)
	d.decide(firm(1, 9), score.Review) // it is a stranger again
	d.wantOpen(1)
}

func TestALegalHoldKeepsACase(t *testing.T) {
	d := newDesk(t, Options{})
	d.decide(firm(1, 9), score.Review)
	d.clear()
	d.Call("POST /admin/holds", `{"country":"GB","national_id":"00000001","reason":"A dispute"}`).Want(http.StatusCreated)
	d.erase(`{"document":"P1"}`)
	d.Call("GET /cases/1", nil).Want(http.StatusOK, "Ivan Petrov was born in 1985")
	d.wantRows(1, "clearings")
}

// withPaula is the first firm with another member.
var withPaula = strings.Replace(firm(1, 9), `"members":[`, `"members":[{"name":"Paula Stone","document":"90511827364"},`, 1)

func TestAReasonGivenOnATombstoneGoesWithTheCompany(t *testing.T) {
	d := newDesk(t, Options{})
	d.decide(firm(1, 9), score.Review)
	d.decide(withPaula, score.Review)
	d.wantOpen(1)
	d.erase(`{"document":"90511827364"}`)
	resolve(d.lia, d.open(), "approve").Want(http.StatusOK)
	d.wantRows(1, "case_events WHERE reason <> ''")

	d.erase(`{"country":"GB","national_id":"00000001"}`)
	d.wantRows(0, "case_events WHERE reason <> ''")
}

func TestAWithdrawalTakesUpADecisionWhoseAnswersAreErased(t *testing.T) {
	d := newDesk(t, Options{})
	d.Deploy(policy("lending", ""))
	d.decide(firm(1, 9), score.Review)
	match := d.clear().Matches[0].ID
	d.scoreUnder("lending", withPaula)
	d.erase(`{"document":"90511827364"}`)
	d.wantOpen(0)

	d.max.Call("POST /clearings/"+match+"/withdraw", cases.Justification{Reason: "It is him"}).Want(http.StatusOK)
	d.wantOpen(2)
}
