package score

import (
	"fmt"
	"strconv"
	"time"
)

var windowUnits = map[byte]time.Duration{'s': time.Second, 'm': time.Minute, 'h': time.Hour, 'd': 24 * time.Hour}

// ParseWindow reads the length of time that world.count looks back.
func ParseWindow(text string) (time.Duration, error) {
	const longest = 36_500 * 24 * time.Hour
	if len(text) > 1 {
		unit := windowUnits[text[len(text)-1]]
		count, err := strconv.ParseUint(text[:len(text)-1], 10, 32)
		if unit != 0 && err == nil && count > 0 && time.Duration(count) <= longest/unit {
			return time.Duration(count) * unit, nil
		}
	}
	return 0, fmt.Errorf(`%.20q is no length of time: write it as "90s", "15m", "24h" or "30d", up to 100 years`, text)
}
