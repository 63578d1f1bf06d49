// Package listfile reads a watch list from a file as it comes: a publisher's or a user's own. See docs/lists.md.
//
//   - [Read] knows the format by the content, and summary.go says what was read.
//   - Each publisher has a file: ofac.go and ofac_csv.go, csl.go, un.go, uk.go, eu.go and opensanctions.go.
//     They read through table.go or xml.go, and gather each entry in a party.go.
//   - own.go and own_row.go read a user's own rows, whose columns roles.go knows and whose cells values.go splits.
//     own_finish.go settles what only the whole file shows, and download.go reads what Assay itself wrote.
//   - birth.go and identifier.go read dates of birth and numbers as lists spell them, and ids.go makes ids distinct.
package listfile

import (
	"bytes"
	"fmt"
	"io"

	"github.com/assay-engine/assay/engine/lists"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/files"
)

const (
	mostEntries = 5_000_000
	mostValues  = 5000 // of one sort, in one entry
)

var errTooManyEntries = fmt.Errorf("the list is past the limit of %d entries", mostEntries)

// File is a whole list. Each entry has an id of its own, which the same party has in other editions.
type File struct {
	Entries []lists.Entry
	Summary Summary
}

// Read reads a whole list, or gives its faults as [score.Diagnostics]. No publisher's file needs an option.
// With options.Map, any table is read as a user's own.
func Read(in io.ReadSeeker, options files.Options) (File, error) {
	file, err := read(in, options)
	if err != nil {
		return File{}, score.DiagnosticsOf(err)
	}
	if len(file.Entries) == 0 {
		return File{}, score.Invalid("", "the list has no entries, and would clear every company")
	}
	for i := range file.Entries {
		e := &file.Entries[i]
		most := max(len(e.Aliases), len(e.WeakAliases), len(e.Identifiers), len(e.BirthDates), len(e.Countries))
		if most > mostValues {
			return File{}, score.Invalid("", "%.60q is past the limit of %d values of one sort", e.Name, mostValues)
		}
	}
	assignIDs(file.Entries)
	file.Summary.count(file.Entries)
	return file, nil
}

func read(in io.ReadSeeker, options files.Options) (File, error) {
	ofac, err := findOFACFiles(in, options)
	if err != nil {
		return File{}, err
	}
	if ofac != nil {
		return ofac.read()
	}
	content, err := files.Unpack(in, options)
	if err != nil {
		return File{}, err
	}
	text, err := files.OpenText(content, options)
	if err != nil {
		return File{}, err
	}
	published := len(options.Map) == 0
	switch {
	case bytes.HasPrefix(bytes.TrimSpace(text.Head), []byte("<")):
		return readXML(content)
	case text.IsJSON && published && isFollowTheMoney(text):
		return readFollowTheMoney(text)
	case text.IsJSON:
		return readOwnJSON(text, options)
	case ofacPartOf(text.Head) != "":
		return File{}, errOFACIncomplete
	}
	for _, layout := range layouts {
		if published && text.HasColumns(layout.signature) {
			return layout.read(content, options)
		}
	}
	return readOwnTable(text, options)
}

func faultAt(line int, format string, args ...any) error {
	return score.Diagnostic{Line: line, Message: fmt.Sprintf(format, args...)}
}
