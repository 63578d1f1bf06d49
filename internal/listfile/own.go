package listfile

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay-engine/assay/engine/lists"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/files"
)

const mostFaults = 100

// ownReader reads a user's own file, in which each row is an entry.
type ownReader struct {
	order   dateOrder
	columns []*ownColumn
	entries []lists.Entry
	faults  score.Diagnostics

	// What only the whole file can settle.
	births        map[int][]string // by entry, as written
	plainAliases  bool             // some row shows how aliases are separated
	suspect       *ownColumn       // a column that was not recognised, and seems to hold names
	suspectSample string
}

func newOwnReader(options files.Options) *ownReader {
	return &ownReader{order: dateOrder(options.DateOrder), births: map[int][]string{}}
}

func readOwnTable(text *files.Text, options files.Options) (File, error) {
	table, err := text.Table(headerWords)
	if err != nil {
		return File{}, err
	}
	fields, err := table.Fields()
	if err != nil {
		return File{}, err
	}
	r := newOwnReader(options)
	for _, field := range fields {
		r.columns = append(r.columns, newOwnColumn(table.Names()[field.Index], field.Name, table.Names()))
	}
	if !r.has(asName, asSpareName, asLastName, asIdentifiers) {
		return File{}, faultAt(table.Line(), "there is no name or identifiers column among %.500q; "+
			"rename one, or choose one with --map name=COLUMN", table.Names())
	}
	values := make([]value, len(fields))
	for cells, err := range table.Rows() {
		if err == nil {
			for i, field := range fields {
				values[i] = value{text: cells.Values[field.Index]}
			}
			err = r.add(r.columns, values)
		}
		if !r.goOn(cells.Line, err) {
			break
		}
	}
	return r.finish("CSV")
}

func readOwnJSON(text *files.Text, options files.Options) (File, error) {
	r := newOwnReader(options)
	byKey := map[string]*ownColumn{}
	for row, err := range text.Objects() {
		if err == nil {
			err = r.addObject(row.JSON, byKey)
		}
		if !r.goOn(row.Line, err) {
			break
		}
	}
	return r.finish("JSON")
}

func (r *ownReader) addObject(object jsontext.Value, byKey map[string]*ownColumn) error {
	keys, members, ok := files.SplitObject(object)
	if !ok {
		if _, err := score.DecodeJSON(object); err != nil {
			return errors.New(err.Error()) // its position is not one in the file
		}
		return errors.New("an entry must be a JSON object")
	}
	columns, values := make([]*ownColumn, len(keys)), make([]value, len(keys))
	for i, key := range keys {
		if byKey[key] == nil {
			byKey[key] = newOwnColumn(key, key, keys)
			r.columns = append(r.columns, byKey[key])
		}
		columns[i], values[i] = byKey[key], value{json: members[i]}
	}
	return r.add(columns, values)
}

// goOn notes a row's fault, if it has one, and reports whether there is room for more.
func (r *ownReader) goOn(line int, err error) bool {
	if err != nil {
		for _, fault := range score.DiagnosticsOf(err) {
			fault.Line = cmp.Or(fault.Line, line)
			r.faults = append(r.faults, fault)
		}
	}
	return len(r.faults) < mostFaults
}

func (r *ownReader) has(roles ...role) bool {
	return slices.ContainsFunc(r.columns, func(c *ownColumn) bool { return slices.Contains(roles, c.role) })
}

func (r *ownReader) add(columns []*ownColumn, values []value) error {
	var row ownRow
	for i, column := range columns {
		if err := row.take(column, values[i]); err != nil {
			return score.Diagnostic{Field: column.name, Message: err.Error()}
		}
	}
	entry := row.entry()
	if entry.Name == "" {
		r.lookForNames(columns, values)
		if len(entry.Identifiers) == 0 {
			return errors.New("an entry needs a name or an identifier")
		}
	}
	var err error
	if entry.Fields, err = fieldsOf(columns, values); err != nil {
		return errors.New(err.Error())
	}
	if row.births != nil {
		r.births[len(r.entries)] = row.births
	}
	r.plainAliases = r.plainAliases || row.plainAliases
	r.entries = append(r.entries, entry)
	return nil
}

func (r *ownReader) lookForNames(columns []*ownColumn, values []value) {
	for i, column := range columns {
		if r.suspect != nil || column.role != asField {
			continue
		}
		text, _ := values[i].scalar() // what is no text is no name
		if name := squash(column.field); text != "" && !prose.MatchString(name) &&
			(strings.Contains(name, "name") || twoWords.MatchString(text)) {
			r.suspect, r.suspectSample = column, text
		}
	}
}

// fieldsOf gives the columns that scripts find in `fields`.
func fieldsOf(columns []*ownColumn, values []value) (jsontext.Value, error) {
	var object []byte
	put := func(key string, v value) {
		object, _ = jsontext.AppendQuote(append(object, ','), key) // the text was checked to be UTF-8
		if object = append(object, ':'); v.json == nil {
			object, _ = jsontext.AppendQuote(object, v.text)
		}
		object = append(object, v.json...)
	}
	// An object with `fields` is an entry as Assay writes it, and reads back unchanged.
	nested := slices.IndexFunc(columns, func(c *ownColumn) bool { return strings.EqualFold(c.field, "fields") })
	if nested >= 0 && values[nested].json.Kind() != '{' {
		nested = -1
	}
	for i, column := range columns {
		switch v := values[i]; {
		case i == nested:
			keys, members, _ := files.SplitObject(v.json)
			for j, key := range keys {
				put(key, value{json: members[j]})
			}
		case nested >= 0 && column.role != asField && column.field == string(column.role):
		case column.inFields && (v.json != nil || v.text != ""):
			put(column.field, v)
		}
	}
	if object == nil {
		return nil, nil
	}
	object[0] = '{'
	object = slices.Concat(object, []byte("}"))
	if values[0].json != nil {
		if _, err := score.DecodeJSON(object); err != nil { // as a script will read them
			return nil, err
		}
	}
	return object, nil
}

// finish refuses a file whose names would be left unread, for such a list clears those whom it names.
func (r *ownReader) finish(format string) (File, error) {
	if r.faults != nil {
		return File{}, r.faults
	}
	if r.suspect != nil && !r.has(asName, asSpareName, asLastName) {
		return File{}, faultAt(0, `no column was taken for the name, but %q holds %.60q; call it "name" or give `+
			`--map name=COLUMN, or call it "note" if it holds no names`, r.suspect.name, r.suspectSample)
	}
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
		summary.Notes = append(summary.Notes, `aliases with commas were read both whole and in parts: separate them with "|"`)
	}
}

// settleBirthDates lets one date such as 25/03/1970 decide the order of all. With none, 01/02/1970 is kept as both days.
func (r *ownReader) settleBirthDates(summary *Summary) {
	if r.order == eitherFirst {
		var onlyDayFirst, onlyMonthFirst bool
		for _, texts := range r.births {
			for _, text := range texts {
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
	for i, texts := range r.births {
		entry := &r.entries[i]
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
