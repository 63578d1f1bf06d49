package listfile

import (
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay-engine/assay/engine/lists"
	"github.com/assay-engine/assay/engine/score"
)

var firstKeys = []string{"id", "name", "aliases", "identifiers"}

// asDownloaded reads an object that is just as a download writes an entry. Its values have been cleaned once, and a
// second time could change them: Namibia's "NA" would be taken for a blank.
func asDownloaded(object jsontext.Value, keys []string) (entry lists.Entry, ok bool) {
	if len(keys) <= len(firstKeys) || !slices.Equal(keys[:len(firstKeys)], firstKeys) || keys[len(keys)-1] != "fields" {
		return entry, false
	}
	if json.Unmarshal(object, &entry, json.RejectUnknownMembers(true)) != nil || entry.Fields.Kind() != '{' {
		return entry, false
	}
	if _, err := score.DecodeJSON(entry.Fields); err != nil { // as a script will read them
		return entry, false
	}
	for _, identifier := range entry.Identifiers { // a file of one's own may have this shape too
		entry.Identifiers = appendNew(entry.Identifiers, withoutLabel(identifier))
	}
	if string(entry.Fields) == "{}" {
		entry.Fields = nil
	}
	return entry, entry.Kind == kindOf(string(entry.Kind)) && (entry.Name != "" || len(entry.Identifiers) > 0)
}
