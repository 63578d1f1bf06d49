package console_test

import (
	"bytes"
	"compress/gzip"
	"os"
	"path/filepath"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/xuri/excelize/v2"

	"github.com/assay-engine/assay/internal/auth"
	. "github.com/assay-engine/assay/test/servertest"
)

func TestAPackedWorkbookWithNoHeaderIsScored(t *testing.T) {
	t.Parallel()
	server := Start(t, Options{})
	b := newBrowser(t, server.URL)
	addUser(server, "lia", auth.Client)
	server.Deploy(echo(5))

	book := excelize.NewFile()
	_, err := book.NewSheet("Firms")
	Check(t, err)
	Check(t, book.SetCellValue("Sheet1", "A1", "Read me"))
	Check(t, book.SetSheetRow("Firms", "A1", &[]any{"0451", `The 12" Vinyl Co`, "uk", 7}))
	Check(t, book.SetSheetRow("Firms", "A2", &[]any{"0452", "Boreal", "Brazil", "a few"}))
	var packed bytes.Buffer
	out := gzip.NewWriter(&packed)
	Check(t, book.Write(out))
	Check(t, out.Close())
	path := filepath.Join(t.TempDir(), "firms.xlsx.gz")
	Check(t, os.WriteFile(path, packed.Bytes(), 0o600))

	b.signIn("lia", "/console/submit")
	b.do(chromedp.SetUploadFiles(chromedp.CSS("[name=file]"), []string{path}))
	b.click("button", "Score file")
	b.see("#file-form .note", "several sheets")
	b.click("summary", "File options")
	b.fill("[name=sheet]", "Firms")
	b.click("button", "Score file")
	b.see("#file-form .note", "no header")
	b.fill("[name=columns]", "national_id, name, country, employees")
	b.click("button", "Score file")
	b.see("#scoring-status", "2 of 2 scored, 1 incomplete")
	b.see("#scoring-preview", `The 12" Vinyl Co`)
	server.Call("GET /score_evaluations?national_id=0451&country=GBR", nil).Want(200, `"country":"GB","original_country":"uk"`)
}
