package console_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/assay-engine/assay/internal/auth"
	. "github.com/assay-engine/assay/test/servertest"
)

func approvingFrom(least int) string {
	return fmt.Sprintf(`return { name = "default", decide = function(evaluation)
	  return evaluation.trust_score >= %d and "approve" or "review", "scored " .. evaluation.trust_score end }`, least)
}

func TestAnAdminBacktestsPublishesAndRollsBackAWholeChange(t *testing.T) {
	t.Parallel()
	server := Start(t, Options{})
	b := newBrowser(t, server.URL)
	addUser(server, "root", auth.Admin)
	server.Deploy(echo(5), Threshold("old", 1), approvingFrom(2))
	server.Score(marked(1, 3), marked(2, 7), marked(3, 12))
	server.Upload(echo(10))
	server.Upload(approvingFrom(1))

	b.signIn("root", "/console/releases")
	b.click(".heading a", "New release")
	b.see("#plan", "Choose the versions")
	b.choose("script.size", "2")
	b.see("#plan", "v1 → v2")
	b.choose("script.old", "0")
	b.see("#plan", "retired")
	b.choose("script.default", "2")
	b.see("#plan", "default")
	b.click("#run-backtest button", "Run backtest")
	b.see("#backtest", "1 approval becomes a review.")
	b.click("#backtest a", "Firm 2 "+markup)
	b.see(".box", "scored -1")
	b.see(".box", "only 7 employees "+markup)
	b.click(".crumbs a", "Backtest")
	b.see("h1", "Backtest")
	b.click(".crumbs a", "default v2, size v2, retiring old")
	b.click("#plan a", "Review")
	b.see("#backtest", "1 approval becomes a review.")
	b.click("summary", "Approve")
	b.click("#approve button", "Approve version 2")
	b.see("#discussion", "having seen 1 of 3 decisions change with default v2, size v2, retiring old")
	b.do(chromedp.Navigate(server.URL + "/console/releases/new?script.default=2&script.size=2&script.old=0"))
	b.see("#plan", "Approved by root")
	b.click("#publish button", "Make it live")
	b.see(".note", "Release 4 is live")
	if e := server.Score(marked(2, 7))[0]; e.Decision != "review" || e.PolicyVersion != 2 || len(e.Runs) != 1 {
		t.Errorf("got %+v", e)
	}

	b.click("#releases a", "4")
	b.see("#differences", "v1, retired")
	b.click("#differences a", "Roll back release 4")
	b.click("#publish button", "Make it live")
	b.see(".note", "Release 5 is live")
	server.Call("GET /admin/releases/diff?from=3", nil).Want(http.StatusOK, `"differences":[]`)
}

// choose picks an option of the select with this id.
func (b *browser) choose(id, value string) {
	b.t.Helper()
	b.do(chromedp.Evaluate[chromedp.Void](fmt.Sprintf(`{ const select = document.getElementById(%q); select.value = %q;
		select.dispatchEvent(new Event("change", { bubbles: true })) }`, id, value)))
}

func TestAPlanShowsWhatStandsInItsWay(t *testing.T) {
	t.Parallel()
	server := Start(t, Options{NoWorkers: true})
	addUser(server, "ana", auth.Author)
	addUser(server, "root", auth.Admin)
	server.Deploy(Threshold("size", 1), `return { name = "default", algorithms = { "size" }, decide = function() return "review" end }`)
	server.Upload(Threshold("size", 2))
	server.Call("PUT /admin/lists/watch", "name\nAlpha One\nBeta Two\n").Want(http.StatusCreated)
	server.Call("PUT /admin/lists/watch?draft=true", "name\nAlpha One\n").Want(http.StatusCreated)

	ana, root := signedIn(t, server, "ana"), signedIn(t, server, "root")
	for change, want := range map[string]string{
		"script.size=2": "needs the approval of a reviewer",
		"script.size=0": "names the algorithm size, which",
		"list.watch=2":  "It loses 1 of the 2 entries",
	} {
		page := ana.get("/console/releases/new?" + change)
		if page.want(http.StatusOK, want); strings.Contains(page.body, `id="publish"`) {
			t.Errorf("%s can be published", change)
		}
	}
	ana.post("/console/releases?script.size=2", "live", "3").want(http.StatusForbidden)
	root.post("/console/releases?list.watch=2", "live", "3").want(http.StatusConflict, "held back")
	root.get("/console/releases/new?list.watch=2&confirm=watch").want(http.StatusOK, "Make it live", "confirm=watch")
	root.post("/console/releases?list.watch=2&confirm=watch", "live", "2").want(http.StatusConflict, "you expected release 2")
	root.post("/console/releases?list.watch=2&confirm=watch", "live", "3").want(http.StatusSeeOther)
}
