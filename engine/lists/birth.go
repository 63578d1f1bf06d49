package lists

import (
	"strings"
	"time"
)

// period is the days on which someone may have been born.
type period struct{ first, last time.Time }

// ValidBirthDate reports whether a text is YYYY, YYYY-MM, YYYY-MM-DD, or a range A/B of those.
func ValidBirthDate(text string) bool {
	_, ok := parsePeriod(text)
	return ok
}

func parsePeriod(text string) (period, bool) {
	from, to, isRange := strings.Cut(text, "/")
	if !isRange {
		return parseDate(text)
	}
	start, startOK := parseDate(from)
	end, endOK := parseDate(to)
	return period{start.first, end.last}, startOK && endOK && !start.first.After(end.last)
}

func parseDate(text string) (period, bool) {
	first, err := time.Parse(time.DateOnly[:min(len(text), len(time.DateOnly))], text)
	switch len(text) {
	case len("2006"):
		return period{first, first.AddDate(1, 0, -1)}, err == nil
	case len("2006-01"):
		return period{first, first.AddDate(0, 1, -1)}, err == nil
	default:
		return period{first, first}, err == nil && len(text) == len(time.DateOnly)
	}
}

// agreement is how a date of birth compares with those of an entry. A greater one is closer.
type agreement int

const (
	disagrees agreement = iota
	unknown
	near
	agrees
)

// nearYears allows for swapped days and months, and for years that were worked out from an age or another calendar.
const nearYears = 1

// compare gives the closest agreement with any of the listed dates.
func (p period) compare(listed []string) agreement {
	if len(listed) == 0 {
		return unknown
	}
	best := disagrees
	for _, text := range listed {
		switch other, ok := parsePeriod(text); {
		case !ok:
			best = max(best, unknown)
		case !p.first.After(other.last) && !other.first.After(p.last):
			return agrees
		case max(p.first.Year()-other.last.Year(), other.first.Year()-p.last.Year()) <= nearYears:
			best = near
		}
	}
	return best
}
