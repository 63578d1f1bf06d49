package lists

import (
	"errors"
	"fmt"
	"math"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/assay-engine/assay/engine/names"
	"github.com/assay-engine/assay/engine/score"
)

const (
	defaultLimit = 10
	maxLimit     = 100
)

// options are those of a search.
type options struct {
	threshold float64
	limit     int
}

func parseOptions(params jsontext.Value) (options, error) {
	parsed := options{threshold: names.Match, limit: defaultLimit}
	if len(params) == 0 {
		return parsed, nil
	}
	given, err := score.ParseJSON(params)
	if err != nil {
		return parsed, err
	}
	// An empty Lua table may arrive as a list.
	if kind := given.Kind(); kind != score.Object && kind != score.Null && (kind != score.List || given.Len() > 0) {
		return parsed, errors.New("the options of a search must be a table, such as { threshold = 0.9, limit = 5 }")
	}
	for name, value := range given.All() {
		switch number := value.Number(); name {
		case "threshold":
			if number <= 0 || number > 1 {
				return parsed, errors.New("the threshold of a search must be a number above 0 and at most 1")
			}
			parsed.threshold = number
		case "limit":
			if number < 1 || number > maxLimit || number != math.Trunc(number) {
				return parsed, fmt.Errorf("the limit of a search must be a whole number from 1 to %d", maxLimit)
			}
			parsed.limit = int(number)
		default:
			return parsed, fmt.Errorf("a search takes threshold and limit, not %q%s", name, score.DidYouMean(name, []string{"threshold", "limit"}))
		}
	}
	return parsed, nil
}
