package files

import (
	"regexp"
	"time"

	"github.com/assay-engine/assay/engine/score"
)

const zoneShape = `(?: ?(Z|UTC|[-+]\d\d(?::?\d\d)?))?`

var (
	isoDate = regexp.MustCompile(
		`^\d{4}-\d\d-\d\d(?:[T ](?:[01]\d|2[0-3]):[0-5]\d(?::[0-6]\d(?:[.,]\d+)?)?` + zoneShape + `)?$`,
	)

	// Three parts, and perhaps a time of day.
	dateShape = regexp.MustCompile(`^(\d{1,4}|[A-Za-z]{3,9})([-/. ]) ?(\d{1,2}|[A-Za-z]{3,9})(?:[-/. ]|[.,] )` +
		`(\d{1,4})(?:,? (\d\d?:\d\d(?::\d\d)?(?: [AP]M)?)` + zoneShape + `)?$`)
)

// readDate reports whether a cell is meant as a date, and gives it in ISO 8601, read day first and read month first.
func readDate(cell string) (readings, bool) {
	if match := isoDate.FindStringSubmatch(cell); match != nil {
		return both(sortable(cell, match[1] != "")), true
	}
	match := dateShape.FindStringSubmatch(cell)
	if match == nil {
		return readings{}, false
	}
	first, separator, second, third, clock, zone := match[1], match[2], match[3], match[4], match[5], match[6]
	named := first[0] > '9' || second[0] > '9'
	if separator == " " && !named {
		return readings{}, false
	}
	if len(first) <= 2 && len(third) == 2 && (separator == "/" || named && separator == "-") {
		return readings{}, true // the century is missing
	}
	values := readings{isoText(third, second, first, clock, zone), isoText(third, first, second, clock, zone)}
	if values == (readings{}) {
		values = both(isoText(first, second, third, clock, zone))
	} else if named {
		values = both(values[0] + values[1]) // only one of them can have been read
	}
	return values, values != readings{}
}

// isoText gives a JSON string, or nothing if there is no such day or time.
func isoText(year, month, day, clock, zone string) string {
	parsed, ok := parseAny(year+" "+month+" "+day, "2006 1 2", "2006 Jan 2", "2006 January 2")
	if !ok || parsed.Year() < 1000 || parsed.Year() > 2999 && parsed.Year() != 9999 {
		return ""
	}
	value := parsed.Format(time.DateOnly)
	if clock != "" {
		if parsed, ok = parseAny(clock, "15:04", "15:04:05", "3:04 PM", "3:04:05 PM"); !ok {
			return ""
		}
		value += "T" + parsed.Format(time.TimeOnly) + zone
	}
	return sortable(value, zone != "")
}

// sortable writes every time to the second, and those with a zone in UTC, so that their order as strings is their
// order in time. It gives a JSON string, or nothing if there is no such day.
func sortable(iso string, zoned bool) string {
	instant, ok := score.Instant(iso)
	switch {
	case !ok:
		return ""
	case len(iso) == len(time.DateOnly):
		return `"` + iso + `"`
	case zoned:
		return instant.Format(`"2006-01-02T15:04:05Z"`)
	}
	return instant.Format(`"2006-01-02T15:04:05"`)
}

func parseAny(value string, layouts ...string) (time.Time, bool) {
	for _, layout := range layouts {
		if parsed, err := time.Parse(layout, value); err == nil {
			return parsed, true
		}
	}
	return time.Time{}, false
}
