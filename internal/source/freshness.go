package source

import (
	"math"
	"net/http"
	"strconv"
	"strings"
	"time"
)

// noAgeLimit leaves it to cache_ttl how long an answer is kept.
const noAgeLimit = time.Duration(math.MaxInt64)

// maxAge is how long a reply may be given again in place of a call. It is not positive for one that tells of
// the moment and not of the question, such as "accepted", "locked" or a maintenance page.
func maxAge(response *http.Response) time.Duration {
	switch response.StatusCode {
	case http.StatusOK, http.StatusNonAuthoritativeInfo, http.StatusNoContent, http.StatusNotFound, http.StatusGone:
	default:
		return 0
	}
	header := response.Header
	isPage := strings.Contains(strings.ToLower(header.Get("Content-Type")), "html")
	if header.Get("Retry-After") != "" || strings.EqualFold(header.Get("Pragma"), "no-cache") {
		return 0
	}
	limit := statedAge(header)
	if limit == noAgeLimit && isPage {
		return 0 // from an API, a web page is more often a proxy's notice than an answer
	}
	return limit
}

// statedAge is the strictest limit of Cache-Control, or else that of Expires.
func statedAge(header http.Header) time.Duration {
	limit := noAgeLimit
	for directive := range strings.SplitSeq(strings.Join(header.Values("Cache-Control"), ","), ",") {
		switch name, value, _ := strings.Cut(strings.ToLower(strings.TrimSpace(directive)), "="); name {
		case "no-store", "no-cache":
			return 0
		case "max-age", "s-maxage":
			limit = min(limit, seconds(strings.Trim(value, `"`))-seconds(header.Get("Age")))
		}
	}
	if expires := header.Get("Expires"); limit == noAgeLimit && expires != "" {
		return untilDate(expires, header)
	}
	return limit
}

// seconds is 0 for what is not a number.
func seconds(text string) time.Duration {
	count, _ := strconv.ParseUint(text, 10, 32) // one that is too large comes as the largest
	return time.Duration(count) * time.Second
}

// untilDate measures on the service's own clock, if it gives it. It is 0 for what is not a date.
func untilDate(date string, header http.Header) time.Duration {
	until, err := http.ParseTime(date)
	if err != nil {
		return 0
	}
	if now, err := http.ParseTime(header.Get("Date")); err == nil {
		return until.Sub(now)
	}
	return time.Until(until)
}

// RetryAfter reads that header's number of seconds or date. It is 0 if there is none.
func RetryAfter(header http.Header) time.Duration {
	value := header.Get("Retry-After")
	return max(seconds(value), untilDate(value, header))
}
