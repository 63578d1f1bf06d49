package console_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/assay-engine/assay/internal/auth"
	. "github.com/assay-engine/assay/test/servertest"
	"github.com/assay-engine/assay/test/testkit"
)

const scriptEditor = "[name=source] + .cm-editor .cm-content"

func (b *browser) evaluate(script string) string {
	b.t.Helper()
	text, err := chromedp.Run(b.ctx, chromedp.Evaluate[string](script))
	Check(b.t, err)
	return text
}

// back presses the browser's Back button.
func (b *browser) back() { b.leave("history.back()") }

func TestAfterBackTheEditorTriesAndSavesWhatItShows(t *testing.T) {
	t.Parallel()
	server := Start(t, Options{})
	b := newBrowser(t, server.URL)
	addUser(server, "ana", auth.Author)
	server.Deploy(echo(5))
	server.Score(marked(1, 7))

	b.signIn("ana", "/console/editor?name=size")
	b.fill(scriptEditor, echo(10))
	b.see("#draft-check", "Saving makes version 2")
	b.click(".crumbs a", "Algorithms")
	b.see("h1", "Algorithms")
	b.back()
	b.see("#draft-check", "It compiles")

	// A browser that kept the whole page shows the edit, and one that loads it again shows version 1.
	reason, saved := "large enough", "Nothing differs from version 1"
	if strings.Contains(b.evaluate(fmt.Sprintf("document.querySelector(%q).textContent", scriptEditor)), ">= 10") {
		reason, saved = "only 7 employees", "Saved version 2"
	}
	b.click("button", "Try")
	b.see("#trial", reason)
	b.click("button", "Save version")
	b.see(".note", saved)
}

func TestAfterBackComparedWithNamesWhatIsShown(t *testing.T) {
	t.Parallel()
	server := Start(t, Options{})
	b := newBrowser(t, server.URL)
	addUser(server, "ana", auth.Author)
	server.Deploy(echo(5))
	server.Upload(echo(10))

	b.signIn("ana", "/console/algorithms/size/versions/2")
	b.see(".c.added .changed", "10")
	b.do(chromedp.Focus(chromedp.CSS("[name=from]")), chromedp.KeyEvent("n"))
	b.see(".diff.single", "")
	b.back()
	b.see(".c.added .changed", "10")
	if from := b.evaluate(`document.querySelector("[name=from]").value`); from != "1" {
		t.Errorf("the diff is from version 1, and says that it is from %s", from)
	}
}

func TestTryUsesTheCompanyThatIsInView(t *testing.T) {
	t.Parallel()
	server := Start(t, Options{})
	b := newBrowser(t, server.URL)
	addUser(server, "ana", auth.Author)
	server.Deploy(echo(5))
	server.Score(marked(1, 3), marked(2, 4))

	b.signIn("ana", "/console/editor?name=size&company=firm+1")
	b.click("summary", "as JSON")
	b.fill("[name=company]", `{"name": "A", "national_id": "9", "employees": 2}`)
	b.click("button", "Try")
	b.see("#trial", "only 2 employees")

	b.click("summary", "as JSON")
	b.click("button", "Try")
	b.see("#trial", "only 3 employees")

	b.click("summary", "as JSON")
	b.fill("[name=search]", "firm 2")
	b.click("button", "Try")
	b.see("#trial", "only 4 employees")
}

func TestASourceIsShownAsItLastAnswered(t *testing.T) {
	t.Parallel()
	var down atomic.Bool
	registry := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if down.Load() {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	}))
	defer registry.Close()
	server := Start(t, Options{})
	addUser(server, "ada", auth.Admin)
	ada := signedIn(t, server, "ada")
	put := func(path string) {
		server.Call("PUT /admin/sources/registry", fmt.Sprintf(`{"kind": "http", "base_url": %q, "attempts": 1,
			"headers": {"X-Tenant": "Zq9"}, "cache_ttl": "0s", "breaker": {"failures": 1, "cooldown": "1ms"}}`,
			registry.URL+path)).Want(http.StatusOK)
	}
	shows := func(label string) (page string) {
		t.Helper()
		testkit.Eventually(t, "the source reads "+label, func() bool {
			page = ada.get("/console/sources/registry").body
			return strings.Contains(page, ">"+label+"<")
		})
		return page
	}
	put("/v1")
	server.Deploy(`return { name = "asks", should_run_for = "true", sources = { "registry" },
		generate_context = function(company, world) return world.get("registry", "/x") end,
		evaluate_context = function() return "positive" end }`)

	down.Store(true)
	server.Score(marked(1, 1))
	shows("Down")
	down.Store(false)
	server.Score(marked(1, 1))
	const oldError = "The last failure"
	if !strings.Contains(shows("Answering"), oldError) {
		t.Error("a source that has recovered does not show its last failure")
	}
	put("/v2")
	if strings.Contains(shows("Not asked yet"), oldError) {
		t.Error("the new source has the old one's error")
	}
	if audit := ada.get("/console/audit").want(http.StatusOK, "X-Tenant").body; strings.Contains(audit, "Zq9") {
		t.Error("the audit log has a header's value")
	}
}
