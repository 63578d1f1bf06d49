package library

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	lua "github.com/yuin/gopher-lua"

	"github.com/assay-engine/assay/engine/sandbox/internal/vm"
	"github.com/assay-engine/assay/engine/score"
)

// dateFunctions work on days of the calendar, written YYYY-MM-DD so that they compare, print and store as they are.
var dateFunctions = functions{
	"add_days":      dateAddDays,
	"days_between":  dateDaysBetween,
	"parse":         dateParse,
	"years_between": dateYearsBetween,
}

// timeFunctions are the part of `date` that heeds zones. Runtime 1 lacks them.
var timeFunctions = functions{"seconds_between": dateSecondsBetween, "utc": dateUTC}

const (
	dateFuel      = 50
	maxDateBytes  = 100
	secondsPerDay = 24 * 60 * 60
)

// isoDate may go on with a time of day and a zone. The day is taken as it is written.
var isoDate = regexp.MustCompile(
	`^(\d{4}-\d\d-\d\d)(?:[Tt ](?:[01]\d|2[0-3]):[0-5]\d(?::[0-6]\d(?:[.,]\d+)?)? ?(?:[Zz]|[+-]\d\d(?::?\d\d)?)?)?$`,
)

func parseISO(text string) (time.Time, bool) {
	parts := isoDate.FindStringSubmatch(text)
	if parts == nil {
		return time.Time{}, false
	}
	day, err := time.Parse(time.DateOnly, parts[1])
	return day, err == nil
}

// dateText takes an argument that should spell a date. One too long to be a date is cut short, and so fails to parse.
func dateText(c vm.Call, i int) string {
	text := c.Text(i)
	c.Burn(dateFuel + len(text))
	if text = strings.TrimSpace(text); len(text) > maxDateBytes {
		return text[:maxDateBytes] + "…"
	}
	return text
}

func dateArg(c vm.Call, i int) time.Time {
	text := dateText(c, i)
	day, ok := parseISO(text)
	if !ok {
		c.Refuse(i, "%q is not a date written YYYY-MM-DD; read other layouts with date.parse", text)
	}
	return day
}

func dateValue(c vm.Call, day time.Time) vm.Value { return substring(c, day.Format(time.DateOnly)) }

func dateParse(c vm.Call) int {
	text, layout := dateText(c, 1), "YYYY-MM-DD"
	day, ok := parseISO(text)
	if c.Has(2) {
		layout = dateText(c, 2)
		day, ok = parseLayout(text, splitLayout(c, layout))
	}
	if !ok {
		message := fmt.Sprintf("%q is not a date written %s", text, layout)
		c.AllocateString(len(message))
		return c.Return(lua.LNil, lua.LString(message))
	}
	return c.Return(dateValue(c, day))
}

var layoutPart = regexp.MustCompile(`Y+|M+|D+|[^YMD]+`)

// digitsOf gives the fewest and the most digits of each numeric part of a layout.
var digitsOf = map[string][2]int{"YYYY": {4, 4}, "MM": {2, 2}, "M": {1, 2}, "DD": {2, 2}, "D": {1, 2}}

func splitLayout(c vm.Call, layout string) []string {
	c.Burn(10 * len(layout))
	parts, found := layoutPart.FindAllString(layout, -1), ""
	for _, part := range parts {
		if _, isNumeric := digitsOf[part]; isNumeric || part == "MMM" || part == "MMMM" {
			found += part[:1]
		} else if strings.ContainsAny(part, "YMD") {
			found += "?"
		}
	}
	if len(found) != 3 || !strings.Contains(found, "Y") || !strings.Contains(found, "M") || !strings.Contains(found, "D") {
		c.Refuse(2, `a layout has YYYY, one of M, MM, MMM and MMMM, and D or DD, as in "DD/MM/YYYY"`)
	}
	return parts
}

func parseLayout(text string, layout []string) (time.Time, bool) {
	values := map[byte]int{}
	for _, part := range layout {
		value, rest, ok := readPart(text, part)
		if !ok {
			return time.Time{}, false
		}
		values[part[0]], text = value, rest
	}
	month := time.Month(values['M'])
	day := time.Date(values['Y'], month, values['D'], 0, 0, 0, 0, time.UTC)
	return day, text == "" && day.Month() == month && day.Day() == values['D']
}

func readPart(text, part string) (value int, rest string, ok bool) {
	if part == "MMM" || part == "MMMM" {
		return readMonth(text, part == "MMM")
	}
	digits, isNumeric := digitsOf[part]
	if !isNumeric {
		rest, ok = strings.CutPrefix(text, part)
		return 0, rest, ok
	}
	count := min(len(text)-len(strings.TrimLeft(text, "0123456789")), digits[1])
	value, _ = strconv.Atoi(text[:count])
	return value, text[count:], count >= digits[0]
}

func readMonth(text string, abbreviated bool) (value int, rest string, ok bool) {
	for month := time.January; month <= time.December; month++ {
		name := month.String()
		if abbreviated {
			name = name[:3]
		}
		if len(text) >= len(name) && strings.EqualFold(text[:len(name)], name) {
			return int(month), text[len(name):], true
		}
	}
	return 0, text, false
}

func dateAddDays(c vm.Call) int {
	const mostDays = 10_000 * 366
	day := dateArg(c, 1).AddDate(0, 0, max(min(c.Int(2), mostDays), -mostDays))
	if day.Year() < 0 || day.Year() > 9999 {
		c.Refuse(2, "the year would not have four digits")
	}
	return c.Return(dateValue(c, day))
}

func dateDaysBetween(c vm.Call) int {
	from, to := dateArg(c, 1), dateArg(c, 2)
	return c.Return(vm.Int(int((to.Unix() - from.Unix()) / secondsPerDay))) // a Duration ends at 292 years
}

// dateYearsBetween counts whole years, as an age does.
func dateYearsBetween(c vm.Call) int {
	from, to, sign := dateArg(c, 1), dateArg(c, 2), 1
	if to.Before(from) {
		from, to, sign = to, from, -1
	}
	years := to.Year() - from.Year()
	if from.AddDate(years, 0, 0).After(to) {
		years--
	}
	return c.Return(vm.Int(sign * years))
}

func timeArg(c vm.Call, i int) time.Time {
	text := dateText(c, i)
	instant, ok := score.Instant(text)
	if !ok {
		c.Refuse(i, "%q is not a time such as 2026-03-01T09:30:00+02:00", text)
	}
	return instant
}

// dateUTC writes a time as world.now is written. Times of that one form compare rightly as strings.
func dateUTC(c vm.Call) int { return c.Return(substring(c, timeArg(c, 1).Format(time.RFC3339))) }

func dateSecondsBetween(c vm.Call) int {
	from, to := timeArg(c, 1), timeArg(c, 2)
	// One division of whole microseconds gives the float that a script would write for the same number.
	return c.Return(vm.Number(float64(to.UnixMicro()-from.UnixMicro()) / 1e6))
}
