package listfile

import (
	"fmt"
	"strings"

	"github.com/assay-engine/assay/engine/lists"
)

// Summary says what was read, so that people can see that it is what they meant.
type Summary struct {
	Format        string             `json:"format"`
	Entries       int                `json:"entries"`
	Names         int                `json:"names"`                   // names and aliases, but no weak alias
	RepeatedNames int                `json:"repeated_names,omitzero"` // those of them that an entry had already
	WeakAliases   int                `json:"weak_aliases"`
	Identifiers   int                `json:"identifiers"`
	BirthDates    int                `json:"birth_dates"`       // the entries that have one
	Kinds         map[lists.Kind]int `json:"kinds"`             // without the entries whose kind is not known
	Columns       []Column           `json:"columns,omitempty"` // of a user's own file
	Notes         []string           `json:"notes,omitempty"`
}

// Column is what a column, or a JSON key, was taken for.
type Column struct {
	Name string `json:"name"`
	As   string `json:"as"` // such as "name", "last_name", "identifiers" or "fields"
}

// Summarize counts entries that came from no file.
func Summarize(format string, entries []lists.Entry) Summary {
	summary := Summary{Format: format}
	summary.count(entries)
	return summary
}

func (s *Summary) count(entries []lists.Entry) {
	s.Entries, s.Names, s.Kinds = len(entries), s.RepeatedNames, map[lists.Kind]int{}
	for i := range entries {
		entry := &entries[i]
		s.Names += min(len(entry.Name), 1) + len(entry.Aliases)
		s.WeakAliases += len(entry.WeakAliases)
		s.Identifiers += len(entry.Identifiers)
		s.BirthDates += min(len(entry.BirthDates), 1)
		if entry.Kind != "" {
			s.Kinds[entry.Kind]++
		}
	}
}

// String is the summary as one line for people.
func (s Summary) String() string {
	parts := []string{fmt.Sprintf("%s: entries %d, names %d, weak aliases %d, identifiers %d, with a birth date %d",
		s.Format, s.Entries, s.Names, s.WeakAliases, s.Identifiers, s.BirthDates)}
	var taken, others []string
	for _, column := range s.Columns {
		if column.As != string(asField) {
			taken = append(taken, fmt.Sprintf("%q as %s", column.Name, column.As))
		} else {
			others = append(others, column.Name)
		}
	}
	if taken != nil {
		parts = append(parts, "read "+strings.Join(taken, ", "))
	}
	if others != nil {
		const most = 20
		parts = append(parts, fmt.Sprintf("not searched: %.60q", others[:min(len(others), most)]))
	}
	return strings.Join(append(parts, s.Notes...), "; ")
}
