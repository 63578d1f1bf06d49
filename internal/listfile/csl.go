package listfile

import (
	"regexp"
	"slices"
	"strings"
)

var (
	// The State Department's names run on, as in "Acme (aka Globex); and any successor, sub-unit, or subsidiary".
	anySuccessor = regexp.MustCompile(`(?i)[;,]? and any successor.*`)
	alsoKnownAs  = regexp.MustCompile(`(?i)[,;]? [(\[]?(?:a\.k\.a\.?|aka|f\.k\.a\.?|also known as)[,:]? `)

	countryCode = regexp.MustCompile(`^[A-Z]{2}$`)
	isoDay      = regexp.MustCompile(`^(19|20)\d\d-[01]\d-[0-3]\d$`)
)

// readCSLRow reads the US consolidated screening list. A party on several of its lists has a row for each, with one id.
func readCSLRow(ps *parties, r row) error {
	ps.rowsRepeatNames = true
	p := ps.get(r.get("_id", "entity_number"))
	if kind := kindOf(r.get("type")); kind != "" {
		p.Kind = kind
	}
	names := alsoKnownAs.Split(anySuccessor.ReplaceAllString(r.get("name"), ""), -1)
	p.addName(names[0])
	for _, others := range names[1:] {
		for _, alias := range splitOn(others, ";") {
			p.addAlias(strings.TrimRight(alias, ")]"), false)
		}
	}
	for _, alias := range r.split("alt_names") {
		p.addAlias(strings.TrimPrefix(alias, "and "), false)
	}
	for _, date := range r.split("dates_of_birth") {
		p.addBirthDate(date)
	}
	for _, id := range r.split("ids") {
		p.addCSLIdentifier(id)
	}
	for _, address := range r.split("addresses") {
		if last := strings.TrimSpace(address[strings.LastIndexByte(address, ',')+1:]); countryCode.MatchString(last) {
			p.addCountries(last)
		}
	}
	p.addIdentifiers(r.get("call_sign"))
	p.addCountries(slices.Concat(r.split("nationalities"), r.split("citizenships"), r.split("vessel_flag"))...)
	p.addField("programs", r.split("programs")...)
	p.addField("source", r.get("source"))
	p.addField("listed_on", r.get("start_date"))
	p.addField("end_date", r.get("end_date"))
	p.addField("remarks", r.get("remarks"))
	return nil
}

// addCSLIdentifier takes a label, a number and a country in any order, since the order has changed.
func (p *party) addCSLIdentifier(id string) {
	if noteLabel.MatchString(id) {
		return
	}
	parts := splitOn(strings.ReplaceAll(id, ", ", "\n"), "\n")
	label := slices.IndexFunc(parts, func(part string) bool {
		return !hasDigit(part) && identifierLabel.MatchString(part)
	})
	if label < 0 {
		label = slices.IndexFunc(parts, func(part string) bool {
			return !hasDigit(part) && !countryCode.MatchString(part)
		})
	}
	found := false
	for i, part := range parts {
		switch {
		case label < 0 || i == label || isoDay.MatchString(part): // of issue or expiry
		case countryCode.MatchString(part):
			p.addCountries(part)
		case !found && isIdentifier(parts[label], part):
			p.addIdentifiers(treasuryNumbers(part)...)
			found = true
		}
	}
}
