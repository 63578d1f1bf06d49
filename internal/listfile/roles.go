package listfile

import (
	"regexp"
	"slices"
	"strings"

	"github.com/assay-engine/assay/engine/score"
)

// role is what a column of a user's own file is taken for.
type role string

const (
	asID          role = "id"
	asName        role = "name"
	asSpareName   role = "name, if the row has no other"
	asFirstName   role = "first_name"
	asMiddleName  role = "middle_name"
	asLastName    role = "last_name"
	asAliases     role = "aliases"
	asWeakAliases role = "weak_aliases"
	asIdentifiers role = "identifiers"
	asKind        role = "kind"
	asBirthDates  role = "birth_dates"
	asCountries   role = "countries"
	asField       role = "fields"
)

// rolePatterns match a column's name in lower case, without spaces and punctuation. The first that matches counts.
var rolePatterns = []struct {
	role    role
	pattern *regexp.Regexp
}{
	{asID, whole(`id|entnum|uid|(entry|record|unique|list)id|trackingnumber`)},
	{asName, whole(`((full|whole|legal|primary|registered|company|entity|party|person|individual|business|customer|` +
		`subject|organi[sz]ation|firm|vessel|ship|sdn)?names?)|nameof(the)?(individual|entity|person|company).*|` +
		`nome(completo)?|nombre(completo)?|nom|naam|raz[aã]osocial|raz[oó]nsocial|firmenname`)},
	{asSpareName, whole(`company|entity|organi[sz]ation|person|individual|party|firma|busname`)},
	{asFirstName, whole(`(first|given|fore)names?|vorname|pr[eé]nom`)},
	{asMiddleName, whole(`(middle|mid|second)names?|patronymic`)},
	{asLastName, whole(`(last|family|sur)names?|nachname|sobrenome|apellidos?`)},
	{asWeakAliases, whole(`(weak|lowquality)(alias(es)?|akas?)\d*`)},
	{asAliases, whole(`((known|other|strong)?alias(es)?(names?)?|akas?(names?)?|fka|dba|(also|formerly)?knownas|` +
		`tradingas|doingbusinessas|(alt|alternate|alternative|other|former|previous|trade|trading|maiden|native|` +
		`local|english|arabic|chinese|russian)names?|name(in)?(originalscript|nonlatinscript|native|local|` +
		`english|arabic|chinese|russian|cyrillic|variants?|variations?))\d*`)},
	{asIdentifiers, whole(`(identifiers?|ids|documents?|passports?|` +
		`(national|tax|vat|registration|company|business)ids?|` +
		`((company|business)?(registration|reg)|company|business|register|tax(id)?|vat|passport|document|doc|` +
		`(national)?(id|identity|identification)|national|imo|duns)(numbers?|no|nr|num|code)|` +
		`lei(code)?|imo|duns|ssn|tin|ein|vat|crn|npi|cpf|cnpj|cpfcnpj|inn|ogrn|siren|abn|swift|bic|swiftbic)\d*`)},
	{asKind, whole(`kind|schema|(entity|party|subject|sdn)?type`)},
	{asBirthDates, whole(`dobs?|dates?ofbirth|birth(dates?|day|year)|yearofbirth|born`)},
	{asCountries, whole(`countr(y|ies)(codes?)?|nationality|nationalities|citizenships?|jurisdiction|` +
		`countryof(registration|incorporation)`)},
}

func whole(pattern string) *regexp.Regexp { return regexp.MustCompile(`^(?:` + pattern + `)$`) }

func squash(column string) string { return strings.ToLower(score.FoldIdentifier(column)) }

// headerWords find the header below a title. None is likely to be a whole cell of a row.
var headerWords = []string{
	"id", "name", "full name", "legal name", "company name", "entity name", "first name", "last name", "surname",
	"aliases", "alias", "identifiers", "identifier", "national_id", "document", "registration number",
}

// ownColumn is a column, or a JSON key, with what it is taken for.
type ownColumn struct {
	name     string // in the file
	field    string // in an entry's fields
	role     role
	main     bool // its name is that of its role, so it goes before other columns with that role
	inFields bool
}

func newOwnColumn(name, field string, siblings []string) *ownColumn {
	squashed := squash(field)
	c := &ownColumn{name: name, field: field, role: asField}
	for _, candidate := range rolePatterns {
		if candidate.pattern.MatchString(squashed) {
			c.role = candidate.role
			break
		}
	}
	// Alone, a "number" may as well count the rows.
	if squashed == "number" && slices.ContainsFunc(siblings, func(s string) bool { return squash(s) == "numbertype" }) {
		c.role = asIdentifiers
	}
	c.main = squashed == string(c.role)
	c.inFields = !slices.Contains(notInFields, squashed)
	return c
}

// Every column but these is in an entry's fields too, where scripts find it under its own name.
var notInFields = []string{"id", "name", "aliases", "identifiers", "identifier", "nationalid", "document"}

var (
	// These hold names, but do not say whether whole ones or parts.
	unclearNames = whole(`name\d+|(alias|aka)\d*(first|last|sur|given|family)name\d*`)

	// These hold words, and yet no names.
	prose = regexp.MustCompile(`reason|note|comment|remark|program|source|status|^list(name)?$|` +
		`description|address|city|date|since|type|category|by$`)
	twoWords = regexp.MustCompile(`\pL{2}[,.]? +\pL`)
)
