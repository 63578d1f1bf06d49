package score

import (
	"bytes"
	"regexp"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
)

// ParseSubmission reads a company that is to be scored: it is [ParseCompany], and then [Company.Normalized].
func ParseSubmission(text []byte) (*Company, error) {
	company, err := ParseCompany(text)
	if err != nil {
		return nil, err
	}
	return company.submitted()
}

// submitted checks the size again, because a snapshot past the limit could be stored but never read back.
func (c *Company) submitted() (*Company, error) {
	if c = c.Normalized(); len(c.Snapshot) > MaxCompanyBytes {
		return nil, slices.Clone(errTooLarge)
	}
	return c, nil
}

var countryField = regexp.MustCompile(`^(original_)*country$`)

// Normalized is the company as a new submission of it would be: "country" is the [CountryCode], and
// "original_country" is what was typed. It is c itself if c is nil, has the code already, or names no country.
func (c *Company) Normalized() *Company {
	if c == nil || c.Country == "" {
		return c
	}
	code, ok := CountryCode(c.Country)
	if !ok || code == c.Country {
		return c
	}
	// The snapshot is a valid object, and stays one, so nothing below can fail.
	snapshot := append(make([]byte, 0, len(c.Snapshot)+len(`"original_country":"GB",`)), '{')
	in := jsontext.NewDecoder(bytes.NewBuffer(c.Snapshot))
	for _, _ = in.ReadToken(); in.PeekKind() == '"'; {
		token, _ := in.ReadToken()
		name := token.String()
		if name == "country" {
			snapshot = append(snapshot, `"country":"`+code+`",`...)
		}
		if countryField.MatchString(name) {
			name = "original_" + name // an original_country of the submitter's own moves along too
		}
		value, _ := in.ReadValue()
		snapshot, _ = jsontext.AppendQuote(snapshot, name)
		snapshot = append(append(append(snapshot, ':'), value...), ',')
	}
	snapshot[len(snapshot)-1] = '}'
	p := newParser(snapshot)
	defer p.release()
	data, _ := p.whole()
	normalized, _ := newCompany(snapshot, data, false)
	return normalized
}
