package listfile

import (
	"regexp"
	"strings"
)

// numbering stands before each of several values in one cell, as in "(1) Iraq (2) Jordan".
var numbering = regexp.MustCompile(`(?:^|\s|\()\d\d?\)|[|;\n]`)

func numbered(cell string) []string { return splitOn(numbering.ReplaceAllString(cell, "|"), "|") }

// readUKRow reads the UK Sanctions List and OFSI's list before it. An entry has a row for each combination of its
// names, addresses and dates, and the first may be an alias.
func readUKRow(ps *parties, r row) error {
	id := r.get("Unique ID", "Group ID")
	if id == "" {
		return errNoID
	}
	ps.rowsRepeatNames = true
	p := ps.get(id)
	p.Kind = kindOf(r.get("Designation Type", "Group Type"))

	name := joinWords(r.get("Name 1"), r.get("Name 2"), r.get("Name 3"), r.get("Name 4"), r.get("Name 5"),
		r.get("Name 6"))
	nameType := strings.ToLower(r.get("Name type", "Alias Type"))
	primary := nameType == "primary name" || nameType == "prime alias"
	weak := !strings.HasPrefix(nameType, "prim") &&
		strings.HasPrefix(strings.ToLower(r.get("Alias strength", "Alias Quality")), "low")
	if primary {
		p.addName(name)
	} else {
		p.addAlias(name, weak)
	}
	for _, original := range numbered(r.get("Name non-latin script")) {
		p.addAlias(original, weak)
	}

	for _, date := range numbered(r.get("DOB")) {
		p.addBirthDate(date)
	}
	for _, countries := range []string{
		r.get("Nationality(/ies)", "Nationality"), r.get("Address Country", "Country"),
		r.get("Current believed flag of ship"),
	} {
		for _, country := range numbered(countries) {
			p.addCountries(strings.TrimSuffix(country, "."))
		}
	}
	for _, numbers := range []string{
		r.get("Passport number", "Passport Details"),
		r.get("National Identifier number", "National Identification Number", "NI Number"),
		r.get("Business registration number (s)"), r.get("IMO number"), r.get("Hull identification number (HIN)"),
	} {
		p.addIdentifiers(numbersIn(numbers)...)
	}
	remarks := r.get("Other Information")
	for _, match := range numberInRemarks.FindAllStringSubmatch(remarks, -1) {
		p.addIdentifiers(numbersIn(match[1])...)
	}
	p.addField("programs", r.get("Regime Name", "Regime"))
	p.addField("listed_on", r.get("Date Designated", "Listed On"))
	p.addField("remarks", remarks)
	return nil
}

// OFSI's list has no column for the numbers of ships and companies.
var numberInRemarks = regexp.MustCompile(`(?i)\((?:IMO number|Business Reg No)\):([^(]*)`)
