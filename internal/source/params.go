package source

import (
	"errors"
	"fmt"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay-engine/assay/engine/score"
)

func decodeParams(data jsontext.Value) (map[string]any, error) {
	// Lua has one empty table, for a list and for an object.
	if text := string(data); text == "" || text == "null" || text == "[]" {
		return map[string]any{}, nil
	}
	value, err := score.DecodeJSON(data)
	if err != nil {
		return nil, fmt.Errorf("params: %w", err)
	}
	params, ok := value.(map[string]any)
	if !ok {
		return nil, errors.New("params must be a table of names and values")
	}
	return params, nil
}

// scalarText spells a string, number or boolean. A number never has an exponent, since it may be an identifier.
func scalarText(value any) (text string, ok bool) {
	switch value := value.(type) {
	case string:
		return value, true
	case float64:
		return strconv.FormatFloat(value, 'f', -1, 64), true
	case bool:
		return strconv.FormatBool(value), true
	}
	return "", false
}

// listText spells each item of a list of scalars.
func listText(value any) (texts []string, ok bool) {
	list, ok := value.([]any)
	texts = make([]string, len(list))
	for i := 0; ok && i < len(list); i++ {
		texts[i], ok = scalarText(list[i])
	}
	return texts, ok
}
