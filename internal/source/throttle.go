package source

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"sync"
	"time"
)

const (
	// A throttle that gives no time earns a pause that doubles until there is an answer.
	firstPause          = time.Second
	longestGuessedPause = time.Minute

	// longestPause bounds what a service may ask for, so that one wrong header does not shut a source for days.
	longestPause = time.Hour

	// slowStart is how long calls are spaced out after a pause. A pause's mark lasts through it.
	slowStart = 10 * time.Second
)

// throttleWords are how a page such as SEC EDGAR's says what its 403 means.
var throttleWords = regexp.MustCompile(`(?i)rate[ _-]?(limit|threshold)[ _-]?exceeded|too many requests`)

// isMeantBy reports whether a reply asks for fewer calls. It may read the body of one that is a refusal either way.
func (t Throttle) isMeantBy(response *http.Response) bool {
	switch code := response.StatusCode; {
	case code == http.StatusTooManyRequests || slices.Contains(t.Statuses, code):
		return true
	case code == http.StatusRequestTimeout || code >= 500:
		return RetryAfter(response.Header) > 0
	case code == http.StatusForbidden:
		start, _ := io.ReadAll(io.LimitReader(response.Body, 8<<10)) // what came before a fault will do
		return RetryAfter(response.Header) > 0 || isSpent(response.Header) || throttleWords.Match(start)
	}
	return false
}

// isSpent reports whether a reply says that no calls are left until the reset.
func isSpent(header http.Header) bool {
	return cmp.Or(header.Get("X-Ratelimit-Remain"), header.Get("X-Ratelimit-Remaining"),
		header.Get("Ratelimit-Remaining")) == "0"
}

// untilReset reads a number of seconds, or a Unix time in seconds or milliseconds. Their sizes tell them apart.
func untilReset(header http.Header) time.Duration {
	const year2001, year5000 = 1e9, 1e11
	reset, _ := strconv.ParseFloat(cmp.Or(header.Get("X-Ratelimit-Reset"), header.Get("Ratelimit-Reset")), 64)
	if reset > year5000 {
		reset /= 1000
	}
	switch {
	case reset > year2001 && reset < year5000:
		return max(0, untilDate(time.Unix(int64(reset), 0).UTC().Format(http.TimeFormat), header))
	case reset > 0 && reset <= year2001:
		return time.Duration(reset * float64(time.Second))
	}
	return 0
}

// pauseMark covers the settings, so that saving others, such as a new key, lifts a pause.
func (c *Config) pauseMark() string { return "pause:" + c.Name + ":" + c.fingerprint() }

// heed pauses the source on every worker, if the outcome of a call asks for that.
func (s *source) heed(ctx context.Context, noted *notes, outcome error) {
	var length time.Duration
	if noted != nil {
		length = noted.pause
	}
	if f, ok := errors.AsType[*failure](outcome); ok && f.throttle {
		if length = cmp.Or(f.pause, s.config.Throttle.Pause.value()); length == 0 {
			length = s.pauses.guess()
		}
	} else if outcome == nil {
		s.pauses.forget()
	}
	if length <= 0 {
		return
	}
	length = min(length, longestPause)
	s.meter.paused(length)
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), tidyTimeout)
	defer cancel()
	_ = s.shared.Mark(ctx, s.pauseMark, length+slowStart) // or else the source will ask again
}

// pauses remembers the last guess. Replies that come during it are to calls made before it, and so change nothing.
type pauses struct {
	mu     sync.Mutex
	length time.Duration
	until  time.Time
}

func (p *pauses) guess() time.Duration {
	p.mu.Lock()
	defer p.mu.Unlock()
	now := time.Now()
	if !now.Before(p.until) {
		p.length = min(max(2*p.length, firstPause), longestGuessedPause)
		p.until = now.Add(p.length)
	}
	return p.until.Sub(now)
}

func (p *pauses) forget() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !time.Now().Before(p.until) {
		p.length = 0
	}
}
