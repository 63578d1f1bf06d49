package history

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/record"
)

// sought is what a search looks for: the words of a name and, if the text may be one, a national id.
type sought struct {
	words     []string
	company   *record.CompanyRef // the text as a country and an id
	anywhere  *record.CompanyRef // the text as an id alone
	wasFilled bool
}

func soughtName(text string) sought {
	return sought{words: wordsOf(text), wasFilled: strings.TrimSpace(text) != ""}
}

// soughtAny reads a text in every way: "GB 365" may be a name, an id in Britain, or the id GB365.
func soughtAny(text string) sought {
	s := soughtName(text)
	if len(s.words) == 0 {
		return s
	}
	s.anywhere = new(record.RefOf(score.KeyOf("", text)))
	if country, nationalID, found := strings.Cut(text, ":"); found {
		s.company = new(record.RefOf(score.KeyOf(country, nationalID)))
		return s
	}
	const longestCountry = 60
	for i, letter := range text[:min(len(text), longestCountry)] {
		if letter != ' ' && letter != '\u00a0' {
			continue
		}
		if _, known := score.CountryCode(text[:i]); known {
			s.company = new(record.RefOf(score.KeyOf(text[:i], text[i:])))
		}
	}
	return s
}

// identifierTerms is nil for a name alone.
func (s sought) identifierTerms() (terms []string) {
	for _, company := range []*record.CompanyRef{s.company, s.anywhere} {
		if company != nil {
			terms = append(terms, nationalIDTerm(*company))
		}
	}
	return terms
}

func (s sought) identifies(company record.CompanyRef) bool {
	return s.company != nil && *s.company == company ||
		s.anywhere != nil && bytes.Equal(s.anywhere.NationalID(), company.NationalID())
}

// MaxFound is the most companies whose evaluations one search lists.
const MaxFound = 500

// Found is the companies that a search has found, for a [Filter] of their evaluations.
type Found struct {
	More bool // only the best [MaxFound] are here

	sought
	companies []record.CompanyRef
}

// Find takes a text for a national id, with or without its country, and for a name. It gives nil for a blank one.
func (h *History) Find(ctx context.Context, text string) (*Found, error) {
	found := &Found{sought: soughtAny(text)}
	if !found.wasFilled {
		return nil, nil
	}
	if err := h.CatchUp(ctx); err != nil {
		return nil, err
	}
	err := h.eachFound(ctx, found.sought, func(companies []record.CompanyRef) (bool, error) {
		found.companies = append(found.companies, companies...)
		found.More = len(found.companies) > MaxFound
		return !found.More, nil
	})
	found.companies = found.companies[:min(len(found.companies), MaxFound)]
	return found, err
}

// Best gives the best match, for a [Filter]: nil if nothing was sought, and no company's if nothing was found.
func (f *Found) Best() *record.CompanyRef {
	if f == nil {
		return nil
	}
	return new(cmp.Or(f.companies...))
}

// has also knows by its id a company that is not in the index, because its only evaluation is still open.
func (f *Found) has(company record.CompanyRef) bool {
	return f.identifies(company) || slices.Contains(f.companies, company)
}

func (f *Found) terms() db.Terms {
	terms := append(f.identifierTerms(), nationalIDTerm(record.CompanyRef{})) // so that there is one, which none has
	for _, company := range f.companies {
		terms = append(terms, nationalIDTerm(company))
	}
	return db.Terms{terms}
}
