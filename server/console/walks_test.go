package console_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/catalog"
	"github.com/assay-engine/assay/internal/db"
	. "github.com/assay-engine/assay/test/servertest"
)

func TestAnAuthorWritesTriesAndAsksForReview(t *testing.T) {
	t.Parallel()
	server := Start(t, Options{})
	b := newBrowser(t, server.URL)
	addUser(server, "ana", auth.Author)
	server.Deploy(echo(5))
	server.Score(marked(1, 7))

	b.signIn("ana", "/console/algorithms")
	b.click("a", "size")
	b.click("a", "Edit")
	b.see("#draft-check", "The same as version 1")
	b.fill("[name=source] + .cm-editor .cm-content", strings.Replace(echo(10), "if context", "if contxt", 1))
	b.see(".cm-lintRange-error", "contxt")
	b.see("#draft-check", "Line 14")
	b.click("button", "Save version")
	b.see("#draft .note", "contxt")

	b.fill("[name=source] + .cm-editor .cm-content", echo(10))
	b.fill("[name=tests] + .cm-editor .cm-content", "now: 2026-01-01\ntests:\n  - name: small\n    company: {name: A, national_id: '1', employees: 7}\n    expect: {result: negative}\n")
	b.see("#draft-check", "1 test passed")
	b.fill("[name=search]", "firm 1")
	b.click("button", "Try")
	b.see("#trial", "only 7 employees "+markup)
	b.see("#trial", "version 1 gave positive")

	b.fill("[name=message]", markup)
	b.click("button", "Save version")
	b.see("h1", markup)
	b.see(".c.added .changed", "10")
	b.see(".n.untested", "15")
	b.click("button", "Request review")
	b.see(".label", "Awaiting review")
	if saved := Get[catalog.Version](server.Caller, "/admin/algorithms/size/versions/2"); saved.Source != echo(10) || saved.CreatedBy != "ana" {
		t.Errorf("the version is %+v", saved)
	}
}

func TestAReviewerBacktestsDiscussesApprovesAndRollsBack(t *testing.T) {
	t.Parallel()
	server := Start(t, Options{})
	b := newBrowser(t, server.URL)
	addUser(server, "rui", auth.Reviewer)
	server.Deploy(echo(5))
	server.Score(marked(1, 3), marked(2, 7), marked(3, 12))
	ana := server.As("ana", auth.Author)
	ana.Upload(echo(10))
	ana.Call("POST /admin/algorithms/size/versions/2/review_request", nil)

	b.signIn("rui", "/console")
	b.click("aside a", "size v2")
	b.click("#run-backtest button", "Run backtest")
	b.see("#checks", "1 past decision would flip")
	b.click("#backtest a", "Firm 2 "+markup)
	b.see(".box", "large enough "+markup)
	b.see(".box", "only 7 employees "+markup)
	b.see(".c.ran", `return "negative"`)
	b.click(".crumbs a", "v2")

	b.click(".fold button", "unchanged lines")
	b.click(`[data-line="3"]`, "")
	b.write("Why " + markup)
	b.click(".new-comment button.primary", "Comment")
	b.see("#notes-3 .comment", "Why "+markup)
	b.fill("#reply-1", "A half-written reply")
	b.click("#up-1", "")
	b.see(`#up-1[aria-pressed="true"]`, "1")
	b.click("#reply-1", "")
	b.click(".reply button", "Reply")
	b.see("#comment-2", "A half-written reply")
	b.click("#comment-2 button", "Edit")
	b.fill("#body-2", "A whole reply")
	b.click("#edit-2 button", "Save")
	b.see("#comment-2 .prose", "A whole reply")

	b.click("summary", "Approve")
	b.click("#approve button", "Approve version 2")
	b.see("#discussion", "having seen 1 of 3 flip")
	b.click("#activate button", "Activate")
	b.see(".note", "Version 2 is live")
	if score := server.Score(marked(2, 7))[0].TrustScore; score != -1 {
		t.Errorf("under version 2 the score is %v", score)
	}

	b.click(".crumbs a", "size")
	b.click("th a", "v1")
	b.click("#activate button", "Roll back")
	b.see(".note", "Version 1 is live")
	server.Call("GET /admin/algorithms/size", nil).Want(http.StatusOK, `"live_version":1`)
}

func TestAnAnalystScoresCompaniesAndExplainsOne(t *testing.T) {
	t.Parallel()
	server := Start(t, Options{})
	b := newBrowser(t, server.URL)
	addUser(server, "lia", auth.Client)
	server.Deploy(echo(5))
	server.Score(marked(1, 7), marked(2, 7))

	b.signIn("lia", "/console")
	b.click("a", "Score companies")
	b.fill("[name=name]", "Firm 1 "+markup)
	b.click("button", "Score company")
	b.see("#company-form .note", "is required")
	b.fill("[name=more]", `{"national_id": "1", "country": "GB", "employees": 3, "members": [{"document": "P1"}]}`)
	b.click("button", "Score company")
	b.see("h1", "Firm 1 "+markup)
	b.click(".run summary", "only 3 employees "+markup)
	b.click("a", "Replay this run")
	b.see(".note", "The replay matches")
	b.see(".facts", "context.employees")

	b.do(chromedp.KeyEvent("/"))
	b.write("FIRM 1")
	b.do(chromedp.KeyEvent(kb.Enter))
	b.click("th a", "Firm 1")
	b.see("#changes", "large enough")
	b.see("aside a", "Firm 2 "+markup)

	const rows = 1200
	file := "firm;national_id;employees\n"
	for i := range rows {
		file += fmt.Sprintf("Caf\xe9 <img src=x> %d;%d;%d\n", i, 100+i, i%10)
	}
	path := filepath.Join(t.TempDir(), "companies.csv")
	Check(t, os.WriteFile(path, []byte(file), 0o600))
	b.do(chromedp.Navigate(server.URL+"/console/submit"), chromedp.SetUploadFiles(chromedp.CSS("[name=file]"), []string{path}))
	b.click("button", "Score file")
	b.see("#file-form .note", "")
	b.click("summary", "File options")
	b.fill("[name=map]", "name=firm")
	b.fill("[name=encoding]", "windows-1252")
	b.click("button", "Score file")
	b.see("#scoring-status", "1,200 of 1,200 scored")
	b.see("#scoring-preview", "Café <img src=x> 0")
	b.reload()
	b.click("#scoring-preview a", "Café <img src=x> 0")
	b.see(".run", "only 0 employees")
	b.back()
	b.see("#scoring-status", "1,200 of 1,200 scored")
	b.see("a[download]", "Excel")

	first := Get[db.Page[score.Evaluation]](server.Caller, "/score_evaluations?limit=1000")
	rest := Get[db.Page[score.Evaluation]](server.Caller, "/score_evaluations?limit=1000&cursor="+*first.Next)
	if stored := len(first.Items) + len(rest.Items); stored != rows+3 {
		t.Errorf("%d evaluations are stored, want %d", stored, rows+3)
	}
}
