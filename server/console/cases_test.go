package console_test

import (
	"fmt"
	"html"
	"net/http"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/assay-engine/assay/admin/cases"
	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/scripts"
	. "github.com/assay-engine/assay/test/servertest"
)

// openCases gives two companies a case each, with markup wherever a list's or a client's text goes.
func openCases(t *testing.T, server *Server, inPolicy string) {
	screen, err := scripts.Files.ReadFile("watch_list.lua")
	Check(t, err)
	server.Call("PUT /admin/lists/sanctions",
		fmt.Sprintf(`[{"id":"7","name":"Ivan Petrov","weak_aliases":[%q],"birth_dates":["1961"],"fields":{"note":%[1]q}}]`, markup)).
		Want(http.StatusCreated)
	server.Deploy(string(screen), `return { name = "default", `+inPolicy+` decide = function(evaluation)
  return evaluation.results.watch_list == "negative" and "review" or "approve", evaluation.runs.watch_list.reason
end }`)
	server.Score(withNamesake(1), withNamesake(2))
}

func withNamesake(number int) string {
	return fmt.Sprintf(`{"name":%q,"national_id":"%d","country":"GB","members":[{"name":"Ivan Petrov","document":%q}]}`,
		fmt.Sprint("Firm ", number, " ", markup), number, markup)
}

func TestAnAnalystWorksTheQueueInABrowser(t *testing.T) {
	t.Parallel()
	server := Start(t, Options{})
	openCases(t, server, "")
	addUser(server, "lia", auth.Analyst)
	b := newBrowser(t, server.URL)
	b.signIn("lia", "/console")
	b.see("h1", "2 open")
	b.do(chromedp.KeyEvent("n"))
	b.see(".match", "1961")
	b.fill("#new-comment", "Asked for a passport")
	b.click("button", "Comment")
	b.see(".thread", "Asked for a passport")
	b.click("label", "False match")
	b.fill("#reason", "Born in 1985")
	b.click("button", "Approve")
	b.see(".note", "Approve, by lia")
	b.see(".match", "Cleared")
	b.do(chromedp.KeyEvent("n"))
	b.see("h1", "Case 2")

	server.Score(withNamesake(1))
	b.fill("#reason", "It is him")
	server.Score(withNamesake(2))
	b.click("button", "Decline")
	b.see(".note", "read that one before you decide")
	server.Call("GET /companies/GB:1", nil).Want(http.StatusOK, `"policy_decision":"approve"`)
}

func TestTheFormsOfCases(t *testing.T) {
	t.Parallel()
	server := Start(t, Options{})
	openCases(t, server, "second_person = true,")
	addUser(server, "lia", auth.Analyst)
	addUser(server, "max", auth.Analyst)
	lia, max := signedIn(t, server, "lia"), signedIn(t, server, "max")
	first := Get[cases.Detail](server.Caller, "/cases/1")
	resolution := []string{"evaluation", first.Evaluation.String(), "decision", "approve", "reason", markup, "cleared", first.Matches[0].ID}

	if to := lia.post("/console/cases/next?order=-opened_at").Header.Get("Location"); to != "/console/cases/2?order=-opened_at" {
		t.Errorf("next leads to %s", to)
	}
	lia.get("/console/cases?show=mine").want(http.StatusOK, "Case 2", "with lia")
	lia.get("/console/cases/2").want(http.StatusOK, "Owners and links")
	lia.post("/console/cases/2/release").want(http.StatusSeeOther)
	lia.post("/console/cases/1/take").want(http.StatusSeeOther)
	lia.post("/console/cases/1/resolve", resolution...).want(http.StatusSeeOther)
	max.get("/console/cases?show=proposed").want(http.StatusOK, "Case 1", "Needs a second")
	max.get("/console/cases/1").want(http.StatusOK, "proposes", first.Matches[0].ID+`" checked`)
	max.post("/console/cases/1/resolve", resolution...).want(http.StatusSeeOther)
	max.get("/console/companies/GB:1").want(http.StatusOK, "by <b>max</b>", "Ivan Petrov is not the Ivan Petrov")
	max.post("/console/cases/1/comments", "body", markup).want(http.StatusSeeOther)

	later := server.Score(strings.Replace(withNamesake(1), `"country"`, `"employees":3,"country"`, 1))[0]
	lia.post("/console/companies/GB:1/override", "evaluation", later.ID, "decision", "decline", "reason", "Too small").
		want(http.StatusSeeOther)
	lia.get("/console/cases/3").want(http.StatusOK, "Since an analyst last decided", "employees", "Cleared before")
	lia.post("/console/cases/1/reopen", "reason", "Again").want(http.StatusConflict, "ase 3 is open")
	lia.post("/console/clearings/"+first.Matches[0].ID+"/withdraw", "reason", "It is him").want(http.StatusSeeOther)
	lia.get("/console/cases/3").want(http.StatusOK, "withdrew a clearing")

	for _, role := range auth.Roles {
		addUser(server, "a-"+string(role), role)
		person := signedIn(t, server, "a-"+string(role))
		for _, path := range []string{"/cases", "/cases?show=resolved", "/cases/1", "/cases/2", "/cases/3", "/companies/GB:1"} {
			page := person.get("/console"+path).want(http.StatusOK, html.EscapeString(markup)).body
			if strings.Contains(page, "<img src=x") || strings.Contains(page, "ZgotmplZ") {
				t.Errorf("%s holds markup of a user's, or a value that the template refused", path)
			}
			if role == auth.Client && strings.Contains(page, "Discussion") {
				t.Errorf("%s shows the discussion to a client", path)
			}
		}
	}
}
