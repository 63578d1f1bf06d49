package console_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/assay-engine/assay/admin/access"
	"github.com/assay-engine/assay/internal/auth"
	. "github.com/assay-engine/assay/test/servertest"
)

// outOfView names the links, buttons and open menus that reach past the side of the screen.
const outOfView = `[document.documentElement.scrollWidth > innerWidth ? "the page" : [],
	[...document.querySelectorAll(".top a, .button, .menu[open] > div")].filter((each) => {
		const { left, right } = each.getBoundingClientRect();
		return each.checkVisibility() && !each.matches(".skip") && (left < 0 || right > innerWidth);
	}).map((each) => each.innerText)].flat().join(", ")`

func TestEverythingIsInViewOnAPhone(t *testing.T) {
	t.Parallel()
	server := Start(t, Options{})
	b := newBrowser(t, server.URL)
	long := strings.Repeat("w", 60)
	addUser(server, "root", auth.Admin)
	server.As(long, auth.Author)
	server.Call("POST /admin/keys", access.NewKey{Name: "app", Role: auth.Client}).Want(http.StatusCreated)
	server.Call("POST /admin/holds", fmt.Sprintf(`{"document":"P1","reason":%q}`, long)).Want(http.StatusCreated)
	server.Score(fmt.Sprintf(`{"name":%q,"national_id":"1"}`, long))

	b.do(chromedp.EmulateViewport(360, 740))
	b.signIn("root", "/console")
	for _, page := range strings.Fields("companies evaluations batches algorithms keys holds erasures audit users") {
		b.do(chromedp.Navigate(server.URL + "/console/" + page))
		if hidden := b.evaluate(outOfView); hidden != "" {
			t.Errorf("%s has out of view: %s", page, hidden)
		}
	}
	for _, user := range []string{"root", long} {
		b.click(`[aria-label="Manage `+user+`"]`, "")
		b.see(".menu[open]", "Save roles")
		if hidden := b.evaluate(outOfView); hidden != "" {
			t.Errorf("with the menu of %s open, out of view: %s", user, hidden)
		}
		b.run(`document.querySelector(".menu[open]").open = false`)
	}
}

func TestARefusalNamesWhatIsOnThePage(t *testing.T) {
	t.Parallel()
	server := Start(t, Options{})
	b := newBrowser(t, server.URL)
	addUser(server, "root", auth.Admin)
	b.signIn("root", "/console/retention")
	b.fill("[name=minimum_days]", "99999")
	b.click("button", "Save retention")
	b.see(".note", "Keep for at least: must be from 1")

	path := filepath.Join(t.TempDir(), "firms.csv")
	Check(t, os.WriteFile(path, []byte("firm --map,national_id\nAurora,1\n"), 0o600))
	b.do(chromedp.Navigate(server.URL+"/console/submit"), chromedp.SetUploadFiles(chromedp.CSS("[name=file]"), []string{path}))
	b.click("button", "Score file")
	b.see("#file-form .note", `"firm --map"`)
	b.see("#file-form .note", "with “Columns with other names: name=COLUMN”")
}
