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

const (
	mostFaults   = 100
	chunkEntries = 4096
)

// ownReader reads a user's own file, in which each row is an entry.
type ownReader struct {
	order   dateOrder
	columns []*ownColumn
	chunks  [][]lists.Entry // one growing slice would be copied over and over
	count   int
	entries []lists.Entry // all chunks, at the end
	faults  score.Diagnostics

	// What only the whole file can settle.
	plainAliases  bool       // some row shows how aliases are separated
	suspect       *ownColumn // a column that was not recognised, and seems to hold names
	suspectSample string
}

func newOwnReader(options files.Options) *ownReader {
	return &ownReader{order: dateOrder(options.DateOrder)}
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
	if !r.has(asAliases) && text.HasColumns([]string{"ent_num", "SDN_Name", "Call_Sign"}) { // sdn.csv, given a header
		return File{}, errOFACIncomplete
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
	if entry, ok := asDownloaded(object, keys); ok {
		r.plainAliases = true
		return r.keep(entry)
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
	return len(r.faults) < mostFaults && r.count <= mostEntries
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
	r.plainAliases = r.plainAliases || row.plainAliases
	return r.keep(entry)
}

func (r *ownReader) keep(entry lists.Entry) error {
	if r.count++; r.count > mostEntries {
		return errTooManyEntries
	}
	if last := len(r.chunks) - 1; last < 0 || len(r.chunks[last]) == cap(r.chunks[last]) {
		r.chunks = append(r.chunks, make([]lists.Entry, 0, min(r.count, chunkEntries)))
	}
	last := &r.chunks[len(r.chunks)-1]
	*last = append(*last, entry)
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
	object := make([]byte, 0, 512) // on the stack; the result is a copy of the right size
	put := func(key string, v value) {
		object, _ = jsontext.AppendQuote(append(object, ','), key) // the text was checked to be UTF-8
		if object = append(object, ':'); v.json == nil {
			object, _ = jsontext.AppendQuote(object, v.text)
		}
		object = append(object, v.json...)
	}
	// An object with `fields` has them there, as a download does.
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
	if len(object) == 0 {
		return nil, nil
	}
	object[0] = '{'
	fields := slices.Concat(object, []byte("}"))
	if values[0].json != nil {
		if _, err := score.DecodeJSON(fields); err != nil { // as a script will read them
			return nil, err
		}
	}
	return fields, nil
}
