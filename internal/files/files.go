// Package files reads companies and watch lists as people save them, and writes evaluations.
//
//   - [Companies] reads JSON, JSON Lines and CSV, each row as a JSON object. [Labels] reads their outcomes,
//     and [OpenText] leaves the rows as text.
//   - [Unpack] opens gzip and zip, and workbook.go turns a sheet of an .xlsx into CSV.
//   - source.go turns bytes into text, and json.go and csv.go turn text into rows, which object.go builds.
//   - records.go splits CSV into cells, header.go finds its header, and mapping.go names its columns.
//   - company_header.go knows the usual names of a company's columns, and notices a file that has no header.
//   - column.go gives each column one type, from the spellings that cell.go and date.go know.
//   - [Writer] formats evaluations as a table, JSON Lines or CSV, and [Sheet] writes any table for a spreadsheet.
package files

import (
	"fmt"
	"io"
	"iter"
	"regexp"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay-engine/assay/engine/score"
)

// Options settle what a file does not say itself. Errors name them by their flags.
type Options struct {
	Encoding  string            // --encoding: a WHATWG name; UTF-8 if empty
	Map       map[string]string // --map: the column or JSON key that holds each field
	Set       map[string]string // --set: the text of a field in rows that have none
	Text      []string          // --text: columns that stay text, as written
	Decimal   string            // --decimal: "point" or "comma"
	DateOrder string            // --date-order: "dmy" or "mdy"
	Columns   []string          // --columns: the names of the columns of a table that has no header
	Sheet     string            // --sheet: which of a workbook's sheets to read
	Entry     string            // --entry: which of a zip's files to read

	// KeepCells has each row of a table bring its cells, for one who will write the table again.
	KeepCells bool

	// MaxUnpacked bounds the bytes that a compressed file may hold. It is [DefaultMaxUnpacked] if zero.
	MaxUnpacked int64
}

// Row is one record as JSON that owns its bytes. It is not yet checked: see [score.ParseSubmission].
type Row struct {
	Line int
	JSON jsontext.Value

	// With [Options.KeepCells], a table's row has these. All rows share one Columns.
	Columns []Column
	Cells   []string
}

// Size is about how many bytes the row holds.
func (r Row) Size() int {
	size := len(r.JSON)
	for _, cell := range r.Cells {
		size += len(cell) + len(`"",`)
	}
	return size
}

// schema is what one kind of file is expected to hold.
type schema struct {
	known    []string            // fields that are recognised however their words are joined
	required [][]string          // a table needs one column of each group
	usual    map[string][]string // other names of a field's column
	only     []string            // if set, a table's other fields are not read, and so cannot be at fault
}

var companySchema = schema{
	known:    []string{"name", "national_id", "type", "country", "business_description", "members"},
	required: [][]string{{"name"}, {"national_id"}},
	usual:    usualSpellings,
}

// Companies streams a file in constant memory. The format comes from the content.
// A fault in one row is a [score.Diagnostic], and reading goes on; a fault of the whole file ends the sequence.
func Companies(in io.ReadSeeker, options Options) iter.Seq2[Row, error] {
	return rows(in, options, companySchema)
}

// emit takes a row or its fault, and reports whether to go on.
type emit = func(Row, error) bool

func rows(in io.ReadSeeker, options Options, want schema) iter.Seq2[Row, error] {
	return func(yield emit) {
		if err := read(in, options, want, yield); err != nil {
			yield(Row{}, err)
		}
	}
}

// A bracket before a letter opens a title or a column's name.
var startsAsJSON = regexp.MustCompile(`^\s*(\{|\[([^\pL]|$))`)

func read(in io.ReadSeeker, options Options, want schema, yield emit) error {
	text, err := OpenText(in, options)
	if err != nil {
		return err
	}
	if text.IsJSON {
		return readJSON(text.source, text.Head, options, yield)
	}
	return readCSV(text.source, text.Head, options, want, yield)
}

func (o Options) check() error {
	for _, choice := range [...]struct {
		kind  kind
		value string
	}{{number, o.Decimal}, {date, o.DateOrder}} {
		if s := spellings[choice.kind]; choice.value != "" && choice.value != s.styles[0] && choice.value != s.styles[1] {
			return score.Diagnostic{Field: s.flag, Message: fmt.Sprintf("must be %s or %s", s.styles[0], s.styles[1])}
		}
	}
	return nil
}

func faultAt(line int, format string, args ...any) error {
	return score.Diagnostic{Line: line, Message: fmt.Sprintf(format, args...)}
}
