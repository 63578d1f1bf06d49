package lists

import (
	"errors"
	"fmt"
	"math"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay-engine/assay/engine/score"
)

var optionNames = []string{"threshold", "limit", "offset", "kind", "birth_date"}

// parseOptions checks the types of a script's options, and [Query.check] their values.
func parseOptions(params jsontext.Value) (query Query, err error) {
	if len(params) == 0 {
		return query, nil
	}
	given, err := score.ParseJSON(params)
	if err != nil {
		return query, err
	}
	// An empty Lua table may arrive as a list.
	if kind := given.Kind(); kind != score.Object && kind != score.Null && (kind != score.List || given.Len() > 0) {
		return query, errors.New("the options of a search must be a table, such as { threshold = 0.9, limit = 5 }")
	}
	for name, value := range given.All() {
		if err := query.set(name, value); err != nil {
			return query, err
		}
	}
	return query, nil
}

func (q *Query) set(option string, value score.Data) error {
	number := value.Number()
	whole := value.Kind() == score.Number && number == math.Trunc(number) && math.Abs(number) <= math.MaxInt32
	switch option {
	case "threshold":
		if q.Threshold = number; number == 0 {
			return errThreshold
		}
	case "limit":
		if q.Limit = int(number); !whole || number == 0 {
			return errLimit
		}
	case "offset":
		if q.Offset = int(number); !whole {
			return errOffset
		}
	case "kind":
		if value.Kind() != score.List {
			q.Kinds = append(q.Kinds, Kind(value.Text()))
			break
		}
		for _, item := range value.All() {
			q.Kinds = append(q.Kinds, Kind(item.Text()))
		}
	case "birth_date":
		if q.BirthDate = value.Text(); value.Kind() != score.Text {
			return errBirthDate
		}
	default:
		return fmt.Errorf("a search takes threshold, limit, offset, kind and birth_date, not %q%s",
			option, score.DidYouMean(option, optionNames))
	}
	return nil
}
