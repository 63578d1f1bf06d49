package files

import (
	"archive/zip"
	"bytes"
	"encoding/csv"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"
)

// readWorkbook gives one sheet as CSV, with a record for each of its rows, so that the rules for CSV hold for it too.
func readWorkbook(in io.ReadSeeker, archive *zip.Reader, wanted string, limit int64) (*Unpacked, error) {
	var size uint64
	for _, part := range archive.File {
		if size += part.UncompressedSize64; max(size, part.UncompressedSize64) > uint64(limit) {
			return nil, unpacksTooLarge(limit)
		}
	}
	if err := rewind(in); err != nil {
		return nil, err
	}
	// With equal limits, the library keeps no part in a temporary file.
	book, err := excelize.OpenReader(in, excelize.Options{UnzipSizeLimit: limit, UnzipXMLSizeLimit: limit})
	if err != nil {
		return nil, damaged(err)
	}
	defer book.Close()
	if err := showExactValues(book); err != nil {
		return nil, damaged(err)
	}
	sheets := book.GetSheetList()
	if wanted == "" {
		sheets = slices.DeleteFunc(sheets, func(sheet string) bool { return isHiddenOrEmpty(book, sheet) })
	}
	i, err := choose(sheets, wanted, "sheet", "--sheet")
	if err != nil {
		return nil, err
	}
	text, err := sheetAsCSV(book, sheets[i], limit)
	if err != nil {
		return nil, damaged(err)
	}
	return &Unpacked{ReadSeeker: bytes.NewReader(text), Workbook: true}, nil
}

// isHiddenOrEmpty is false for a sheet that it cannot read, so that the fault is met and reported.
func isHiddenOrEmpty(book *excelize.File, sheet string) bool {
	if visible, err := book.GetSheetVisible(sheet); err == nil && !visible {
		return true
	}
	rows, err := book.Rows(sheet)
	if err != nil {
		return false
	}
	defer rows.Close()
	for rows.Next() {
		if cells, err := rows.Columns(); err != nil || len(cells) > 0 {
			return false
		}
	}
	return rows.Error() == nil
}

// In CSV, 1.234 may also mean 1234.
var threeDecimals = regexp.MustCompile(`^-?[1-9]\d{0,2}\.\d{3}$`)

func sheetAsCSV(book *excelize.File, sheet string, limit int64) ([]byte, error) {
	rows, err := book.Rows(sheet)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	const cellOverhead = 16 // what even an empty one takes in memory
	var records [][]string
	var typed map[string]bool
	size, width := 0, 2 // an empty row of one cell would be no record
	for rows.Next() {
		cells, err := rows.Columns()
		if err != nil {
			return nil, err
		}
		for i, cell := range cells {
			if !threeDecimals.MatchString(cell) {
				continue
			}
			if typed == nil {
				typed = textsWithThreeDecimals(book)
			}
			if !typed[cell] {
				cells[i] += "0" // the workbook knows it for a number, and a fourth decimal says so
			}
		}
		records, width = append(records, cells), max(width, len(cells))
		for _, cell := range cells {
			size += len(cell) + cellOverhead
		}
		// Many cells may share one long string, and one far to the right widens every row.
		if int64(size)+int64(width)*int64(len(records)) > limit {
			return nil, unpacksTooLarge(limit)
		}
		if width > maxColumns {
			return nil, faultAt(len(records), "the row is past the limit of %d columns", maxColumns)
		}
	}
	var text bytes.Buffer
	out := csv.NewWriter(&text)
	for _, cells := range records { // a sheet leaves out the empty cells at the end of a row
		_ = out.Write(append(cells, make([]string, width-len(cells))...)) // a buffer takes every write
	}
	out.Flush()
	return text.Bytes(), rows.Error()
}

func textsWithThreeDecimals(book *excelize.File) map[string]bool {
	texts := map[string]bool{}
	if book.SharedStrings != nil {
		for _, item := range book.SharedStrings.SI {
			if text := item.String(); threeDecimals.MatchString(text) {
				texts[text] = true
			}
		}
	}
	return texts
}

// showExactValues replaces the number formats that round a value or spell a date in a local way.
func showExactValues(book *excelize.File) error {
	if book.Styles == nil || book.Styles.CellXfs == nil {
		return nil
	}
	codes := map[int]string{}
	if book.Styles.NumFmts != nil {
		for _, format := range book.Styles.NumFmts.NumFmt {
			codes[format.NumFmtID] = format.FormatCode
		}
	}
	ids := map[string]*int{"": new(163)} // with a format that is not defined, the library gives the stored value
	for i, style := range slices.Clone(book.Styles.CellXfs.Xf) {
		if style.NumFmtID == nil {
			style.NumFmtID = new(0)
		}
		code, custom := codes[*style.NumFmtID]
		if !custom {
			code = builtInFormat(*style.NumFmtID)
		}
		exact := exactFormat(code)
		if ids[exact] == nil {
			added, err := book.NewStyle(&excelize.Style{CustomNumFmt: &exact})
			if err != nil {
				return err
			}
			ids[exact] = book.Styles.CellXfs.Xf[added].NumFmtID
		}
		book.Styles.CellXfs.Xf[i].NumFmtID = ids[exact]
	}
	return nil
}

const (
	dayFormat    = "yyyy-mm-dd"
	timeFormat   = "hh:mm:ss"
	momentFormat = dayFormat + " " + timeFormat
)

// builtInFormat stands for the formats that a workbook names by number alone, as far as they matter here.
func builtInFormat(id int) string {
	switch {
	case id == 9 || id == 10:
		return "0.00%"
	case id == 22:
		return momentFormat
	case id >= 18 && id <= 21, id >= 32 && id <= 35, id >= 45 && id <= 47:
		return timeFormat
	case id >= 14 && id <= 17, id >= 27 && id <= 36, id >= 50 && id <= 58:
		return dayFormat
	}
	return ""
}

var formatLiteral = regexp.MustCompile(`"[^"]*"|[\\_*].|\[[^\]]*\]|(?i)general`)

// exactFormat is empty where the stored number is all that counts.
func exactFormat(code string) string {
	symbols := strings.ToLower(formatLiteral.ReplaceAllString(code, ""))
	switch day, clock := strings.ContainsAny(symbols, "yd"), strings.ContainsAny(symbols, "hs"); {
	case day && clock:
		return momentFormat
	case clock:
		return timeFormat
	case day || strings.Contains(symbols, "m"):
		return dayFormat
	case strings.HasPrefix(symbols, "00"), strings.Contains(symbols, "%"):
		return code // an identifier's leading zeros, and a percent sign, are part of the value
	}
	return ""
}
