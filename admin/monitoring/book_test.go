package monitoring_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/assay-engine/assay/admin/monitoring"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/files"
	. "github.com/assay-engine/assay/test/servertest"
)

func TestACompanyThatIsPutBackMakesUpForTheListsItMissed(t *testing.T) {
	s := start(t, Options{})
	s.Score(owned(1, ysolde), owned(2, barnaby))
	change := monitoring.BookChange{
		Companies: []string{key(1), "uk:0000-0001", key(2), key(9)},
		Reason:    "Closed their accounts",
	}
	s.As("rita", auth.Reviewer).Call("POST /admin/monitoring/take_out", change).Want(http.StatusForbidden)
	s.Call("POST /admin/monitoring/take_out", `{"companies":["GB:1"]}`).Want(http.StatusUnprocessableEntity, "reason")
	s.Call("POST /admin/monitoring/take_out", change).
		Want(http.StatusOK, `{"changed":2,"already":1,"unknown":["GB:00000009"]}`)
	s.Call("GET /admin/monitoring", nil).Want(http.StatusOK, `"companies":0,"taken_out":2`)
	s.Call("GET /admin/monitoring/taken_out", nil).Want(http.StatusOK, "Company 2", change.Reason)
	screening(s, putList(s, ysolde))
	screening(s, putList(s, ysolde, "Someone Else"))
	want(t, "the decision meanwhile", current(s, 1).Decision, score.Approve)

	change.Reason = "Came back"
	back := Decode[monitoring.BookChanged](s.Call("POST /admin/monitoring/put_back", change).Want(http.StatusOK))
	pass := awaitPass(s, passPath(back.Pass))
	want(t, "checked and affected", [2]int{pass.Companies, pass.Affected}, [2]int{2, 1})
	want(t, "the decision", current(s, 1).Decision, score.Review)
	s.Call("GET /companies/"+key(1)+"/monitoring", nil).
		Want(http.StatusOK, `"monitored":true`, "Closed their accounts", "Came back")

	erase(s, `{"country":"GB","national_id":"00000001"}`)
	rows, err := db.One[int](t.Context(), s.DB, "SELECT count(*) FROM absences")
	Check(t, err)
	want(t, "absences once one company is erased", rows, 1)
}

func TestAReleaseIsAppliedOnlyAfterItsBacktest(t *testing.T) {
	s := start(t, Options{})
	source := addRegistry(s)
	s.Deploy(Threshold("size", 5))
	s.Score(Company(1, `"employees":9`), Company(2, `"employees":90`), Company(3), Company(4, `"ask":true`))
	stale := runPass(s, "backtest", nil)
	want(t, "with the scripts that decided", stale.Affected+stale.Renewed, 0)
	s.Deploy(Threshold("size", 50), strings.Replace(asking("registry", "", "true"), `"true"`, `"company.ask != nil"`, 1))
	s.Call("POST /admin/monitoring/apply", monitoring.Application{}).Want(http.StatusUnprocessableEntity, "backtest")
	s.Call("POST /admin/monitoring/apply", monitoring.Application{Backtest: stale.ID}).Want(http.StatusConflict, "again")

	backtest := runPass(s, "backtest", nil)
	want(t, "the backtest", fmt.Sprint(backtest.PassReport), "{4 4 2 1 1 {0 0 0 0 0} [{approve decline 1}]}")
	want(t, "evaluations and calls", [2]int{len(evaluationsOf(s, 1)), int(source.calls.Load())}, [2]int{1, 0})

	applied := runPass(s, "apply", monitoring.Application{Backtest: backtest.ID})
	want(t, "the report", fmt.Sprint(applied.PassReport), fmt.Sprint(backtest.PassReport))
	for number, wanted := range map[int]string{1: "release decline", 2: "release approve", 3: "submission approve", 4: "recheck approve"} {
		got := current(s, number)
		want(t, key(number), string(got.Cause)+" "+string(got.Decision), wanted)
	}
	want(t, "who applied it", current(s, 1).SubmittedBy, applied.CreatedBy)
	wantAllToReplay(s)
}

func TestCompaniesInAFile(t *testing.T) {
	for text, wanted := range map[string]string{
		"country,national_id\nGB,00000001\nUnited Kingdom,00000002\n": "[GB:00000001 GB:00000002] <nil>",
		"Name;Country;National ID\r\nAcme;uk;00000001\r\n\r\n":        "[GB:00000001] <nil>",
		`{"national_id":"7"}`:                              "[:7] <nil>",
		"name,country,national_id\nAcme,GB,1\nOther,GB,\n": "[] line 3: national_id: is required, as text",
	} {
		want(t, text, fmt.Sprint(monitoring.CompaniesIn(strings.NewReader(text), files.Options{})), wanted)
	}
}
