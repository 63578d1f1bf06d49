package score

import (
	"fmt"
	"strings"

	"github.com/hbollon/go-edlib"
)

// DidYouMean ends a message about an unknown word with the nearest known one, as in `; did you mean "weight"?`.
// It is empty when none is near.
func DidYouMean(word string, known []string) string {
	const longest = 64 // distance costs the product of the lengths
	if len(word) > longest {
		return ""
	}
	nearest, least := "", len(word)/3+2
	for _, candidate := range known {
		if len(candidate) > longest {
			continue
		}
		distance := edlib.OSADamerauLevenshteinDistance(strings.ToLower(word), strings.ToLower(candidate))
		// Ties go by spelling, so that the message does not depend on the order of a map.
		if distance < len(word) && (distance < least || distance == least && candidate < nearest) {
			nearest, least = candidate, distance
		}
	}
	if nearest == "" {
		return ""
	}
	return fmt.Sprintf("; did you mean %q?", nearest)
}
