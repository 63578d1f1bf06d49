package listfile

import (
	"slices"

	"github.com/assay-engine/assay/engine/lists"
	"github.com/assay-engine/assay/internal/files"
)

// finish refuses a file whose names would be left unread, for such a list clears those whom it names.
func (r *ownReader) finish(format string) (File, error) {
	if r.faults != nil {
		return File{}, r.faults
	}
	if r.suspect != nil && !r.has(asName, asSpareName, asLastName) {
		return File{}, faultAt(0, `no column was taken for the name, but %q holds %.60q; call it "name" or give `+
			`--map name=COLUMN, or call it "note" if it holds no names`, r.suspect.name, r.suspectSample)
	}
	r.entries, r.chunks = slices.Concat(r.chunks...), nil
	file := File{Entries: r.entries, Summary: Summary{Format: format}}
	for _, column := range r.columns {
		if unclearNames.MatchString(squash(column.field)) {
			return File{}, faultAt(0, `the column %q may hold whole names or parts of them; `+
				`call it "alias", "first_name" or "last_name", or join the parts`, column.name)
		}
		file.Summary.Columns = append(file.Summary.Columns, Column{column.name, string(column.role)})
	}
	if !r.plainAliases {
		r.splitAliasesAtCommas(&file.Summary)
	}
	r.settleBirthDates(&file.Summary)
	return file, nil
}

// splitAliasesAtCommas reads "Globex Trading, Initech Exports" both as one alias and as two.
func (r *ownReader) splitAliasesAtCommas(summary *Summary) {
	split := false
	for i := range r.entries {
		entry := &r.entries[i]
		for _, alias := range entry.Aliases {
			for _, part := range commaParts(alias, isWholeName) {
				entry.Aliases, split = appendNew(entry.Aliases, part), true
			}
		}
	}
	if split {
		summary.Notes = append(summary.Notes,
			`aliases with commas were read both whole and in parts: separate them with "|"`)
	}
}

// settleBirthDates lets one date such as 25/03/1970 decide the order of all. With none,
// 01/02/1970 is kept as both days.
func (r *ownReader) settleBirthDates(summary *Summary) {
	if r.order == eitherFirst {
		var onlyDayFirst, onlyMonthFirst bool
		for i := range r.entries {
			for _, text := range r.entries[i].BirthDates {
				if lists.ValidBirthDate(text) {
					continue
				}
				dmy, mdy := files.Days(text)
				onlyDayFirst = onlyDayFirst || dmy != "" && mdy == ""
				onlyMonthFirst = onlyMonthFirst || mdy != "" && dmy == ""
			}
		}
		if onlyDayFirst && !onlyMonthFirst {
			r.order = dayFirst
		} else if onlyMonthFirst && !onlyDayFirst {
			r.order = monthFirst
		}
	}
	unknown := 0
	for i := range r.entries {
		entry := &r.entries[i]
		texts := entry.BirthDates
		if len(texts) == 1 && isPlainBirthDate(texts[0]) {
			continue
		}
		entry.BirthDates = nil
		for _, text := range texts {
			dates, ok := readBirthDate(text, r.order)
			if !ok {
				entry.BirthDates = nil
				unknown++
				break
			}
			for _, date := range dates {
				entry.BirthDates = appendNew(entry.BirthDates, date)
			}
		}
	}
	summary.noteUnknownBirths(unknown)
}
