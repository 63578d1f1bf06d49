package console_test

import (
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/assay-engine/assay/internal/auth"
	. "github.com/assay-engine/assay/test/servertest"
)

func TestAnAnalystRecordsOutcomes(t *testing.T) {
	t.Parallel()
	server := Start(t, Options{})
	server.Deploy(echo(5))
	server.Score(marked(1, 2), marked(2, 9), marked(3, 1))
	addUser(server, "lia", auth.Analyst)
	file := filepath.Join(t.TempDir(), "outcomes.csv")
	Check(t, os.WriteFile(file, []byte("Country;Company No;Outcome\nUK;1;Bad\nUK;2;Good\nUK;4;Good\n"), 0o600))

	b := newBrowser(t, server.URL)
	b.signIn("lia", "/console/quality")
	b.see(".empty", "No outcomes yet")
	b.do(chromedp.SetUploadFiles(chromedp.CSS("[type=file]"), []string{file}))
	b.click("button", "Record outcomes")
	b.see("#recorded", "first on lines 4")
	b.see(".figures", "1.000")

	b.do(chromedp.Navigate(server.URL + "/console/companies/GB:3"))
	b.click("summary", "Record it")
	b.click("button", "Good")
	b.see(".label", "Turned out good")

	lia := signedIn(t, server, "lia")
	lia.get("/console/quality").want(http.StatusOK, "0.750", "1 of 2")
	lia.get("/console/quality?until=2020-01-01").want(http.StatusOK, "No outcomes for this policy and time")
	lia.post("/console/companies/GB:3/label", "label", "bad", "date", "2020-01-01").want(http.StatusUnprocessableEntity, "no evaluation before")
	lia.post("/console/companies/GB:3/label", "label", "").want(http.StatusSeeOther)
	server.Call("GET /labels/GB:3", nil).Want(http.StatusNotFound)
}
