package listfile

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay-engine/assay/internal/files"
)

// value is a cell of a table, or a member of a JSON object.
type value struct {
	text string
	json jsontext.Value // nil for a cell
}

// scalar gives a string, or a number as it was written.
func (v value) scalar() (string, error) {
	switch {
	case v.json == nil:
		return v.text, nil
	case v.json.Kind() == '0':
		return string(v.json), nil
	}
	var text string
	if json.Unmarshal(v.json, &text) != nil {
		return "", fmt.Errorf("%.60s must be a string, in quotes", v.json)
	}
	return strings.TrimSpace(text), nil
}

// A list that is not JSON, such as Python's, would otherwise pass for one value that nothing ever matches.
var startsAsList = regexp.MustCompile(`^\[\s*(["'\]{\[]|null\b|\d[\d.]*\s*(,|]$))`)

// several gives the values of a JSON list, which may stand in a cell, or of a text with separators.
// It reports whether the value had either form, and so says plainly where its parts end.
func (v value) several(isBlank func(string) bool) (texts []string, plain bool, err error) {
	list := v.json
	if list.Kind() != '[' {
		cell, err := v.scalar()
		if err != nil {
			return nil, false, err
		}
		if !strings.HasPrefix(cell, "[") || !startsAsList.MatchString(cell) {
			separators := ";\n"
			if strings.Contains(cell, "|") {
				separators = "|\n"
			}
			texts = splitOn(cell, separators)
			return slices.DeleteFunc(texts, isBlank), len(texts) > 1, nil
		}
		list = jsontext.Value(cell)
	}
	var items []jsontext.Value
	if json.Unmarshal(list, &items) != nil {
		return nil, false, fmt.Errorf(`%.60s is not a JSON list; write ["A", "B"] or A|B`, list)
	}
	texts = make([]string, len(items))
	for i, item := range items {
		if texts[i], err = (value{json: item}).scalar(); err != nil {
			return nil, false, err
		}
	}
	return slices.DeleteFunc(texts, files.IsBlank), true, nil
}

// commaParts gives the parts of a text between its commas if each could stand alone, and otherwise nothing.
func commaParts(text string, standsAlone func(string) bool) []string {
	if !strings.Contains(text, ",") {
		return nil
	}
	parts := splitOn(text, ",")
	if slices.ContainsFunc(parts, func(part string) bool { return !standsAlone(part) }) {
		return nil
	}
	return parts
}

// isWholeName is false for the "Smith" of "Smith, John", and the "S.A. de C.V." of "Acme Foods, S.A. de C.V.".
func isWholeName(text string) bool {
	first, _, several := strings.Cut(text, " ")
	return several && !strings.Contains(first, ".")
}

func isWholeNumber(text string) bool { return len(text) >= shortestInText && hasDigit(text) }

func isCountry(text string) bool { return countryCode.MatchString(countryOf(text)) }
