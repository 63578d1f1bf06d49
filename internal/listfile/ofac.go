package listfile

import (
	"slices"
	"strings"
)

// ofacEntry is an entry of SDN.XML or CONSOLIDATED.XML.
type ofacEntry struct {
	ofacName
	UID      string     `xml:"uid"`
	Type     string     `xml:"sdnType"`
	Remarks  string     `xml:"remarks"`
	Programs []string   `xml:"programList>program"`
	Aliases  []ofacName `xml:"akaList>aka"`
	IDs      []struct {
		Type    string `xml:"idType"`
		Number  string `xml:"idNumber"`
		Country string `xml:"idCountry"`
	} `xml:"idList>id"`
	BirthDates    []string `xml:"dateOfBirthList>dateOfBirthItem>dateOfBirth"`
	Addresses     []string `xml:"addressList>address>country"`
	Nationalities []string `xml:"nationalityList>nationality>country"`
	Citizenships  []string `xml:"citizenshipList>citizenship>country"`
	Flags         []string `xml:"vesselInfo>vesselFlag"`
	CallSigns     []string `xml:"vesselInfo>callSign"`
}

type ofacName struct {
	First    string `xml:"firstName"`
	Last     string `xml:"lastName"`
	Category string `xml:"category"` // of an alias
}

// String spells the name as OFAC's CSV does.
func (n ofacName) String() string {
	if strings.TrimSpace(n.First) == "" {
		return n.Last
	}
	return n.Last + ", " + n.First
}

func (e *ofacEntry) addTo(ps *parties) {
	p := ps.get(strings.TrimSpace(e.UID))
	p.Kind = kindOf(e.Type)
	p.addName(e.String())
	for _, alias := range e.Aliases {
		p.addAlias(alias.String(), strings.EqualFold(alias.Category, "weak"))
	}
	for _, id := range e.IDs {
		if isIdentifier(id.Type, id.Number) {
			p.addIdentifiers(treasuryNumbers(id.Number)...)
			p.addCountries(id.Country)
		} else if id.Type == "Nationality of Registration" {
			p.addCountries(id.Number)
		}
	}
	for _, date := range e.BirthDates {
		p.addBirthDate(date)
	}
	p.addIdentifiers(e.CallSigns...)
	p.addCountries(slices.Concat(e.Addresses, e.Nationalities, e.Citizenships, e.Flags)...)
	p.addField("programs", e.Programs...)
	p.addField("remarks", e.Remarks)
}
