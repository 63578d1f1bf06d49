package listfile

import (
	"bufio"
	"errors"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/files"
)

// layout is a publisher's CSV. Columns are found by name, since editions add and move them.
type layout struct {
	format    string
	signature []string // the columns by which it is known
	windows   bool     // some editions are in Windows-1252
	readRow   func(*parties, row) error
}

var layouts = []layout{
	{format: "UK Sanctions List", signature: []string{"Unique ID", "Name 6", "Name 1", "Name type"}, windows: true,
		readRow: readUKRow},
	{format: "UK OFSI consolidated list", signature: []string{"Group ID", "Name 6", "Name 1"}, windows: true,
		readRow: readUKRow},
	{format: "US consolidated screening list", signature: []string{"source", "entity_number", "name", "alt_names"},
		readRow: readCSLRow},
	{format: euFormat, signature: []string{"Entity_LogicalId", "NameAlias_WholeName"}, readRow: readEURow},
	{format: euFormat, signature: []string{"Entity_logical_id", "Naal_wholename"}, readRow: readEURow},
	{format: "OpenSanctions CSV", signature: []string{"id", "schema", "name", "aliases", "identifiers", "dataset"},
		readRow: readOpenSanctionsRow},
}

func (l layout) read(content *files.Unpacked, options files.Options) (File, error) {
	if l.windows {
		var err error
		if options.Encoding, err = windowsOrUnicode(content, options); err != nil {
			return File{}, err
		}
	}
	text, err := files.OpenText(content, options)
	if err != nil {
		return File{}, err
	}
	table, err := text.Table(l.signature)
	if err != nil {
		return File{}, err
	}
	var ps parties
	current := row{header: table.Names(), places: map[string]int{}}
	for cells, err := range table.Rows() {
		if err != nil {
			return File{}, err
		}
		current.cells = cells.Values
		if err := l.readRow(&ps, current); err != nil {
			return File{}, score.DiagnosticsOf(err).At(cells.Line)
		}
	}
	return ps.file(l.format)
}

// windowsOrUnicode names the encoding of a file whose publisher has used both, unless the options do.
func windowsOrUnicode(content io.ReadSeeker, options files.Options) (string, error) {
	if options.Encoding != "" {
		return options.Encoding, nil
	}
	if _, err := content.Seek(0, io.SeekStart); err != nil {
		return "", err
	}
	// A stray byte in UTF-8 must be refused, not garble all the other names.
	var valid, invalid int
	for in := bufio.NewReader(content); ; {
		switch r, size, err := in.ReadRune(); {
		case errors.Is(err, io.EOF) && invalid > valid:
			return "windows-1252", nil
		case errors.Is(err, io.EOF):
			return "", nil
		case err != nil:
			return "", err
		case size > 1:
			valid++
		case r == utf8.RuneError:
			invalid++
		}
	}
}

// row is a row of a publisher's CSV.
type row struct {
	header []string
	places map[string]int // of the columns asked for so far, or -1
	cells  []string
}

// get gives the first value among some columns, which are one column's names in several editions.
func (r row) get(columns ...string) string {
	for _, column := range columns {
		place, known := r.places[column]
		if !known {
			folded := score.FoldIdentifier(column)
			place = slices.IndexFunc(r.header, func(name string) bool { return score.FoldIdentifier(name) == folded })
			r.places[column] = place
		}
		if place >= 0 && r.cells[place] != "" {
			return r.cells[place]
		}
	}
	return ""
}

// split gives the values that semicolons join in a column.
func (r row) split(column string) []string { return splitOn(r.get(column), ";") }

// splitOn gives the trimmed parts of a text between any of the separators, without empty ones.
func splitOn(text, separators string) (parts []string) {
	for part := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(separators, r) }) {
		if part = strings.TrimSpace(part); part != "" {
			parts = append(parts, part)
		}
	}
	return parts
}

var errNoID = errors.New("the row has no id, so it belongs to no entry")
