package files

import (
	"bytes"
	"errors"
	"io"
	"iter"
	"maps"
	"slices"
	"time"

	"github.com/go-json-experiment/json/jsontext"
)

// Text is an open file, for a reader that gives the rows a meaning of its own, as that of watch lists does.
type Text struct {
	Head   []byte // its start, in UTF-8
	IsJSON bool

	source  *source
	options Options
}

// OpenText unpacks and decodes a file.
func OpenText(in io.ReadSeeker, options Options) (*Text, error) {
	if err := options.check(); err != nil {
		return nil, err
	}
	content, err := Unpack(in, options)
	if err != nil {
		return nil, err
	}
	if content.Workbook {
		options.Encoding = ""
	}
	text, err := newSource(content, options.Encoding)
	if err != nil {
		return nil, err
	}
	head, err := text.head()
	switch {
	case err != nil:
		return nil, err
	case len(bytes.TrimSpace(head)) == 0:
		return nil, faultAt(0, "the file is empty")
	case bytes.IndexByte(head[:min(len(head), 16)], 0) >= 0:
		return nil, faultAt(1, "this is not text, .xlsx, gzip or zip; give --encoding utf-16le if it is that")
	}
	return &Text{head, !content.Workbook && startsAsJSON.Match(head), text, options}, nil
}

// Objects streams JSON from its start. Faults are as for [Companies].
func (t *Text) Objects() iter.Seq2[Row, error] {
	return func(yield emit) {
		if err := readJSON(t.source, t.Head, t.options, yield); err != nil {
			yield(Row{}, err)
		}
	}
}

// HasColumns reports whether a row near the top names all these columns, in any case and punctuation.
func (t *Text) HasColumns(names []string) bool {
	return findHeader(t.Head, names).matches == len(names)
}

// TextTable is CSV whose cells stay text.
type TextTable struct {
	table   table
	options Options
}

// Table takes for the header the row with the most of the expected columns.
func (t *Text) Table(expected []string) (*TextTable, error) {
	found, err := openTable(t.source, t.Head, slices.AppendSeq(slices.Clone(expected), maps.Values(t.options.Map)))
	return &TextTable{found, t.options}, err
}

// Line is where the header is.
func (t *TextTable) Line() int { return t.table.line }

// Names gives the header as written.
func (t *TextTable) Names() []string { return t.table.names }

// Field is the column at an index, under the name that [Options.Map] or its header gives it.
type Field struct {
	Index int
	Name  string
}

// Fields refuses two columns of the same name.
func (t *TextTable) Fields() ([]Field, error) {
	columns, err := t.table.header.columns(t.options, schema{})
	fields := make([]Field, len(columns))
	for i, c := range columns {
		fields[i] = Field{c.index, c.field}
	}
	return fields, err
}

// Cells is a row, with a value for each column. The next row reuses the slice.
type Cells struct {
	Line   int
	Values []string
}

// Rows streams the rows below the header. Faults are as for [Companies].
func (t *TextTable) Rows() iter.Seq2[Cells, error] {
	return func(yield func(Cells, error) bool) {
		err := t.table.scan(func(line int, cells []string, fault error) bool {
			return yield(Cells{line, cells}, fault)
		})
		if err != nil {
			yield(Cells{}, err)
		}
	}
}

// ZipEntries names the files in a zip, for [Options.Entry]. Any other file has none.
func ZipEntries(in io.ReadSeeker) (names []string, err error) {
	if magic, err := firstBytes(in); err != nil || magic != "PK\x03" {
		return nil, err
	}
	archive, err := openZip(in)
	if err != nil {
		return nil, err
	}
	for _, entry := range archive.File {
		if !isFolderOrHidden(entry.Name) {
			names = append(names, entry.Name)
		}
	}
	return names, nil
}

// SplitObject gives the members of a JSON object, in order and as written.
func SplitObject(data jsontext.Value) ([]string, []jsontext.Value, bool) { return splitObject(data) }

// IsBlank reports whether a cell is empty, or a mark such as "n/a".
func IsBlank(cell string) bool { return isBlank(cell) }

// CheckIdentifier refuses one that a spreadsheet has turned into a number.
func CheckIdentifier(cell string) error {
	if mangledShape.MatchString(cell) {
		return errors.New(mangled(cell))
	}
	return nil
}

// Days gives a date as YYYY-MM-DD, read with the day first and with the month first. One that makes no sense is empty.
func Days(cell string) (dayFirst, monthFirst string) {
	values, _ := readDate(cell)
	for i, quoted := range values {
		if quoted != "" {
			values[i] = quoted[1:][:len(time.DateOnly)]
		}
	}
	return values[0], values[1]
}
