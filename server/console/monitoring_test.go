package console_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/assay-engine/assay/internal/auth"
	. "github.com/assay-engine/assay/test/servertest"
	"github.com/assay-engine/assay/test/testkit"
)

// enquiry asks a source that is not there about a listed company with over 50 employees.
const enquiry = `return { name = "enquiry", should_run_for = "true", lists = { "watch" }, sources = { "press" },
  generate_context = function(company, world)
    local listed = #world.lookup("watch", company.national_id) > 0
    return { listed = listed, news = listed and company.employees > 50 and world.get("press", "/") }
  end,
  evaluate_context = function(context) return context.listed and "negative" or "positive" end }`

func TestTheMonitoringPages(t *testing.T) {
	t.Parallel()
	server := Start(t, Options{})
	addUser(server, "root", auth.Admin)
	const other = `{"id":"0","name":"Other","identifiers":["0"]}`
	server.Call("PUT /admin/lists/watch", List(other)).Want(http.StatusCreated)
	server.Deploy(enquiry)
	server.Score(marked(1, 5), marked(2, 99), marked(3, 5))
	root := signedIn(t, server, "root")
	await := func(path, text string) {
		testkit.Eventually(t, path+" shows "+text, func() bool { return strings.Contains(root.get(path).body, text) })
	}

	root.post("/console/monitoring/take-out", "companies", "GB:9", "reason", "Left").
		want(http.StatusUnprocessableEntity, "GB:9")
	root.post("/console/monitoring/take-out", "companies", "GB:3\nGB:9", "reason", markup).want(http.StatusSeeOther)
	root.get("/console/monitoring/taken-out").want(http.StatusOK, "Took 1 company out", "such as GB:9", "Firm 3")
	root.get("/console/companies/GB:3").want(http.StatusOK, "Not monitored", "Put back")

	server.Call("PUT /admin/lists/watch", List(other, `{"id":"1","name":"Listed","identifiers":["1","2"]}`)).
		Want(http.StatusCreated)
	screening := root.get("/console/lists/watch/versions/2/screening").want(http.StatusSeeOther).Header.Get("Location")
	await(screening, "finished")
	root.get(screening).
		want(http.StatusOK, "Screening against watch v2", "Firm 1", "New evaluation", "taken out of the book")
	root.get(screening+"?outcome=recheck").want(http.StatusOK, "Firm 2")
	root.get("/console/monitoring").want(http.StatusOK, "Firm 1", "A list changed its answers", "incomplete")
	root.get("/console/companies/GB:2").want(http.StatusOK, "Set aside")
	for page, text := range map[string]string{"changes": "Firm 1", "overdue": "Firm 2", "passes": "watch v1"} {
		root.get("/console/monitoring/"+page).want(http.StatusOK, text)
	}

	server.Deploy(Threshold("size", 10))
	backtest := root.post("/console/monitoring/backtest").want(http.StatusSeeOther).Header.Get("Location")
	await(backtest, "Apply to the book")
	id := backtest[strings.LastIndex(backtest, "/")+1:]
	await(
		root.post("/console/monitoring/apply", "backtest", id).want(http.StatusSeeOther).Header.Get("Location"),
		"finished",
	)
	root.get("/console/monitoring/changes").want(http.StatusOK, "A release was applied")
	root.post("/console/monitoring/put-back", "companies", "GB:3", "reason", "Back", "from", "company").
		want(http.StatusSeeOther)
	root.get("/console/companies/GB:3").want(http.StatusOK, "put back by root")
}
