package listfile

import (
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/assay-engine/assay/engine/lists"
	"github.com/assay-engine/assay/engine/score"
)

// parties gathers a publisher's entries by id, since one entry may be spread over many rows or files.
type parties struct {
	byID  map[string]*party
	order []*party

	rowsRepeatNames bool // by the layout, and not because the publisher lists a name twice
}

// party is an entry that is still being read. It copies what it keeps, so that it holds on to no whole row.
type party struct {
	lists.Entry
	fields       map[string][]string
	nameID       int  // the EU's id of the name
	repeats      int  // how often a name was given again
	unknownBirth bool // a date could not be read, so the others must rule nobody out
}

// get adds the party if it is new. One with no id always is.
func (ps *parties) get(id string) *party {
	if p := ps.byID[id]; p != nil && id != "" {
		return p
	}
	if ps.byID == nil {
		ps.byID = map[string]*party{}
	}
	p := &party{Entry: lists.Entry{ID: strings.Clone(id)}, fields: map[string][]string{}}
	ps.byID[p.ID], ps.order = p, append(ps.order, p)
	return p
}

func (ps *parties) file(format string) (File, error) {
	if len(ps.order) > mostEntries {
		return File{}, errTooManyEntries
	}
	file := File{Entries: make([]lists.Entry, len(ps.order)), Summary: Summary{Format: format}}
	unknownBirths := 0
	for i, p := range ps.order {
		var err error
		if file.Entries[i], err = p.finish(); err != nil {
			return File{}, err
		}
		if !ps.rowsRepeatNames {
			file.Summary.RepeatedNames += p.repeats
		}
		if p.unknownBirth {
			unknownBirths++
		}
	}
	file.Summary.noteUnknownBirths(unknownBirths)
	return file, nil
}

// finish sorts the values, so that an edition with its rows in another order changes no entry.
func (p *party) finish() (lists.Entry, error) {
	for _, values := range [][]string{p.Aliases, p.WeakAliases, p.Identifiers, p.BirthDates, p.Countries} {
		slices.Sort(values)
	}
	// An entry is always found by some name, whatever the publisher calls it.
	for _, others := range []*[]string{&p.Aliases, &p.WeakAliases} {
		if p.Name == "" && len(*others) > 0 {
			p.Name, *others = (*others)[0], (*others)[1:]
		}
	}
	if p.Name == "" {
		return lists.Entry{}, fmt.Errorf("the entry %q has no name; the file is damaged, or of a new layout", p.ID)
	}
	if p.unknownBirth {
		p.BirthDates = nil
	}
	if len(p.fields) == 0 {
		return p.Entry, nil
	}
	fields := make(map[string]string, len(p.fields))
	for key, values := range p.fields {
		slices.Sort(values)
		fields[key] = strings.Join(values, "; ")
	}
	var err error
	p.Fields, err = json.Marshal(fields, json.Deterministic(true))
	return p.Entry, err
}

// joinWords joins the parts of a name with single spaces.
func joinWords(parts ...string) string {
	return strings.Join(strings.Fields(strings.Join(parts, " ")), " ")
}

// has stops looking past the limit, where the list will be refused, so that the refusal comes quickly.
func has(values []string, value string) bool {
	return len(values) <= mostValues && slices.Contains(values, value)
}

func appendNew(values []string, value string) []string {
	if value == "" || has(values, value) {
		return values
	}
	return append(values, strings.Clone(value))
}

// addName takes the first name as the entry's own, and any other as an alias.
func (p *party) addName(name string) {
	if p.Name != "" {
		p.addAlias(name, false)
		return
	}
	p.Name = strings.Clone(joinWords(name))
	if i := slices.Index(p.Aliases, p.Name); i >= 0 {
		p.Aliases = slices.Delete(p.Aliases, i, i+1)
		p.repeats++
	}
}

func (p *party) addAlias(alias string, weak bool) {
	switch alias = joinWords(alias); {
	case alias == "":
	case weak:
		if alias != p.Name {
			p.WeakAliases = appendNew(p.WeakAliases, alias)
		}
	case alias == p.Name || has(p.Aliases, alias):
		p.repeats++
	default:
		p.Aliases = append(p.Aliases, strings.Clone(alias))
	}
}

func (p *party) addIdentifiers(identifiers ...string) {
	for _, identifier := range identifiers {
		identifier = strings.TrimSpace(identifier)
		p.Identifiers = appendNew(appendNew(p.Identifiers, identifier), withoutLabel(identifier))
	}
}

// addBirthDate takes a date in any spelling. Publishers put the day first.
func (p *party) addBirthDate(text string) {
	dates, ok := readBirthDate(text, dayFirst)
	if !ok {
		p.unknownBirth = true
		p.addField("birth_date", text)
	}
	for _, date := range dates {
		p.BirthDates = appendNew(p.BirthDates, date)
	}
}

func (p *party) addCountries(countries ...string) {
	for _, country := range countries {
		p.Countries = appendNew(p.Countries, countryOf(country))
	}
}

func (p *party) addField(key string, values ...string) {
	for _, value := range values {
		if value = strings.TrimSpace(value); value != "" {
			p.fields[key] = appendNew(p.fields[key], value)
		}
	}
}

// namibia is a country only in capitals: the UN writes "na" where it knows none.
const namibia = "NA"

var noCountry = []string{"", "00", "na", "n/a", "unknown", "undetermined", "none identified"}

// countryOf gives a country's code, or else the text as written.
func countryOf(text string) string {
	if text = strings.TrimSpace(text); text != namibia && slices.Contains(noCountry, strings.ToLower(text)) {
		return ""
	}
	if code, ok := score.CountryCode(text); ok {
		return code
	}
	return text
}

// kindOf is empty for a word that leaves any doubt, since a wrong kind would rule out a true match.
func kindOf(word string) lists.Kind {
	switch score.FoldIdentifier(word) {
	case "PERSON", "INDIVIDUAL", "NATURALPERSON":
		return lists.Person
	case "COMPANY", "ENTITY", "ENTERPRISE", "ORGANIZATION", "ORGANISATION", "PUBLICBODY", "LEGALPERSON":
		return lists.Company
	case "VESSEL", "SHIP":
		return lists.Vessel
	case "AIRCRAFT", "AIRPLANE":
		return lists.Aircraft
	}
	return ""
}
