package score

import (
	"bytes"
	"cmp"
	"errors"
	"iter"
	"slices"
	"strings"
)

// ErrNoList is given by [ParseCompanies] for any other JSON.
var ErrNoList = errors.New("not a list")

// ParseCompanies is [ParseSubmission] for each item of a JSON list, in one pass. A company's error is [Diagnostics],
// whose fields begin with its position. Any other error is that of the whole text, and comes last.
func ParseCompanies(list []byte) iter.Seq2[*Company, error] {
	return func(yield func(*Company, error) bool) {
		p := newParser(list)
		defer p.release()
		if p.token()[0] != '[' {
			yield(nil, cmp.Or(p.broken, ErrNoList))
			return
		}
		for p.broken == nil && p.in.PeekKind() != ']' {
			if company, err := p.item(); p.broken == nil && !yield(company, err) {
				return
			}
		}
		p.token()
		if p.end(); p.broken != nil {
			yield(nil, p.broken)
		}
	}
}

func (p *parser) item() (company *Company, err error) {
	start := p.in.InputOffset()
	data := p.read()
	if p.fault != nil {
		return nil, DiagnosticsOf(p.fault)
	}
	if text := bytes.TrimLeft(p.input[start:p.in.InputOffset()], ", \t\r\n"); len(text) > MaxCompanyBytes {
		err = slices.Clone(errTooLarge)
	} else if company, err = newCompany(text, data, p.loose); err == nil {
		company, err = company.submitted()
	}
	if err == nil {
		return company, nil
	}
	faults := DiagnosticsOf(err)
	for i := range faults {
		faults[i].Field = strings.TrimSuffix(p.path()+"."+faults[i].Field, ".")
	}
	return nil, faults
}
