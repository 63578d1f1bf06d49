package console_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/assay-engine/assay/admin/algorithms"
	"github.com/assay-engine/assay/admin/comments"
	"github.com/assay-engine/assay/internal/auth"
	. "github.com/assay-engine/assay/test/servertest"
)

const sizeV1 = "/algorithms/size/versions/1"

func TestANewScriptComesWithTestsAndControlEnterTriesIt(t *testing.T) {
	t.Parallel()
	server := Start(t, Options{})
	b := newBrowser(t, server.URL)
	addUser(server, "ana", auth.Author)
	server.Score(marked(1, 7))
	controlEnter := chromedp.KeyEvent(kb.Enter, chromedp.KeyModifiers(chromedp.ModifierCtrl))

	b.signIn("ana", "/console/algorithms")
	b.click("a", "New policy")
	b.see("#draft-check", "2 tests passed")
	b.click(".crumbs a", "Algorithms")
	b.click("a", "New algorithm")
	b.see("#draft-check", "2 tests passed")
	for least, want := range map[int]string{5: "large enough", 10: "only 7 employees"} {
		b.fill(scriptEditor, echo(least))
		b.do(controlEnter)
		b.see("#trial", want)
	}
	b.fill(scriptEditor, "return {{")
	b.do(controlEnter)
	b.see("#trial", "syntax error")
}

func TestAModuleIsWrittenUsedChangedAndReviewed(t *testing.T) {
	t.Parallel()
	server := Start(t, Options{})
	b := newBrowser(t, server.URL)
	addUser(server, "ana", auth.Author)
	bar := func(least int) string {
		return fmt.Sprintf("-- %s\n%sreturn { least = %d }\n", markup, strings.Repeat("-- More.\n", 9), least)
	}

	b.signIn("ana", "/console/algorithms")
	b.click("a", "Modules")
	b.click("a", "New module")
	b.fill("[name=name]", "bar")
	b.fill(scriptEditor, "return leest")
	b.click("button", "Save version")
	b.see("#module .note", "leest")
	b.fill(scriptEditor, bar(5))
	b.click("button", "Save version")
	b.see("#used-by", "No algorithm uses it")

	server.Deploy(strings.Replace(echo(5), ">= 5", `>= require("bar").least`, 1))
	scored := server.Score(marked(1, 7))[0]
	b.click("a", "Edit")
	b.fill(scriptEditor, bar(10))
	server.Call("PUT /admin/modules/bar", bar(6)).Want(http.StatusCreated)
	b.click("button", "Save version")
	b.click("button", "Save my text after version 2")
	b.see("#used-by", "Needs a new version")
	b.click(".fold button", "unchanged lines")
	b.see(".file-diff", markup)

	b.click("a", "Make one")
	b.see("#draft-check", "It takes up the newest lib/bar.lua")
	b.click("button", "Save version")
	b.see("#diff header", "Unchanged")
	b.see(".file-diff .c.added .changed", "10")
	b.see(".file-diff header", "version 3, by ana")

	b.do(chromedp.Navigate(server.URL + "/console/evaluations/" + scored.ID + "/replay"))
	b.see(".c.ran", "least = 5")
}

func TestALongThreadShowsANewReplyAndLosesNoneUnseen(t *testing.T) {
	t.Parallel()
	server := Start(t, Options{NoWorkers: true})
	b := newBrowser(t, server.URL)
	rui, ana := addUser(server, "rui", auth.Reviewer), server.As("ana", auth.Author)
	ana.Upload(echo(5))
	post := func(by Caller, parent, count int) {
		for range count {
			by.Call("POST /admin"+sizeV1+"/comments", comments.NewComment{Parent: parent, Body: "Well?"}).Want(http.StatusCreated)
		}
	}
	post(rui, 0, 2)
	post(ana, 1, 50)

	b.signIn("rui", "/console"+sizeV1)
	b.fill("#reply-1", "The 51st")
	b.click("#reply-1 + .row button", "Reply")
	b.see("#discussion .prose", "The 51st")

	post(ana, 2, 1)
	b.click("#comment-2 button", "Delete")
	b.see("#comment-2 .note", "replies that the page has not shown")
	b.do(chromedp.Reload())
	b.see("#comment-54", "Well?")
	b.click("#comment-2 button", "Delete")
	b.see("#notes-0:not(:has(#comment-2))", "The 51st")
	server.Call("GET /admin/comments/54", nil).Want(http.StatusNotFound)

	post(ana, 1, 450)
	b.fill("#reply-1", "Past what the page loads")
	b.click("#reply-1 + .row button", "Reply")
	b.see("#thread .prose", "Past what the page loads")
}

// leastContrast gives the lowest WCAG ratio between a changed word and the colours that are stacked behind it.
const leastContrast = `(() => {
	const pen = Object.assign(document.createElement("canvas"), { width: 1, height: 1 }).getContext("2d", { willReadFrequently: true });
	const luminance = (colours) => {
		for (pen.fillStyle of colours) pen.fillRect(0, 0, 1, 1);
		const [r, g, b] = [...pen.getImageData(0, 0, 1, 1).data].map((c) => (c /= 255) <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4);
		return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
	};
	const behind = (element) => element ? [...behind(element.parentElement), getComputedStyle(element).backgroundColor] : [];
	return Math.min(...["light", "dark"].flatMap((theme) => {
		document.documentElement.dataset.theme = theme;
		return [...document.querySelectorAll(".changed")].map((word) => {
			const pair = [luminance(behind(word)), luminance([getComputedStyle(word).color])];
			return Math.max(...pair) / Math.min(...pair);
		});
	}));
})()`

func TestADiffShowsChangedTestsAndItsChangedWordsCanBeRead(t *testing.T) {
	t.Parallel()
	server := Start(t, Options{NoWorkers: true})
	b := newBrowser(t, server.URL)
	addUser(server, "rui", auth.Reviewer)
	upload := func(source, result string) {
		tests := "now: 2026-01-01\ntests:\n  - name: small\n    company: {name: A, national_id: '1', employees: 7}\n    expect: {result: " + result + "}\n"
		server.Call("POST /admin/algorithms", algorithms.Upload{Source: source, Tests: &tests}).Want(http.StatusCreated)
	}
	upload(echo(5)+"-- An old remark\n", "positive")
	upload(echo(5)+"-- An old remark\n", "negative")
	upload(strings.Replace(echo(10), "large enough", "big enough", 1)+"-- A new remark\n", "negative")

	b.signIn("rui", "/console/algorithms/size/versions/2")
	b.see("#diff header", "Unchanged")
	b.see(".file-diff header", "+1 −1")
	b.see(".file-diff .c.added .changed", "negative")

	b.do(chromedp.Navigate(server.URL + "/console/algorithms/size/versions/3"))
	b.see(".t-comment.changed", "new")
	least, err := chromedp.Run(b.ctx, chromedp.Evaluate[float64](leastContrast))
	if Check(t, err); least < 4.5 {
		t.Errorf("a changed word has a contrast of %.2f", least)
	}
}
