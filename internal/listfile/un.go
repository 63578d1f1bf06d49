package listfile

import (
	"cmp"
	"encoding/xml"
	"slices"
	"strings"
	"unicode"
)

// unEntry is a person or an entity of the UN Security Council's consolidated list.
type unEntry struct {
	XMLName   xml.Name
	DataID    string `xml:"DATAID"`
	Reference string `xml:"REFERENCE_NUMBER"`
	First     string `xml:"FIRST_NAME"`
	Second    string `xml:"SECOND_NAME"`
	Third     string `xml:"THIRD_NAME"`
	Fourth    string `xml:"FOURTH_NAME"`
	Original  string `xml:"NAME_ORIGINAL_SCRIPT"`
	Program   string `xml:"UN_LIST_TYPE"`
	ListedOn  string `xml:"LISTED_ON"`
	Comments  string `xml:"COMMENTS1"`

	PersonAliases   []unAlias `xml:"INDIVIDUAL_ALIAS"`
	EntityAliases   []unAlias `xml:"ENTITY_ALIAS"`
	Nationalities   []string  `xml:"NATIONALITY>VALUE"`
	PersonAddresses []string  `xml:"INDIVIDUAL_ADDRESS>COUNTRY"`
	EntityAddresses []string  `xml:"ENTITY_ADDRESS>COUNTRY"`

	Births []struct {
		Type string `xml:"TYPE_OF_DATE"`
		Date string `xml:"DATE"`
		Year string `xml:"YEAR"`
		From string `xml:"FROM_YEAR"`
		To   string `xml:"TO_YEAR"`
		Note string `xml:"NOTE"`
	} `xml:"INDIVIDUAL_DATE_OF_BIRTH"`
	Documents []struct {
		Number  string `xml:"NUMBER"`
		Issuer  string `xml:"ISSUING_COUNTRY"`
		Country string `xml:"COUNTRY_OF_ISSUE"`
	} `xml:"INDIVIDUAL_DOCUMENT"`
}

type unAlias struct {
	Quality string `xml:"QUALITY"`
	Name    string `xml:"ALIAS_NAME"`
	Birth   string `xml:"DATE_OF_BIRTH"` // that goes with this name
}

func (e *unEntry) addTo(ps *parties) {
	p := ps.get(strings.TrimSpace(cmp.Or(e.DataID, e.Reference)))
	p.Kind = kindOf(e.XMLName.Local)
	p.addName(joinWords(e.First, e.Second, e.Third, e.Fourth))
	p.addAlias(e.Original, false)
	for _, birth := range e.Births {
		approximate := birth.Type == "APPROXIMATELY" || strings.HasPrefix(birth.Note, "Approximately")
		p.addBirthDate(birthDateOf(birth.Date, cmp.Or(birth.Year, birth.Note), birth.From, birth.To, approximate))
	}
	for _, alias := range slices.Concat(e.PersonAliases, e.EntityAliases) {
		for _, name := range spellingsOf(alias.Name) {
			p.addAlias(name, strings.EqualFold(strings.TrimSpace(alias.Quality), "low"))
		}
		p.addBirthDate(alias.Birth)
	}
	for _, document := range e.Documents {
		p.addIdentifiers(numbersIn(document.Number)...)
		p.addCountries(cmp.Or(document.Issuer, document.Country))
	}
	p.addCountries(slices.Concat(e.Nationalities, e.PersonAddresses, e.EntityAddresses)...)
	p.addField("reference", e.Reference)
	p.addField("programs", e.Program)
	p.addField("listed_on", e.ListedOn)
	p.addField("remarks", e.Comments)
}

// spellingsOf splits an alias that holds several: "A; B", or one in another script with its spellings in brackets.
func spellingsOf(alias string) []string {
	otherScript := func(r rune) bool { return unicode.IsLetter(r) && !unicode.In(r, unicode.Latin, unicode.Common) }
	if strings.ContainsFunc(alias, otherScript) {
		return splitOn(alias, ";()")
	}
	return splitOn(alias, ";")
}
