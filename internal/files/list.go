package files

import (
	"cmp"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay-engine/assay/engine/lists"
	"github.com/assay-engine/assay/engine/score"
)

var (
	identifierColumns = []string{"identifiers", "identifier", "national_id", "document"}

	listSchema = schema{
		known:    append([]string{"id", "ent_num", "name", "aliases", "fields"}, identifierColumns...),
		required: [][]string{append([]string{"name"}, identifierColumns...)},
		allText:  true,
	}
)

// ListEntries reads a whole watch list, or gives its faults as [score.Diagnostics].
func ListEntries(in io.ReadSeeker, options Options) ([]lists.Entry, error) {
	const mostFaults = 100
	var entries []lists.Entry
	var faults score.Diagnostics
	for row, err := range rows(in, options, listSchema) {
		var entry lists.Entry
		if err == nil {
			entry, err = readEntry(row)
		}
		if err == nil {
			entries = append(entries, entry)
		} else if faults = append(faults, score.DiagnosticsOf(err)...); len(faults) >= mostFaults {
			break
		}
	}
	if faults != nil {
		return nil, faults
	}
	return entries, nil
}

func readEntry(row Row) (lists.Entry, error) {
	var entry lists.Entry
	keys, values, ok := splitObject(row.JSON)
	if !ok {
		if _, err := score.DecodeJSON(row.JSON); err != nil {
			return entry, faultAt(row.Line, "%v", err)
		}
		return entry, faultAt(row.Line, "an entry must be a JSON object")
	}
	others := newObject(0)
	for i, key := range keys {
		var err error
		switch field, value := fieldName(key, listSchema.known), values[i]; {
		case field == "id":
			entry.ID, err = scalar(value)
		case field == "name":
			entry.Name, err = scalar(value)
		case field == "aliases":
			entry.Aliases, err = several(value)
		case slices.Contains(identifierColumns, field):
			entry.Identifiers, err = appendIdentifiers(entry.Identifiers, value)
		case field == "fields" && value.Kind() == '{':
			inner, innerValues, _ := splitObject(value)
			for j, key := range inner {
				others = others.with(key, innerValues[j])
			}
		case field == "ent_num": // OFAC's name for an id
			id, _ := scalar(value)
			entry.ID = cmp.Or(entry.ID, id)
			fallthrough
		default:
			others = others.with(key, value)
		}
		if err != nil {
			return entry, score.Diagnostic{Line: row.Line, Field: key, Message: err.Error()}
		}
	}
	if len(others) > 1 {
		entry.Fields = others.close()
		if _, err := score.DecodeJSON(entry.Fields); err != nil { // as a script will read them
			return entry, faultAt(row.Line, "%v", err)
		}
	}
	if entry.Name == "" && len(entry.Identifiers) == 0 {
		return entry, faultAt(row.Line, "an entry needs a name or an identifier")
	}
	return entry, nil
}

// scalar gives a string, or a number as it was written.
func scalar(value jsontext.Value) (string, error) {
	if value.Kind() == '0' {
		return string(value), nil
	}
	var text string
	if json.Unmarshal(value, &text) != nil {
		return "", fmt.Errorf("%.60s must be a string, in quotes", value)
	}
	return strings.TrimSpace(text), nil
}

// A list that is not JSON, such as Python's, would otherwise pass for one value that nothing ever matches.
var startsAsList = regexp.MustCompile(`^\[\s*(["'\]{\[]|null\b|\d[\d.]*\s*(,|]$))`)

// several gives the values of a JSON list, which may stand in a cell, or of a text in which "|" separates them.
func several(value jsontext.Value) ([]string, error) {
	if value.Kind() != '[' {
		cell, err := scalar(value)
		if err != nil {
			return nil, err
		}
		if !startsAsList.MatchString(cell) {
			texts := strings.Split(cell, "|")
			for i := range texts {
				texts[i] = strings.TrimSpace(texts[i])
			}
			return slices.DeleteFunc(texts, isBlank), nil
		}
		value = jsontext.Value(cell)
	}
	var items []jsontext.Value
	if json.Unmarshal(value, &items) != nil {
		return nil, fmt.Errorf(`%.60s is not a JSON list; write ["A", "B"] or A|B`, value)
	}
	texts := make([]string, len(items))
	for i, item := range items {
		var err error
		if texts[i], err = scalar(item); err != nil {
			return nil, err
		}
	}
	return slices.DeleteFunc(texts, isBlank), nil
}

// labelled matches an identifier with its scheme and country, as in "Tax ID No. 7724244406 (Russia)".
var labelled = regexp.MustCompile(`^(?:alt\. )?(?:[^\d(]*(?:Number|No\.|ID|#|R\.F\.C\.|SWIFT/BIC|D-U-N-S) +)?(.+?)(?: \(\D+\))?(?: (?:issued|expires) .*)?$`)

// appendIdentifiers adds each identifier as written and also without its label, which is how a script will look it up.
func appendIdentifiers(identifiers []string, value jsontext.Value) ([]string, error) {
	written, err := several(value)
	for _, identifier := range written {
		if mangledShape.MatchString(identifier) {
			return nil, score.Diagnostic{Message: mangled(identifier)}
		}
		identifiers = append(identifiers, identifier)
		if match := labelled.FindStringSubmatch(identifier); match != nil && match[1] != identifier {
			identifiers = append(identifiers, match[1])
		}
	}
	return identifiers, err
}
