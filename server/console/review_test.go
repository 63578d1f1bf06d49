package console_test

import (
	"html"
	"net/http"
	"strings"
	"testing"

	"github.com/assay-engine/assay/admin/backtests"
	"github.com/assay-engine/assay/cli"
	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/catalog"
	. "github.com/assay-engine/assay/test/servertest"
	"github.com/assay-engine/assay/test/testkit"
)

func TestTheEditorRefusesToDropAnotherAuthorsChangeAndKeepsTheText(t *testing.T) {
	t.Parallel()
	server := Start(t, Options{})
	b := newBrowser(t, server.URL)
	addUser(server, "ana", auth.Author)
	server.Deploy(echo(5))

	b.signIn("ana", "/console/editor?name=size")
	b.fill("[name=source] + .cm-editor .cm-content", echo(77))
	server.As("ben", auth.Author).Upload(echo(6))
	b.click("button", "Save version")
	b.see("#draft .note", "ben has saved version 2 since")
	b.see(".cm-content", ">= 77")
	server.Upload(echo(7))
	b.click("button", "Save my text after version 2")
	b.click("button", "Save my text after version 3")
	b.see(".note", "Saved version 4")
	if saved := Get[catalog.Version](server.Caller, "/admin/algorithms/size/versions/4"); saved.Source != echo(77) {
		t.Errorf("the version is %+v", saved)
	}
}

func TestARefusedSaveKeepsTheTextWithoutScript(t *testing.T) {
	t.Parallel()
	server := Start(t, Options{NoWorkers: true})
	addUser(server, "ana", auth.Author)
	server.Deploy(echo(5), echo(6), Threshold("other", 1))
	ana := signedIn(t, server, "ana")
	ana.post("/console/editor", "base_name", "size", "base", "1", "source", echo(77), "tests", "# mine", "message", "why").
		want(http.StatusConflict, "Not saved", "&gt;= 77", "# mine", `value="why"`, `name="base" value="1"`)
	ana.post("/console/editor", "base", "0", "source", echo(77)).want(http.StatusConflict, "size exists already")
	ana.post("/console/editor", "base_name", "size", "base", "1", "source", Threshold("other", 2)).
		want(http.StatusConflict, "other exists already")
	ana.post("/console/editor", "base_name", "size", "base", "1", "source", Threshold("fresh", 2)).
		want(http.StatusSeeOther)
}

func TestAPartialBacktestNeverPassesForTheFullOne(t *testing.T) {
	t.Parallel()
	const version, page = "/admin/algorithms/size/versions/2", "/console/algorithms/size/versions/2"
	server := Start(t, Options{})
	addUser(server, "rui", auth.Reviewer)
	server.Deploy(Threshold("size", 5))
	server.Score(Company(1, `"employees":7`), Company(2, `"employees":12`))
	server.Upload(Threshold("size", 10))
	start := func(c Caller, scope any) string {
		return Decode[backtests.Backtest](c.Call("POST "+version+"/backtests", scope).Want(http.StatusAccepted)).ID
	}
	run := func(scope any) string {
		id := start(server.Caller, scope)
		testkit.Eventually(t, "the backtest ends", func() bool {
			return Get[backtests.Backtest](server.Caller, "/admin/backtests/"+id).Status.Finished()
		})
		return id
	}
	rui := signedIn(t, server, "rui")
	wantPage := func(texts ...string) {
		t.Helper()
		body := rui.get(page).want(http.StatusOK, texts...).body
		if strings.Contains(body, "No past decision changes") {
			t.Errorf("the page says that nothing changes")
		}
	}

	const filter = "company.employees > 10"
	partial := run(`{"where":"` + filter + `"}`)
	wantPage("Only some decisions were tried")
	rui.post(page+"/approve", "live", "1", "backtest", partial).want(http.StatusSeeOther)
	wantPage("which is partial: it took only what its filter matches (<code>" + html.EscapeString(filter))

	full := `name="backtest" value="` + run(nil) + `"`
	for _, scope := range []string{`{"where":"` + filter + `"}`, `{"to":"2020-01-01"}`} {
		run(scope)
		wantPage("1 past decision would flip", "A later, partial backtest", full)
	}

	idle := Start(t, Options{Redis: server.Redis, NoWorkers: true})
	server.Stop()
	rui = signedIn(t, idle, "rui")
	waiting := start(idle.Caller, nil)
	wantPage("1 past decision would flip", "A newer backtest", full)
	rui.post("/console/backtests/" + waiting + "/cancel").want(http.StatusSeeOther)
	wantPage("1 past decision would flip", "A later, partial backtest", full)
}

func TestTwoPeopleRetireAnAlgorithm(t *testing.T) {
	t.Parallel()
	server := Start(t, Options{Settings: cli.Settings{RequireReview: true}})
	addUser(server, "eva", auth.Admin)
	reviewer := addUser(server, "rui", auth.Reviewer)
	server.Upload(echo(5))
	reviewer.Call("POST /admin/algorithms/size/versions/1/approve", nil).Want(http.StatusOK)
	server.Activate("size", 1)

	eva := newBrowser(t, server.URL)
	eva.signIn("eva", "/console/algorithms/size")
	eva.click("summary", "Retire")
	eva.fill("#retire [name=note]", markup)
	eva.click("#retire button", "Request retirement")
	eva.see("#retirement button", "Withdraw request")
	server.Call("GET /admin/algorithms/size", nil).Want(http.StatusOK, `"live_version":1`)

	rui := newBrowser(t, server.URL)
	rui.signIn("rui", "/console/notifications")
	rui.see("form.line", "asked you to approve retiring")
	rui.click(".top a", "Overview")
	rui.click("aside a", "Retire size")
	rui.see("#retirement", markup)
	rui.click("#retirement button", "Approve and retire")
	rui.see("h2", "Retired")
	rui.click("th a", "v1")
	rui.see("#refusal", "only an admin")
	rui.see("#checks", "Its approval has lapsed")
}
