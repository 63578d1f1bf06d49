package lists

import (
	"encoding/binary"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay-engine/assay/engine/names"
	"github.com/assay-engine/assay/engine/score"
)

// Kind is what sort of party an entry is. It is empty where the list does not say.
type Kind string

// The kinds of entry.
const (
	Person   Kind = "person"
	Company  Kind = "company" // any organisation
	Vessel   Kind = "vessel"
	Aircraft Kind = "aircraft"
)

var kinds = []Kind{Person, Company, Vessel, Aircraft}

// ofName says how names of this kind are compared.
func (k Kind) ofName() names.Kind {
	switch k {
	case "":
		return names.Unknown
	case Person:
		return names.Person
	default:
		return names.Company
	}
}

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

// Names gives the texts by which a search finds the entry: its name and aliases, and no weak alias.
func (e Entry) Names() []string {
	return slices.DeleteFunc(slices.Concat([]string{e.Name}, e.Aliases), func(name string) bool { return name == "" })
}

// keys gives the folded identifiers by which a look-up finds the entry.
func (e Entry) keys() (keys []string) {
	for _, identifier := range e.Identifiers {
		key := score.FoldIdentifier(identifier)
		if key != "" {
			keys = append(keys, key)
		}
		// A ship's number is written both with and without "IMO".
		if number := strings.TrimPrefix(key, "IMO"); e.Kind == Vessel && len(number) == imoDigits {
			keys = append(keys, number, "IMO"+number)
		}
	}
	return keys
}

const imoDigits = 7

// withFields lets a script read hit.fields.program without a check.
func (e Entry) withFields() Entry {
	if len(e.Fields) == 0 {
		e.Fields = jsontext.Value("{}")
	}
	return e
}

// pack appends the entry as texts that each follow their length. That form is only ever in memory, where it takes
// a fraction of the struct's size and gives the garbage collector no pointer to follow.
func (e Entry) pack(out []byte) []byte {
	put := func(text string) { out = append(binary.AppendUvarint(out, uint64(len(text))), text...) }
	put(e.ID)
	put(e.Name)
	put(string(e.Kind))
	for _, texts := range [...][]string{e.Aliases, e.Identifiers, e.BirthDates, e.Countries, e.WeakAliases} {
		out = binary.AppendUvarint(out, uint64(len(texts)))
		for _, text := range texts {
			put(text)
		}
	}
	return append(out, e.Fields...)
}

func unpack(packed string) Entry {
	e, fields := unpackHead(packed)
	if fields != "" {
		e.Fields = jsontext.Value(fields)
	}
	return e
}

// unpackHead leaves the fields, which may be long, uncopied.
func unpackHead(packed string) (e Entry, fields string) {
	in := unpacker(packed)
	e.ID, e.Name, e.Kind = in.text(), in.text(), Kind(in.text())
	e.Aliases, e.Identifiers = in.texts(), in.texts()
	e.BirthDates, e.Countries, e.WeakAliases = in.texts(), in.texts(), in.texts()
	return e, string(in)
}

// unpacker is what is left to read of a packed entry.
type unpacker string

func (u *unpacker) number() int {
	number, size := binary.Uvarint([]byte((*u)[:min(len(*u), binary.MaxVarintLen64)]))
	*u = (*u)[size:]
	return int(number)
}

func (u *unpacker) text() string {
	length := u.number()
	text := (*u)[:length]
	*u = (*u)[length:]
	return string(text)
}

func (u *unpacker) texts() []string {
	count := u.number()
	if count == 0 {
		return nil
	}
	texts := make([]string, count)
	for i := range texts {
		texts[i] = u.text()
	}
	return texts
}
