package lists

import "github.com/go-json-experiment/json/jsontext"

// Kind is what sort of party an entry is. It is empty where the list does not say.
type Kind string

// The kinds of entry.
const (
	Person   Kind = "person"
	Company  Kind = "company" // any organisation
	Vessel   Kind = "vessel"
	Aircraft Kind = "aircraft"
)

// Entry is one listed party. It needs a name or an identifier.
type Entry struct {
	ID          string         `json:"id"`
	Name        string         `json:"name"`
	Aliases     []string       `json:"aliases"`
	Identifiers []string       `json:"identifiers"`
	Kind        Kind           `json:"kind,omitempty"`
	BirthDates  []string       `json:"birth_dates,omitempty"`  // YYYY, YYYY-MM, YYYY-MM-DD, or a range A/B of those
	Countries   []string       `json:"countries,omitempty"`    // ISO 3166 codes, or as written where there is none
	WeakAliases []string       `json:"weak_aliases,omitempty"` // too vague to match on their own
	Fields      jsontext.Value `json:"fields,omitzero"`        // the other columns, as an object
}
