package files

import (
	"regexp"
	"strings"
	"time"
)

var (
	isoDate = regexp.MustCompile(
		`^\d{4}-\d\d-\d\d(?:[T ](?:[01]\d|2[0-3]):[0-5]\d(?::[0-6]\d(?:[.,]\d+)?)?(?: ?(?:Z|UTC|[-+]\d\d(?::?\d\d)?))?)?$`,
	)
	isoZone = strings.NewReplacer(" ", "", "UTC", "Z")

	// Three parts, and perhaps a time of day.
	dateShape = regexp.MustCompile(`^(\d{1,4}|[A-Za-z]{3,9})([-/. ]) ?(\d{1,2}|[A-Za-z]{3,9})(?:[-/. ]|[.,] )(\d{1,4})(?:,? (\d\d?:\d\d(?::\d\d)?(?: [AP]M)?))?$`)
)

// readDate reports whether a cell is meant as a date, and gives it in ISO 8601 with the day first and with the month first.
func readDate(cell string) (readings, bool) {
	if isoDate.MatchString(cell) {
		day := cell[:len(time.DateOnly)]
		if _, err := time.Parse(time.DateOnly, day); err != nil {
			return readings{}, true
		}
		if len(cell) > len(day) {
			return both(`"` + day + "T" + isoZone.Replace(cell[len(day)+1:]) + `"`), true
		}
		return both(`"` + day + `"`), true
	}
	match := dateShape.FindStringSubmatch(cell)
	if match == nil {
		return readings{}, false
	}
	first, separator, second, third, clock := match[1], match[2], match[3], match[4], match[5]
	named := first[0] > '9' || second[0] > '9'
	if separator == " " && !named {
		return readings{}, false
	}
	if len(first) <= 2 && len(third) == 2 && (separator == "/" || named && separator == "-") {
		return readings{}, true // the century is missing
	}
	values := readings{isoText(third, second, first, clock), isoText(third, first, second, clock)}
	if values == (readings{}) {
		values = both(isoText(first, second, third, clock))
	} else if named {
		values = both(values[0] + values[1]) // only one of them can have been read
	}
	return values, values != readings{}
}

// isoText gives a JSON string, or nothing if there is no such day or time.
func isoText(year, month, day, clock string) string {
	parsed, ok := parseAny(year+" "+month+" "+day, "2006 1 2", "2006 Jan 2", "2006 January 2")
	if !ok || parsed.Year() < 1000 || parsed.Year() > 2999 && parsed.Year() != 9999 {
		return ""
	}
	value := parsed.Format(time.DateOnly)
	if clock != "" {
		if parsed, ok = parseAny(clock, "15:04", "15:04:05", "3:04 PM", "3:04:05 PM"); !ok {
			return ""
		}
		value += "T" + parsed.Format(time.TimeOnly)
	}
	return `"` + value + `"`
}

func parseAny(value string, layouts ...string) (time.Time, bool) {
	for _, layout := range layouts {
		if parsed, err := time.Parse(layout, value); err == nil {
			return parsed, true
		}
	}
	return time.Time{}, false
}
