package score

import (
	"errors"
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
