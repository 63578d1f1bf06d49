package files

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/assay-engine/assay/engine/score"
)

const (
	headerRows = 50 // how far down a header is looked for

	// Every row repeats the names, so these keep a small file from growing into a huge one.
	maxColumns   = 2000
	maxNameBytes = 500
)

// header is the row that names a table's columns.
type header struct {
	separator rune
	line      int
	names     []string // without the empty cells at its end
	maxCells  int      // with them
	matches   int      // the expected columns that it has
	filled    int
}

var separatorLine = regexp.MustCompile(`^(?i)"?sep=([[:punct:]\t])`)

// findHeader tries each separator on the first rows. The header is the first row with
// the most of the expected columns, and among those the fullest.
func findHeader(head []byte, expected []string) header {
	separators := ",;\t"
	if match := separatorLine.FindSubmatch(head); match != nil && match[1][0] != '"' {
		separators = string(match[1])
	}
	var best header
	for _, separator := range separators {
		candidates := candidateHeaders(head, separator, expected)
		for i, row := range candidates {
			if cmp.Or(row.matches-best.matches, row.filled-best.filled) > 0 {
				best = row
				best.allowTrailingSeparators(candidates[i+1:])
			}
		}
	}
	return best
}

func candidateHeaders(head []byte, separator rune, expected []string) []header {
	in := newRecordReader(bytes.NewReader(head), separator)
	var rows []header
	for counted := 0; counted < headerRows; {
		cells, err := in.read()
		if errors.Is(err, io.EOF) {
			break
		}
		if len(cells) == 1 && cells[0] == "" && err == nil {
			continue
		}
		if counted++; err != nil {
			continue
		}
		row := header{separator: separator, line: in.line, names: slices.Clone(cleaned(cells)), maxCells: len(cells)}
		folded := map[string]bool{}
		for _, name := range row.names {
			row.filled += min(len(name), 1)
			folded[cmp.Or(score.FoldIdentifier(name), name)] = true
		}
		for _, name := range expected {
			if folded[cmp.Or(score.FoldIdentifier(name), name)] {
				row.matches++
			}
		}
		if row.filled > 0 {
			rows = append(rows, row)
		}
	}
	return rows
}

// allowTrailingSeparators accepts more cells than the header has when the rows agree on it.
// In one row alone, an extra cell means that a separator in some text has shifted the others.
func (h *header) allowTrailingSeparators(rows []header) {
	if len(rows) > 1 {
		narrowest := slices.MinFunc(rows, func(a, b header) int { return a.maxCells - b.maxCells })
		h.maxCells = max(h.maxCells, narrowest.maxCells)
	}
}

// columns names the header's columns, and checks them against the options and the schema.
func (h header) columns(options Options, want schema) ([]*column, error) {
	tooLong := func(name string) bool { return len(name) > maxNameBytes }
	if len(h.names) > maxColumns || slices.ContainsFunc(h.names, tooLong) {
		return nil, faultAt(h.line, "the header is past the limit of %d columns with names of %d bytes", maxColumns,
			maxNameBytes)
	}
	for _, name := range slices.Sorted(maps.Values(options.Map)) {
		if findColumn(h.names, name) < 0 {
			return nil, unknownColumn("--map", name, h.names)
		}
	}
	defaults := make([]string, len(h.names))
	for i, name := range h.names {
		defaults[i] = cmp.Or(fieldName(name, want.known), "column_"+strconv.Itoa(i+1))
	}
	var columns []*column
	byField := map[string]*column{}
	for _, p := range place(h.names, defaults, options.Map) {
		if twin := byField[p.field]; twin != nil {
			return nil, faultAt(h.line, "columns %d (%.60q) and %d (%.60q) are both the field %s; rename one",
				twin.index+1, h.names[twin.index], p.index+1, h.names[p.index], p.field)
		}
		byField[p.field] = newColumn(p, want)
		columns = append(columns, byField[p.field])
	}
	for _, group := range want.required {
		if !slices.ContainsFunc(group, func(field string) bool { return byField[field] != nil || options.Set[field] != "" }) {
			return nil, faultAt(h.line, "there is no %s column among %s; choose one with --map %s=COLUMN, "+
				"or give --columns if the file has no header",
				strings.Join(group, " or "), listed(h.names), group[0])
		}
	}
	return columns, h.keepAsText(columns, options.Text)
}

// keepAsText takes the names of columns or of their fields.
func (h header) keepAsText(columns []*column, names []string) error {
	for _, name := range names {
		index, found := findColumn(h.names, name), false
		for _, c := range columns {
			if c.index == index || c.field == name {
				c.keepAsText()
				found = true
			}
		}
		if !found {
			return unknownColumn("--text", name, h.names)
		}
	}
	return nil
}
