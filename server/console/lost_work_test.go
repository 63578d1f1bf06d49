package console_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/assay-engine/assay/admin/access"
	"github.com/assay-engine/assay/admin/comments"
	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/catalog"
	"github.com/assay-engine/assay/internal/db"
	. "github.com/assay-engine/assay/test/servertest"
	"github.com/assay-engine/assay/test/testkit"
)

const firstVersion = "/algorithms/size/versions/1"

func (b *browser) run(script string) {
	b.t.Helper()
	_, err := chromedp.Run(b.ctx, chromedp.Evaluate[bool](script+"; true"))
	Check(b.t, err)
}

func (b *browser) until(condition string) {
	b.t.Helper()
	testkit.Eventually(b.t, condition, func() bool {
		holds, _ := chromedp.Run(b.ctx, chromedp.Evaluate[bool](`document.readyState === "complete" && `+condition))
		return holds
	})
}

// leave does something that loads a page, and waits for that page.
func (b *browser) leave(script string) {
	b.t.Helper()
	b.run("window.left = true; addEventListener('pageshow', () => delete window.left); setTimeout(() => " + script + ")")
	b.until("!window.left")
}

func (b *browser) reload() { b.t.Helper(); b.leave("location.reload()") }

func (b *browser) holds(selector, value string) {
	b.t.Helper()
	b.until("document.querySelector('" + selector + "')?.value === '" + value + "'")
}

// signInElsewhere does what signing in on another tab does: it gives this one a new cookie.
func (b *browser) signInElsewhere(name string) {
	b.t.Helper()
	b.run(`window.again = false; fetch("/console/sign-in", { method: "POST", headers: { "Assay-Script": "1" },
		body: new URLSearchParams({ name: "` + name + `", password: "` + password + `" }) }).then(() => (again = true))`)
	b.until("again")
}

func endSessions(server *Server, name string) {
	server.Call("PATCH /admin/users/"+name, access.UserChange{Password: password}).Want(http.StatusOK)
}

// lossyProxy passes every request on. While lose is set, it answers the next form with 502 once the server has done it.
func lossyProxy(t *testing.T, server *Server) (address string, lose *atomic.Bool) {
	target, err := url.Parse(server.URL)
	Check(t, err)
	proxy, lose := httputil.NewSingleHostReverseProxy(target), new(atomic.Bool)
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost && lose.Swap(false) {
			proxy.ServeHTTP(httptest.NewRecorder(), r)
			w.WriteHeader(http.StatusBadGateway)
			return
		}
		proxy.ServeHTTP(w, r)
	}))
	t.Cleanup(front.Close)
	return front.URL, lose
}

func commentsOn(server *Server) []comments.Thread {
	return Get[db.Page[comments.Thread]](server.Caller, "/admin"+firstVersion+"/comments").Items
}

func TestAScriptOutlastsAReloadAndItsSession(t *testing.T) {
	t.Parallel()
	server := Start(t, Options{})
	b := newBrowser(t, server.URL)
	addUser(server, "ana", auth.Author)
	addUser(server, "ben", auth.Author)
	server.Deploy(echo(5))

	b.signIn("ana", "/console/editor?name=size")
	b.fill(scriptEditor, echo(77))
	server.Upload(echo(6))
	b.reload()
	b.see(".cm-content", ">= 77")
	b.see("#draft .note", "not been sent")
	b.click("button", "Save version")
	b.see("#draft .note", "based on version 1") // though the page is now that of version 2

	endSessions(server, "ana")
	b.click("button", "Save version")
	b.see("#draft .note", "Sign in on a new tab")
	b.reload()
	b.fill("[name=name]", "ana")
	b.fill("[name=password]", password)
	b.click("button", "Sign in")
	b.see(".cm-content", ">= 77")

	b.signInElsewhere("ben")
	b.click("button", "Save version")
	b.see("#draft .note", "signed in as ben")
	b.signInElsewhere("ana")
	b.click("button", "Save version")
	b.click("button", "Save my text after version 2")
	b.see(".note", "Saved version 3")
	saved := Get[catalog.Version](server.Caller, "/admin/algorithms/size/versions/3")
	if saved.Source != echo(77) || saved.CreatedBy != "ana" {
		t.Errorf("the version is %+v", saved)
	}
	b.until("sessionStorage.length === 0")
}

func TestUnsentCommentsOutlastAVoteABacktestAndBack(t *testing.T) {
	t.Parallel()
	server := Start(t, Options{})
	b := newBrowser(t, server.URL)
	addUser(server, "rui", auth.Reviewer)
	server.Upload(echo(5))
	server.Call("POST /admin"+firstVersion+"/comments", comments.NewComment{Body: "Why?", Line: 3}).Want(http.StatusCreated)

	b.signIn("rui", "/console"+firstVersion)
	b.fill("#new-comment", "on the whole")
	b.fill("#reply-1", "a reply")
	b.run(`document.querySelector(".add-comment[data-line='3']").click()`)
	b.write("on a line")
	allAreThere := func() {
		t.Helper()
		b.holds("#new-comment", "on the whole")
		b.holds("#reply-1", "a reply")
		b.holds("#comment-on-3 textarea", "on a line")
	}
	b.click("#up-1", "")
	b.see("#up-1[aria-pressed=true]", "1")
	allAreThere()
	b.click("#run-backtest button", "Run backtest")
	b.see("#run-backtest button", "Run again")
	allAreThere()
	b.leave(`location.assign("/console/algorithms")`)
	b.back()
	allAreThere()

	b.click("#comment-on-3 button", "Comment")
	b.see(".comment", "on a line")
	b.reload()
	b.click("#notes-0 .discard", "Discard")
	b.holds("#new-comment", "")
	b.holds("#reply-1", "a reply")
	b.until(`!document.querySelector("#comment-on-3")`)
	b.click("summary[aria-label='Your account']", "")
	b.click("button", "Sign out")
	b.see("h1", "Sign in")
	b.until("sessionStorage.length === 0")
}

func TestARetryAfterALostReplyPostsOnce(t *testing.T) {
	t.Parallel()
	server := Start(t, Options{})
	address, lose := lossyProxy(t, server)
	b := newBrowser(t, address)
	addUser(server, "rui", auth.Reviewer)
	server.Upload(echo(5))

	b.signIn("rui", "/console"+firstVersion)
	for i, between := range []func(){func() {}, b.reload} {
		b.fill("#new-comment", "Agreed")
		lose.Store(true)
		b.click("#notes-0 > form button", "Comment")
		b.see("#notes-0 .note", "did not answer")
		between()
		b.click("#notes-0 > form button", "Comment")
		b.see(fmt.Sprint("#comment-", i+1), "Agreed")
		if posted := commentsOn(server); len(posted) != i+1 {
			t.Fatalf("%d comments are stored after %d were written", len(posted), i+1)
		}
	}
}

func TestAnyFormThatIsSentAgainCountsOnce(t *testing.T) {
	t.Parallel()
	server := Start(t, Options{NoWorkers: true})
	addUser(server, "root", auth.Admin)
	server.Upload(echo(5))
	root := signedIn(t, server, "root")

	var sending sync.WaitGroup
	for range 8 {
		sending.Go(func() { root.post("/console"+firstVersion+"/comments", "once", "a", "body", "first") })
	}
	sending.Wait()
	root.post("/console"+firstVersion+"/comments", "once", "a", "body", "edited").want(http.StatusSeeOther)
	if posted := commentsOn(server); len(posted) != 2 {
		t.Errorf("the comments are %+v", posted)
	}

	// A refusal leaves nothing behind, and a repeat is not refused for what the first has done.
	root.post("/console/leaderboards/top/delete", "once", "b").want(http.StatusNotFound)
	for range 2 {
		root.post("/console/leaderboards", "once", "c", "name", "top", "size", "5").want(http.StatusSeeOther)
	}
	for range 2 {
		root.post("/console/leaderboards/top/delete", "once", "b").want(http.StatusSeeOther)
	}
	root.post("/console/keys", "once", "d", "name", "app", "role", "client").want(http.StatusOK, "Copy the key")
	root.post("/console/keys", "once", "d", "name", "app", "role", "client").want(http.StatusConflict, "done already")
	if made := strings.Count(root.get("/console/audit").body, "<code>leaderboard.create"); made != 1 {
		t.Errorf("the board was made %d times", made)
	}
}
