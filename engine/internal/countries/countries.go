// Package countries judges the literals with which a script or a selector compares the company's country.
// That is always a code, so a comparison with "UK" can never hold.
package countries

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/assay-engine/assay/engine/score"
)

// Form says whether a value is the company's country, and in which case.
type Form int

// The country is in upper case until a function puts it in lower case.
const (
	NotCountry Form = iota
	Upper
	Lower
)

// Literal is a string in the source.
type Literal struct {
	Text         string
	Line, Column int
	List         int // tells apart the lists and tables in which literals stand; 0 for none
}

// Comparisons holds each literal that the country is compared with, and the spelling in which it would match.
type Comparisons map[Literal]string

// Add notes a comparison of literals with a value in the given form.
func (c Comparisons) Add(form Form, literals ...Literal) {
	if form == NotCountry {
		return
	}
	for _, literal := range literals {
		if code, ok := score.CountryCode(literal.Text); ok && form == Lower {
			c[literal] = strings.ToLower(code)
		} else if ok {
			c[literal] = code
		}
	}
}

// Faults names each other spelling of a country whose code is not compared as well. For one in a list, the code in
// another list does not count, since the two lists stand for different rules.
func (c Comparisons) Faults() score.Diagnostics {
	type place struct {
		code string
		list int
	}
	const anywhere = -1
	compared := map[place]bool{}
	for literal, code := range c {
		if literal.Text == code {
			compared[place{code, literal.List}], compared[place{code, anywhere}] = true, true
		}
	}
	var faults score.Diagnostics
	for literal, code := range c {
		covered := compared[place{code, cmp.Or(literal.List, anywhere)}] || compared[place{code, 0}]
		if !covered {
			message := fmt.Sprintf("the country is always its two-letter code, so it is never %q; write %q",
				literal.Text, code)
			faults = append(faults, score.Diagnostic{Line: literal.Line, Column: literal.Column, Message: message})
		}
	}
	slices.SortFunc(faults, func(a, b score.Diagnostic) int {
		return cmp.Or(a.Line-b.Line, a.Column-b.Column, strings.Compare(a.Message, b.Message))
	})
	const most = 100
	faults = slices.Compact(faults)
	return faults[:min(len(faults), most)]
}
