package listfile

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/assay-engine/assay/engine/lists"
	"github.com/assay-engine/assay/internal/files"
)

// dateOrder says what 01/02/1970 means. Its values are those of --date-order.
type dateOrder string

const (
	eitherFirst dateOrder = ""
	dayFirst    dateOrder = "dmy"
	monthFirst  dateOrder = "mdy"
)

// circaYears is how far to either side an approximate year reaches.
const circaYears = 2

var (
	circa       = regexp.MustCompile(`(?i)^(circa|approximately|approx\.?|about|ca?\.) *`)
	dateRange   = regexp.MustCompile(`(?i)^(?:between )?(.+) (?:to|and|-) (.+)$|^(\d{4})[-–](\d{4})$`)
	unknownDay  = regexp.MustCompile(`(?i)^(?:00|dd|--|xx)/(\w\w|--)/(\d{4})$`)
	unknownPart = regexp.MustCompile(`(?i)^\d\d/(?:00|mm|--|xx)/(\d{4})$|^(\d{4}(?:-\d\d)??)(?:-00)+$`)
	dayWithZone = regexp.MustCompile(`^\d{4}-\d\d-\d\d[-+TZ ]`)
)

// readBirthDate gives what a text may mean, in the forms of [lists.Entry]. A text with no digit means nothing.
// It reports false for one that it cannot read.
func readBirthDate(text string, order dateOrder) ([]string, bool) {
	if text = strings.TrimSpace(text); !hasDigit(text) || text == "00/00/0000" {
		return nil, true
	}
	if isPlainBirthDate(text) {
		return []string{text}, true
	}
	exact := circa.ReplaceAllString(text, "")
	dates := readDay(exact, order)
	if match := dateRange.FindStringSubmatch(exact); match != nil {
		from, to := readDay(match[1]+match[3], order), readDay(match[2]+match[4], order)
		if len(from) == 0 || len(to) == 0 {
			return nil, false
		}
		dates = []string{slices.Min(from) + "/" + slices.Max(to)}
	}
	for i, date := range dates {
		if !lists.ValidBirthDate(date) {
			return nil, false
		}
		first, last := yearOf(date), yearOf(date[strings.IndexByte(date, '/')+1:])
		switch {
		case first >= 1300 && last < 1500: // of the Islamic or the Persian calendar, which lists do not tell apart
			dates[i] = fmt.Sprintf("%d/%d", first*97/100+621, last+622)
		case first <= placeholderYear:
			return nil, false
		case exact != text:
			dates[i] = fmt.Sprintf("%d/%d", first-circaYears, last+circaYears)
		}
	}
	return dates, len(dates) > 0
}

// Dates up to this year are what databases write for "not known".
const placeholderYear = 1900

func isPlainBirthDate(text string) bool {
	return lists.ValidBirthDate(text) && yearOf(text) > placeholderYear
}

func yearOf(date string) int {
	year, _ := strconv.Atoi(date[:len("2006")]) // the date was checked
	return year
}

// readDay reads one date, which may lack its day or its month too.
func readDay(text string, order dateOrder) []string {
	if match := unknownDay.FindStringSubmatch(text); match != nil {
		if month := match[2] + "-" + match[1]; lists.ValidBirthDate(month) {
			return []string{month}
		}
		return []string{match[2]}
	}
	if match := unknownPart.FindStringSubmatch(text); match != nil {
		return []string{match[1] + match[2]}
	}
	if dayWithZone.MatchString(text) {
		text = text[:len(time.DateOnly)]
	}
	if lists.ValidBirthDate(text) {
		return []string{text}
	}
	for _, layout := range []string{"Jan 2006", "Jan. 2006", "January 2006", "1/2006"} {
		if month, err := time.Parse(layout, text); err == nil {
			return []string{month.Format("2006-01")}
		}
	}
	dmy, mdy := files.Days(text)
	switch {
	case order == dayFirst && dmy != "":
		return []string{dmy}
	case order == monthFirst && mdy != "":
		return []string{mdy}
	}
	return appendNew(appendNew(nil, dmy), mdy)
}

// birthDateOf spells a date that a publisher gives in parts, for [readBirthDate].
func birthDateOf(date, year, from, to string, approximate bool) string {
	switch {
	case date != "":
	case from != "" && to != "":
		date = from + " to " + to
	case from+to != "":
		date = "from " + from + " until " + to // open at one end, which no date can stand for
	default:
		date = year
	}
	if approximate {
		return "circa " + date
	}
	return date
}

func (s *Summary) noteUnknownBirths(entries int) {
	if entries > 0 {
		s.Notes = append(s.Notes,
			fmt.Sprintf("entries with a birth date that could not be read, and so rules nobody out: %d", entries))
	}
}
