package console_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/assay-engine/assay/internal/auth"
	. "github.com/assay-engine/assay/test/servertest"
	"github.com/assay-engine/assay/test/testkit"
)

func TestAListIsUploadedSearchedAndConfirmedInABrowser(t *testing.T) {
	t.Parallel()
	folder, server := testkit.SharedData(t, "lists"), Start(t, Options{})
	addUser(server, "root", auth.Admin)
	b := newBrowser(t, server.URL)
	upload := func(file string) {
		b.see("[name=file]", "")
		b.do(chromedp.SetUploadFiles(chromedp.CSS("[name=file]"), []string{filepath.Join(folder, file)}))
		b.click("button", "Upload")
	}
	b.signIn("root", "/console/lists")
	b.fill("[name=name]", "sanctions")
	upload("un-2018-10.xml.gz")
	b.see("main", "1,093 added, 0 changed, 0 removed")
	b.click(".crumbs a", "sanctions")
	b.fill("[name=q][aria-label='Search this list']", "Tanchon Comercial Bank")
	b.click("main button", "Search")
	b.see("main", `"comercial" for "commercial"`)

	upload("eu-fsf-2020-04-excerpt.xml")
	b.see("main", "This version is held back")
	b.click("button", "Confirm")
	b.see("main", "Confirmed by root")
	b.click(".tabs a", "Entries")
	b.see("main", "Born")

	publisher := httptest.NewServer(http.FileServerFS(os.DirFS(folder)))
	defer publisher.Close()
	b.click(".crumbs a", "sanctions")
	b.fill("[name=url]", publisher.URL+"/gone.xml")
	b.click("button", "Follow")
	b.see("main", "The last fetch failed: answered 404")
	b.click(".top a", "Overview")
	b.see("main", "The list sanctions: the last fetch failed")
}

func TestAListsPagesGoThroughAllMatchesAndDownloadIt(t *testing.T) {
	t.Parallel()
	server := Start(t, Options{NoWorkers: true})
	addUser(server, "root", auth.Admin)
	root, file := signedIn(t, server, "root"), "id,name,kind,birth_date\n"
	for i := range 37 {
		file += fmt.Sprintf("%d,Ivan Petrov,person,%d\n", i, 1950+i)
	}
	root.postFile("/console/lists", file, "name", "watch").want(http.StatusSeeOther)
	const search = "/console/lists/watch?q=ivan+petrov"
	root.get(search).want(http.StatusOK, "Matches: 37", "cursor=20")
	root.get(search+"&cursor=20").want(http.StatusOK, "Born 1986")
	root.get(search+"&kind=person&birth_date=1970").want(http.StatusOK, "Matches: 3", "the birth date agrees")
	root.get(search+"&kind=vessel").want(http.StatusOK, "Nothing on this list matches")
	root.get(search+"&birth_date=soon").want(http.StatusOK, "must be a string such as")

	copied := root.get("/console/lists/watch/versions/1/json").want(http.StatusOK).body
	root.postFile("/console/lists", copied, "name", "watch").want(http.StatusSeeOther)
	root.get("/console/lists/watch").want(http.StatusOK, "Nothing has changed")

	root.postFile("/console/lists", file+"37,Olga Orlova,,\n", "name", "watch", "draft", "on").want(http.StatusSeeOther)
	const second = "/console/lists/watch/versions/2"
	root.get(second).want(http.StatusOK, "1 added", "Make live")
	root.post(second+"/activate", "live", "7").want(http.StatusConflict)
	root.post(second+"/activate", "live", "1").want(http.StatusSeeOther)
	root.get("/console/lists/watch/versions/1").want(http.StatusOK, "Roll back to this")
}
