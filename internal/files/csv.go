package files

import (
	"bytes"
	"errors"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// table is a CSV file whose header is known.
type table struct {
	header
	text    *source
	columns []*column
	set     map[string]string
	added   map[string]string // the part of set that has no column
}

var lineOfJSON = regexp.MustCompile(`(?m)^[\[{]\s*[{"]`)

func openTable(text *source, head []byte, expected []string) (table, error) {
	t := table{text: text, header: findHeader(head, expected)}
	if text.sheet && t.filled > 0 { // no cell of a sheet has been shifted, so one under no name is a column too
		t.names = append(t.names, make([]string, t.maxCells-len(t.names))...)
	}
	if start := lineOfJSON.FindIndex(head); t.matches == 0 && start != nil {
		return t, faultAt(1+bytes.Count(head[:start[0]], newline), "JSON starts here; remove the text above it")
	}
	if t.filled == 0 {
		return t, faultAt(1, "found no row of column names; the file must be CSV, JSON or JSON Lines")
	}
	return t, t.checkEncoding(t.names, t.line)
}

// readCSV reads the file twice: to type its columns, and then for its rows.
func readCSV(text *source, head []byte, options Options, want schema, yield emit) error {
	t, err := openCompanies(text, head, options, want)
	if err != nil {
		return err
	}
	if options, err = t.withUsualNames(options, want); err != nil {
		return err
	}
	t.set, t.added = options.Set, maps.Clone(options.Set)
	if t.columns, err = t.header.columns(options, want); err != nil {
		return err
	}
	if want.only != nil {
		t.columns = slices.DeleteFunc(t.columns, func(c *column) bool { return !slices.Contains(want.only, c.field) })
	}
	if err := t.typeColumns(options); err != nil {
		return err
	}
	for _, c := range t.columns {
		delete(t.added, c.field)
	}
	written := t.writtenColumns()
	return t.scan(func(line int, cells []string, fault error) bool {
		if fault != nil {
			return yield(Row{Line: line}, fault)
		}
		row, err := t.row(line, cells)
		if options.KeepCells {
			row.Columns, row.Cells = written, slices.Clone(cells[:len(written)])
		}
		return yield(row, err)
	})
}

// writtenColumns gives the header as the file has it.
func (t *table) writtenColumns() []Column {
	written := make([]Column, len(t.names))
	for i, name := range t.names {
		written[i].Name = name
	}
	for _, c := range t.columns {
		written[c.index].Numbers = c.kind == number && c.style == 0
	}
	return written
}

func (t *table) typeColumns(options Options) error {
	err := t.scan(func(line int, cells []string, fault error) bool {
		if fault == nil {
			for _, c := range t.columns {
				c.observe(line, cells[c.index])
			}
		}
		return true
	})
	for _, c := range t.columns {
		if err == nil {
			err = c.settle(options)
		}
	}
	return err
}

func (t *table) row(line int, cells []string) (Row, error) {
	size := 0
	for _, c := range t.columns {
		size += len(c.field) + len(cells[c.index]) + len(`"":"",`)
	}
	out := newObject(size)
	for _, c := range t.columns {
		var err error
		if constant, set := t.set[c.field]; set && cells[c.index] == "" {
			out = out.withText(c.field, constant)
		} else if out, err = c.write(out, line, cells[c.index]); err != nil {
			return Row{Line: line}, err
		}
	}
	return Row{Line: line, JSON: out.withTexts(t.added).close()}, nil
}

// scan visits each row below the header, with at least a cell for each column or else with its fault.
func (t *table) scan(visit func(line int, cells []string, fault error) bool) error {
	if err := t.text.rewind(); err != nil {
		return err
	}
	in := newRecordReader(t.text, t.separator)
	in.sheet = t.text.sheet
	named := cleaned(slices.Clone(t.names))
	for {
		t.text.nextRow()
		cells, err := in.read()
		var fault error
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case errors.Is(err, errOpenQuote):
			return faultAt(in.line, "%v", err)
		case errors.Is(err, errStrayQuote):
			fault = faultAt(in.line, "%v", err)
		case err != nil:
			return readFault(in.line, err)
		default:
			if err := t.checkEncoding(cells, in.line); err != nil {
				return err
			}
			filled := cleaned(cells)
			// Files that were joined repeat their header.
			if len(filled) == 0 || slices.Equal(filled, named) {
				continue
			}
			fault = t.checkWidth(in.line, len(cells), len(filled))
		}
		if in.line > t.line && !visit(in.line, cells, fault) {
			return nil
		}
	}
}

func (t *table) checkWidth(line, cells, filled int) error {
	switch width := len(t.names); {
	case cells < width:
		return faultAt(line, "the row has %d of the header's %d cells", cells, width)
	case filled > width || cells > t.maxCells:
		return faultAt(line, "the row has more cells than the header's %d; a cell that holds %q needs quotes", width,
			t.separator)
	}
	return nil
}

func (t *table) checkEncoding(cells []string, line int) error {
	if !slices.ContainsFunc(cells, func(cell string) bool { return strings.ContainsRune(cell, utf8.RuneError) }) {
		return nil
	}
	return t.text.checkEncoding([]byte(strings.Join(cells, ",")), line)
}

// cleaned removes from cells, in place, the differences that nobody can see. It gives those up to the last with a value.
func cleaned(cells []string) []string {
	end := 0
	for i, cell := range cells {
		cell = strings.TrimFunc(cell, func(r rune) bool { return unicode.IsSpace(r) || r == '\ufeff' || r == 0 })
		if cells[i] = norm.NFC.String(strings.ReplaceAll(cell, "\u00a0", " ")); cell != "" {
			end = i + 1
		}
	}
	return cells[:end]
}
