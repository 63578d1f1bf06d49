package selector

import (
	"math"
	"strings"
)

// kind is a set of JSON types.
type kind uint8

const (
	boolean kind = 1 << iota
	number
	text
	list
	object
	null

	scalar   = boolean | number | text | null
	anything = scalar | list | object
)

// kindOf is empty for a number that is not finite, so that no operation accepts one.
func kindOf(value any) kind {
	switch value := value.(type) {
	case nil:
		return null
	case bool:
		return boolean
	case string:
		return text
	case int:
		return number
	case float64:
		if math.IsNaN(value) || math.IsInf(value, 0) {
			return 0
		}
		return number
	case map[string]any:
		return object
	default:
		return list
	}
}

func (k kind) String() string {
	if k == 0 {
		return "too large a number"
	}
	var names []string
	for i, name := range [...]string{"a boolean", "a number", "a string", "a list", "an object"} {
		if k&(1<<i) != 0 {
			names = append(names, name)
		}
	}
	if names == nil {
		return "nil"
	}
	return strings.Join(names, " or ")
}

// example is a default of this kind, to show after ??.
func (k kind) example() string {
	switch {
	case k&boolean != 0:
		return "false"
	case k&list != 0:
		return "[]"
	case k&number != 0:
		return "0"
	default:
		return `""`
	}
}

// toFloat reads a number. Those from JSON and literals are floats, but expr's lengths and counts are ints.
func toFloat(value any) float64 {
	if whole, ok := value.(int); ok {
		return float64(whole)
	}
	float, _ := value.(float64)
	return float
}
