package score

import (
	"cmp"
	"errors"
	"regexp"
	"strings"
	"time"
)

// Now is the present as records hold it: UTC, to the microsecond.
func Now() time.Time { return time.Now().UTC().Truncate(time.Microsecond) }

// Milliseconds is a duration as records hold it.
func Milliseconds(d time.Duration) float64 { return float64(max(d, 0).Microseconds()) / 1e3 }

// ParseTime reads an RFC 3339 time, or a date, which stands for the start of that day in UTC.
func ParseTime(text string) (time.Time, error) {
	layout := time.RFC3339
	if len(text) == len(time.DateOnly) {
		layout = time.DateOnly
	}
	// The plus of an offset arrives as a space when it is typed into a URL.
	parsed, err := time.Parse(layout, strings.Replace(text, " ", "+", 1))
	if err != nil {
		return parsed, errors.New("must be a date such as 2026-03-01, or a time such as 2026-03-01T09:30:00Z")
	}
	return parsed.UTC(), nil
}

var isoTime = regexp.MustCompile(`^(\d{4}-\d\d-\d\d)` +
	`(?:[Tt ](\d\d:\d\d)(:\d\d(?:[.,]\d+)?)? ?(?:[Zz]|UTC|([+-](?:[01]\d|2[0-3]))(?::?([0-5]\d))?)?)?$`)

// Instant reads a time in a company's data, in any of the usual spellings of ISO 8601, and gives it in UTC.
// A time with no zone is in UTC, and a date stands for the start of its day. Scripts and selectors depend on it,
// so a change to its answers is a new script runtime.
func Instant(text string) (time.Time, bool) {
	parts := isoTime.FindStringSubmatch(text)
	if parts == nil {
		return time.Time{}, false
	}
	clock := cmp.Or(parts[2], "00:00") + strings.Replace(cmp.Or(parts[3], ":00"), ":60", ":59", 1) // a leap second
	zone := cmp.Or(parts[4], "+00") + ":" + cmp.Or(parts[5], "00")
	parsed, err := time.Parse(time.RFC3339, parts[1]+"T"+clock+zone)
	parsed = parsed.UTC()
	return parsed, err == nil && parsed.Year() >= 0 && parsed.Year() <= 9999
}
