package score

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json/jsontext"
)

// MaxCompanyBytes is the largest company as JSON: room for some 50,000 members.
const MaxCompanyBytes = 8 << 20

// Company is a valid submission, decoded once for all its selectors and scripts.
type Company struct {
	Name       string
	NationalID string
	Country    string

	// Snapshot is the JSON as submitted, so that no number is rounded on its way to storage.
	Snapshot jsontext.Value

	// Fields is the snapshot as [DecodeJSON] gives it, with "members" always a list. Nothing may change it.
	Fields map[string]any
}

// ParseCompany checks one company, and keeps data as its snapshot. The error is [Diagnostics].
func ParseCompany(data []byte) (*Company, error) {
	if len(data) > MaxCompanyBytes {
		return nil, Diagnostics{{Message: fmt.Sprintf("the company is larger than the limit of %d MiB", MaxCompanyBytes>>20)}}
	}
	value, err := DecodeJSON(data)
	if err != nil {
		return nil, DiagnosticsOf(err)
	}
	fields, ok := value.(map[string]any)
	if !ok {
		return nil, Diagnostics{{Message: "a company must be a JSON object"}}
	}
	if fields["members"] == nil {
		fields["members"] = []any{}
	}
	company := &Company{Snapshot: data, Fields: fields}
	company.Name, _ = fields["name"].(string)
	company.NationalID, _ = fields["national_id"].(string)
	company.Country, _ = fields["country"].(string)
	return company.checked()
}

const mustBeText = "must be a string, in quotes"

func (c *Company) checked() (*Company, error) {
	var faults Diagnostics
	for _, field := range [...]string{"name", "national_id", "type", "country", "business_description"} {
		switch {
		case !isTextOrNull(c.Fields[field]):
			faults.Add(field, mustBeText)
		case field == "name" && strings.TrimSpace(c.Name) == "":
			faults.Add(field, "is required")
		case field == "national_id" && !strings.ContainsFunc(c.NationalID, isLetterOrDigit):
			faults.Add(field, "is required, with at least one letter or digit")
		}
	}
	members, ok := c.Fields["members"].([]any)
	if !ok {
		faults.Add("members", "must be a list")
	}
	for i, item := range members {
		member, ok := item.(map[string]any)
		if !ok {
			faults.Add(fmt.Sprintf("members[%d]", i), "must be an object with a name and a document")
		}
		for _, field := range [...]string{"name", "document"} {
			if !isTextOrNull(member[field]) {
				faults.Add(fmt.Sprintf("members[%d].%s", i, field), mustBeText)
			}
		}
	}
	if faults != nil {
		return nil, faults
	}
	return c, nil
}

func isTextOrNull(value any) bool {
	_, isText := value.(string)
	return isText || value == nil
}

// Key is the same for every submission of this company.
func (c *Company) Key() CompanyKey { return KeyOf(c.Country, c.NationalID) }

// Documents are the members' documents, folded by [FoldIdentifier]. One may stand twice.
func (c *Company) Documents() []string {
	members, _ := c.Fields["members"].([]any)
	documents := make([]string, 0, len(members))
	for _, item := range members {
		member, _ := item.(map[string]any)
		text, _ := member["document"].(string)
		if document := FoldIdentifier(text); document != "" {
			documents = append(documents, document)
		}
	}
	return documents
}

// CompanyKey identifies a company across submissions, as in "BR:05246123000120".
type CompanyKey string

// KeyOf gives the key for a country, which may be empty, and a national id.
func KeyOf(country, nationalID string) CompanyKey {
	return CompanyKey(FoldIdentifier(country) + ":" + FoldIdentifier(nationalID))
}

// ParseKey reads "COUNTRY:NATIONAL_ID", or a national id alone for a company that has no country.
func ParseKey(text string) CompanyKey {
	if country, nationalID, found := strings.Cut(text, ":"); found {
		return KeyOf(country, nationalID)
	}
	return KeyOf("", text)
}

// FoldIdentifier drops case and punctuation, so that "sc-421.617" equals "SC421617".
func FoldIdentifier(identifier string) string {
	return strings.Map(func(r rune) rune {
		if !isLetterOrDigit(r) {
			return -1
		}
		return unicode.ToUpper(r)
	}, identifier)
}

func isLetterOrDigit(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
