package files

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func gzipped(t *testing.T, content string) string {
	var file bytes.Buffer
	out := gzip.NewWriter(&file)
	_, err := io.WriteString(out, content)
	must(t, err)
	must(t, out.Close())
	return file.String()
}

// zipped takes each entry's name and then its content.
func zipped(t *testing.T, entries ...string) string {
	var file bytes.Buffer
	out := zip.NewWriter(&file)
	for i := 0; i < len(entries); i += 2 {
		entry, err := out.Create(entries[i])
		must(t, err)
		_, err = io.WriteString(entry, entries[i+1])
		must(t, err)
	}
	must(t, out.Close())
	return file.String()
}

// formatted is a cell with a number format: a built-in one by its id, or a code.
type formatted struct {
	value any
	id    int
	code  string
}

func workbook(t *testing.T, sheets map[string][][]any) string {
	book := excelize.NewFile()
	for sheet, rows := range sheets {
		_, err := book.NewSheet(sheet)
		must(t, err)
		must(t, book.SetSheetVisible(sheet, sheet != "Hidden"))
		for y, row := range rows {
			for x, value := range row {
				cell, _ := excelize.CoordinatesToCellName(x+1, y+1)
				f, styled := value.(formatted)
				if !styled {
					must(t, book.SetCellValue(sheet, cell, value))
					continue
				}
				style := &excelize.Style{NumFmt: f.id, Font: &excelize.Font{Bold: true}}
				if f.code != "" {
					style.CustomNumFmt = &f.code
				}
				id, err := book.NewStyle(style)
				must(t, err)
				must(t, book.SetCellValue(sheet, cell, f.value))
				must(t, book.SetCellStyle(sheet, cell, cell, id))
			}
		}
	}
	file, err := book.WriteToBuffer()
	must(t, err)
	return file.String()
}

func TestPackedFiles(t *testing.T) {
	const table = "name,national_id\nA,1\n"
	one := []string{`2 {"name":"A","national_id":"1"}`}
	long := table + strings.Repeat("\n", 2<<20)
	small := Options{MaxUnpacked: 1 << 20}
	tooLarge := []string{"the file unpacks to more than the limit of 1 MiB"}
	book := workbook(t, map[string][][]any{"Data": {{"name", "national_id"}, {"A", 1}}})
	two := zipped(t, "a.txt", "Read me", "b.csv", table)
	runScenarios(t, []scenario{
		{"gzip", gzipped(t, table), Options{}, one},
		{"gzip of JSON", gzipped(t, "[\n{}]"), Options{}, []string{"2 {}"}},
		{"zip from a Mac", zipped(t, "out/", "", "out/a.csv", table, "__MACOSX/out/._a.csv", "x"), Options{}, one},
		{"workbook in a zip", zipped(t, "a.xlsx", book), Options{}, one},
		{"several files", two, Options{}, []string{`there are several files: "a.txt", "b.csv"; choose one with --entry`}},
		{"chosen file", two, Options{Entry: "b.csv"}, one},
		{"unknown file", two, Options{Entry: "c.csv"}, []string{`--entry: there is no file "c.csv"`}},
		{"empty zip", zipped(t), Options{}, []string{"the file is empty"}},
		{"cut gzip", gzipped(t, long)[:1000], Options{}, []string{"the file is damaged or cut short"}},
		{"cut workbook", book[:1000], Options{}, []string{"the file is damaged or cut short"}},
		{"large gzip", gzipped(t, long), small, tooLarge},
		{"large zip", zipped(t, "a.csv", long), small, tooLarge},
		{"large workbook", zipped(t, "xl/workbook.xml", long), small, tooLarge},
		{"packed over and over", gzipped(t, gzipped(t, gzipped(t, gzipped(t, table)))), Options{}, []string{
			"the file is packed more than 3 times",
		}},
		{"old workbook", "\xd0\xcf\x11\xe0", Options{}, []string{"this is an .xls workbook"}},
		{"OpenDocument", zipped(t, "mimetype", "", "content.xml", ""), Options{}, []string{"this office document"}},
	})
}

func TestWorkbooks(t *testing.T) {
	top, day := []any{"name", "national_id", "x"}, time.Date(2024, 2, 1, 14, 30, 5, 0, time.UTC)
	for _, c := range []struct {
		cell any
		want string
	}{
		{1.234, "1.2340"},
		{formatted{value: 1234567.891, id: 3}, "1234567.891"},
		{formatted{value: -12.5, code: `"USD" #,##0;[Red](#,##0)`}, "-12.5"},
		{formatted{value: 52461230001201}, "52461230001201"},
		{formatted{value: 1310, code: "00000"}, `"01310"`},
		{formatted{value: day, id: 14}, `"2024-02-01"`},
		{formatted{value: day, code: "d/m/yy"}, `"2024-02-01"`},
		{formatted{value: day, id: 22}, `"2024-02-01T14:30:05"`},
		{true, "true"},
		{`a "b"; c, d`, `"a \"b\"; c, d"`},
	} {
		file := workbook(t, map[string][][]any{"Data": {{"Suppliers"}, {}, top, {"A", 1, c.cell}, {"B", 2}}})
		runScenarios(t, []scenario{{c.want, file, Options{Encoding: "utf-16le"}, []string{
			`4 {"name":"A","national_id":"1","x":` + c.want + "}", `5 {"name":"B","national_id":"2"}`,
		}}})
	}
	rows := [][]any{top, {"A", 1, "1.234"}}
	several := workbook(t, map[string][][]any{"Data": {top, {"B", 2}}, "More": rows})
	shared := make([][]any, 100)
	for i := range shared {
		shared[i] = []any{strings.Repeat("a", 30000)}
	}
	runScenarios(t, []scenario{
		{"typed as text", workbook(t, map[string][][]any{"Data": rows, "Hidden": rows}), Options{}, []string{
			`line 2: x: "1.234" may be`,
		}},
		{"several sheets", several, Options{}, []string{"there are several sheets"}},
		{"chosen sheet", several, Options{Sheet: "data"}, []string{`2 {"name":"B"`}},
		{"one string many times", workbook(t, map[string][][]any{"Data": shared}), Options{MaxUnpacked: 1 << 20}, []string{
			"the file unpacks to more",
		}},
	})
}
