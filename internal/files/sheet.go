package files

import (
	"io"
	"regexp"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/xuri/excelize/v2"

	"github.com/assay-engine/assay/engine/score"
)

// XLSX is Excel's format, which a [Sheet] writes as well as [CSV].
const XLSX = "xlsx"

// MediaTypes has the Content-Type of each format that is downloaded.
var MediaTypes = map[string]string{
	JSONLines: "application/x-ndjson",
	CSV:       "text/csv; charset=utf-8",
	XLSX:      "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}

// Cell is text, unless it is marked as a number. An identifier therefore keeps its zeros, and no text is a formula.
type Cell struct {
	Text     string
	IsNumber bool
}

// Number makes a cell.
func Number(value float64) Cell { return Cell{decimal(value), true} }

// Texts makes a cell of each.
func Texts(texts ...string) []Cell {
	cells := make([]Cell, len(texts))
	for i, text := range texts {
		cells[i].Text = text
	}
	return cells
}

// Column is one of a user's table.
type Column struct {
	Name    string `json:"name"`
	Numbers bool   `json:"numbers,omitzero" doc:"It holds numbers, with a point for the decimal mark."`
}

var plainNumber = regexp.MustCompile(`^-?(0|[1-9]\d*)(\.\d+)?$`)

// Cell is a number only where a spreadsheet would keep every digit.
func (c Column) Cell(text string) Cell {
	const exactDigits = 15
	return Cell{text, c.Numbers && len(text) <= exactDigits && plainNumber.MatchString(text)}
}

// CellOfJSON leaves a list or an object as JSON.
func CellOfJSON(value jsontext.Value) Cell {
	switch value.Kind() {
	case 'n':
		return Cell{}
	case '"':
		text, _ := jsontext.AppendUnquote(nil, value) // it mends what is not UTF-8
		return Cell{Text: string(text)}
	}
	return Column{Numbers: true}.Cell(string(value))
}

// Sheet writes a table for a spreadsheet to open.
type Sheet struct {
	out    io.Writer
	header []Cell

	book   *excelize.File // nil for CSV
	stream *excelize.StreamWriter
	rows   int // on the workbook's last sheet
}

// CheckSheetFormat refuses what [NewSheet] would.
func CheckSheetFormat(format string) error {
	if format != CSV && format != XLSX {
		return score.Invalid("format", "must be %s or %s", CSV, XLSX)
	}
	return nil
}

// NewSheet begins a table. Call [Sheet.Finish] after its last row, and [Sheet.Close] in any case.
func NewSheet(out io.Writer, format string, header []string) (*Sheet, error) {
	if err := CheckSheetFormat(format); err != nil {
		return nil, err
	}
	s := &Sheet{out: out, header: Texts(header...)}
	if format == XLSX {
		s.book = excelize.NewFile()
		return s, s.beginSheet("Sheet1")
	}
	// Without the byte order mark, Excel takes the text for the system's old encoding.
	_, err := out.Write(appendCSVRow([]byte("\ufeff"), s.header))
	return s, err
}

// Write adds a row, which may be short. A workbook goes on in a further sheet once one is full.
func (s *Sheet) Write(cells []Cell) error {
	if s.book == nil {
		_, err := s.out.Write(appendCSVRow(nil, append(cells, make([]Cell, len(s.header)-len(cells))...)))
		return err
	}
	if s.rows == excelize.TotalRows {
		if err := s.stream.Flush(); err != nil {
			return err
		}
		if err := s.beginSheet("Sheet" + strconv.Itoa(s.book.SheetCount+1)); err != nil {
			return err
		}
	}
	return s.addRow(cells)
}

func (s *Sheet) beginSheet(name string) (err error) {
	const columnWidth = 20
	if _, err := s.book.NewSheet(name); err != nil {
		return err
	}
	if s.stream, err = s.book.NewStreamWriter(name); err != nil {
		return err
	}
	if err := s.stream.SetColWidth(1, len(s.header), columnWidth); err != nil {
		return err
	}
	err = s.stream.SetPanes(&excelize.Panes{Freeze: true, YSplit: 1, TopLeftCell: "A2", ActivePane: "bottomLeft"})
	if err != nil {
		return err
	}
	s.rows = 0
	return s.addRow(s.header)
}

func (s *Sheet) addRow(cells []Cell) error {
	values := make([]any, len(cells))
	for i, cell := range cells {
		if cell.IsNumber {
			values[i], _ = strconv.ParseFloat(cell.Text, 64)
		} else if cell.Text != "" {
			values[i] = cell.Text
		}
	}
	s.rows++
	return s.stream.SetRow("A"+strconv.Itoa(s.rows), values)
}

// Finish writes what is left, which for a workbook is all of it.
func (s *Sheet) Finish() error {
	if s.book == nil {
		return nil
	}
	if err := s.stream.Flush(); err != nil {
		return err
	}
	return s.book.Write(s.out)
}

// Close removes the temporary files of a large workbook.
func (s *Sheet) Close() error {
	if s.book == nil {
		return nil
	}
	return s.book.Close()
}
