package score

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/go-json-experiment/json/jsontext"
)

// MaxCompanyBytes is the largest company as JSON: room for some 50,000 members.
const MaxCompanyBytes = 8 << 20

// Subject is what names a company.
type Subject struct {
	Name       string `json:"name"`
	NationalID string `json:"national_id"`
	Country    string `json:"country,omitempty"`
}

// Key is the same for every submission of this company.
func (s Subject) Key() CompanyKey { return KeyOf(s.Country, s.NationalID) }

// Normalized gives the country as its [CountryCode], if it has one.
func (s Subject) Normalized() Subject {
	if code, ok := CountryCode(s.Country); ok {
		s.Country = code
	}
	return s
}

// Company is a valid submission, parsed once for all its selectors and scripts.
type Company struct {
	Subject

	// Snapshot is the JSON as submitted, less its spaces, so that no number is rounded on its way to storage.
	Snapshot jsontext.Value

	// Data is what the snapshot holds, with "members" always a list.
	Data Data

	decoded sync.Map // Data → any
}

var errTooLarge = Diagnostics{
	{Message: fmt.Sprintf("the company is larger than the limit of %d MiB", MaxCompanyBytes>>20)},
}

// ParseCompany reads a stored snapshot and changes nothing in it; a new company is read by [ParseSubmission].
// It may keep text as the snapshot. The error is [Diagnostics].
func ParseCompany(text []byte) (*Company, error) {
	if len(text) > MaxCompanyBytes {
		return nil, slices.Clone(errTooLarge)
	}
	p := newParser(text)
	defer p.release()
	data, err := p.whole()
	if err != nil {
		return nil, DiagnosticsOf(err)
	}
	return newCompany(text, data, p.loose)
}

func newCompany(text []byte, data Data, loose bool) (*Company, error) {
	if data.Kind() != Object {
		return nil, Diagnostics{{Message: "a company must be a JSON object"}}
	}
	if data.Field("members").Kind() == Null {
		data = data.withEmptyList("members")
	}
	if loose {
		text, _ = jsontext.AppendFormat(make([]byte, 0, len(text)), text,
			jsontext.AllowDuplicateNames(true)) // it has been read once
	}
	company := &Company{
		Subject:  Subject{data.Field("name").Text(), data.Field("national_id").Text(), data.Field("country").Text()},
		Snapshot: text, Data: data,
	}
	if faults := company.faults(); faults != nil {
		return nil, faults
	}
	return company, nil
}

const mustBeText = "must be a string, in quotes"

func (c *Company) faults() (faults Diagnostics) {
	for _, field := range [...]string{"name", "national_id", "type", "country", "business_description"} {
		switch {
		case !isTextOrNull(c.Data.Field(field)):
			faults.Add(field, mustBeText)
		case field == "name" && strings.TrimSpace(c.Name) == "":
			faults.Add(field, "is required")
		case field == "national_id" && !strings.ContainsFunc(c.NationalID, isLetterOrDigit):
			faults.Add(field, "is required, with at least one letter or digit")
		}
	}
	members := c.Data.Field("members")
	if members.Kind() != List {
		faults.Add("members", "must be a list")
		return faults
	}
	for i := range members.Len() {
		member := members.Item(i)
		if member.Kind() != Object {
			faults.Add(fmt.Sprintf("members[%d]", i), "must be an object with a name and a document")
		}
		for _, field := range [...]string{"name", "document"} {
			if !isTextOrNull(member.Field(field)) {
				faults.Add(fmt.Sprintf("members[%d].%s", i, field), mustBeText)
			}
		}
	}
	return faults
}

func isTextOrNull(value Data) bool { return value.Kind() == Text || value.Kind() == Null }

// Decoded is [Data.Any] for a part of the company.
// A list or an object is made once for all callers, so none may change it.
func (c *Company) Decoded(part Data) any {
	if part.Kind() < List {
		return part.Any()
	}
	value, known := c.decoded.Load(part)
	if !known {
		value, _ = c.decoded.LoadOrStore(part, part.Any())
	}
	return value
}

// Documents are the members' documents, folded by [FoldIdentifier]. One may stand twice.
func (c *Company) Documents() []string {
	members := c.Data.Field("members")
	documents := make([]string, 0, members.Len())
	for _, member := range members.All() {
		if document := FoldIdentifier(member.Field("document").Text()); document != "" {
			documents = append(documents, document)
		}
	}
	return documents
}

// CompanyKey identifies a company across submissions, as in "BR:05246123000120".
type CompanyKey string

// KeyOf gives the key for a country, which may be empty or in any spelling, and a national id.
func KeyOf(country, nationalID string) CompanyKey {
	code, ok := CountryCode(country)
	if !ok {
		code = FoldIdentifier(country)
	}
	return CompanyKey(code + ":" + FoldIdentifier(nationalID))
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
