package listfile

import (
	"cmp"
	"slices"
	"strings"

	"github.com/assay-engine/assay/engine/lists"
	"github.com/assay-engine/assay/internal/files"
)

// ownRow is what the columns of one row have said so far.
type ownRow struct {
	lists.Entry
	names                      []string
	spare, first, middle, last string
	plainAliases               bool
}

func (r *ownRow) take(column *ownColumn, v value) error {
	switch column.role {
	case asField:
		return nil
	case asAliases, asWeakAliases, asIdentifiers:
		texts, plain, err := v.several(files.IsBlank)
		if err != nil {
			return err
		}
		return r.takeSeveral(column.role, texts, plain)
	case asKind, asBirthDates, asCountries:
		// These only rule matches out, so a value of another shape can be left to the fields.
		texts, plain, _ := v.several(func(text string) bool { return text != namibia && files.IsBlank(text) })
		return r.takeSeveral(column.role, texts, plain)
	}
	text, err := v.scalar()
	if err != nil && column.role != asSpareName {
		return err
	}
	if text != "" && (column.main || column.role == asLastName || !files.IsBlank(text)) { // "Na" is a surname
		r.takeOne(column, text)
	}
	return nil
}

func (r *ownRow) takeOne(column *ownColumn, text string) {
	switch column.role {
	case asID:
		if r.ID == "" || column.main {
			r.ID = text
		}
	case asName:
		if column.main {
			r.names = slices.Insert(r.names, 0, text)
		} else {
			r.names = append(r.names, text)
		}
	case asSpareName:
		r.spare = cmp.Or(r.spare, text)
	case asFirstName:
		r.first = joinWords(r.first, text)
	case asMiddleName:
		r.middle = joinWords(r.middle, text)
	default:
		r.last = joinWords(r.last, text)
	}
}

func (r *ownRow) takeSeveral(role role, texts []string, plain bool) error {
	for _, text := range texts {
		switch role {
		case asAliases:
			r.Aliases, r.plainAliases = append(r.Aliases, text), r.plainAliases || plain
		case asWeakAliases:
			r.WeakAliases = append(r.WeakAliases, text)
		case asIdentifiers:
			if err := files.CheckIdentifier(text); err != nil {
				return err
			}
			r.Identifiers = appendNew(r.Identifiers, text)
			r.Identifiers = appendNew(r.Identifiers, withoutLabel(text))
			if !plain {
				for _, part := range commaParts(text, isWholeNumber) {
					r.Identifiers = appendNew(r.Identifiers, withoutLabel(part))
				}
			}
		case asKind:
			r.Kind = cmp.Or(r.Kind, kindOf(text))
		case asBirthDates:
			r.BirthDates = append(r.BirthDates, text) // as written, until the whole file is read
		default:
			parts := commaParts(text, isCountry)
			if parts == nil {
				parts = []string{text}
			}
			for _, country := range parts {
				r.Countries = appendNew(r.Countries, countryOf(country))
			}
		}
	}
	return nil
}

// entry puts the names together. A column "name" beside only a first or only a last name holds the other part.
func (r *ownRow) entry() lists.Entry {
	switch part := r.first + r.last; {
	case part == "":
	case len(r.names) == 0 || r.first != "" && r.last != "":
		r.names = appendNew(r.names, joinWords(r.first, r.middle, r.last))
	case !hasWords(r.names[0], part):
		r.names[0] = joinWords(cmp.Or(r.first, r.names[0]), r.middle, cmp.Or(r.last, r.names[0]))
	}
	if len(r.names) == 0 {
		r.Name = r.spare
		return r.Entry
	}
	r.Name = r.names[0]
	for _, other := range r.names[1:] {
		if other != r.Name {
			r.Aliases = appendNew(r.Aliases, other)
		}
	}
	return r.Entry
}

func hasWords(name, part string) bool {
	spaced := func(text string) string {
		return " " + joinWords(strings.ToLower(strings.ReplaceAll(text, ",", " "))) + " "
	}
	return strings.Contains(spaced(name), spaced(part))
}
