// Package pattern matches Lua 5.1 patterns, and pays for every step so that backtracking can be stopped.
//
// pattern.go is the backtracking search; class.go says which bytes one item of a pattern accepts.
package pattern

import "strings"

const (
	maxCaptures = 32
	maxDepth    = 200
)

// Host is the run on whose behalf a match is made. Fail does not return, nor does Burn once the fuel is spent.
type Host interface {
	Burn(fuel int)
	Fail(format string, args ...any)
}

// Capture is a part of the subject, or a mere position when it was written "()".
type Capture struct {
	Start, End int
	IsPosition bool
}

// noMatch is the end of a match that failed, and of a capture that is still open.
const noMatch = -1

// Matcher looks for one pattern in one subject.
type Matcher struct {
	host             Host
	subject, pattern string
	anchored         bool
	captures         []Capture
	depth            int
}

// New prepares a search. As in Lua, a fault in the pattern shows only when matching reaches it.
func New(host Host, subject, pattern string) Matcher {
	pattern, anchored := strings.CutPrefix(pattern, "^")
	return Matcher{host: host, subject: subject, pattern: pattern, anchored: anchored}
}

// IsPlain reports whether the pattern matches only its own text.
func IsPlain(pattern string) bool { return !strings.ContainsAny(pattern, "^$*+?.([%-") }

// Anchored reports whether the pattern began with "^".
func (m *Matcher) Anchored() bool { return m.anchored }

// Find gives the first match that starts at or after from.
func (m *Matcher) Find(from int) (whole Capture, found bool) {
	for start := from; start <= len(m.subject); start++ {
		m.captures = m.captures[:0]
		if end := m.match(start, 0); end != noMatch {
			return Capture{Start: start, End: end}, true
		}
		if m.anchored {
			break
		}
	}
	return Capture{}, false
}

// Captures is the number of them in the last match.
func (m *Matcher) Captures() int { return len(m.captures) }

// Capture gives one of them, counting from 0.
func (m *Matcher) Capture(i int) Capture {
	if i >= len(m.captures) {
		m.host.Fail("invalid capture index")
	}
	if m.captures[i].End == noMatch {
		m.host.Fail("unfinished capture")
	}
	return m.captures[i]
}

// match gives the end of a match of pattern[p:] at subject[s:].
func (m *Matcher) match(s, p int) int {
	if m.depth++; m.depth > maxDepth {
		m.host.Fail("pattern too complex")
	}
	for s != noMatch && p < len(m.pattern) {
		s, p = m.step(s, p)
	}
	m.host.Burn(1)
	m.depth--
	return s
}

// step matches one item. An item that may have to backtrack matches the rest of the pattern too.
func (m *Matcher) step(s, p int) (nextS, nextP int) {
	m.host.Burn(1)
	rest, end := m.pattern[p:], len(m.pattern)
	switch {
	case strings.HasPrefix(rest, "()"):
		return m.open(Capture{Start: s, End: s, IsPosition: true}, p+2), end
	case rest[0] == '(':
		return m.open(Capture{Start: s, End: noMatch}, p+1), end
	case rest[0] == ')':
		return m.close(s, p+1), end
	case rest == "$" && s == len(m.subject):
		return s, end
	case rest == "$":
		return noMatch, end
	case strings.HasPrefix(rest, "%b"):
		return m.balanced(s, rest[2:]), p + 4
	case strings.HasPrefix(rest, "%f"):
		return m.frontier(s, p+2)
	case len(rest) > 1 && rest[0] == '%' && isDigit(rest[1]):
		return m.repeated(s, int(rest[1])-'1'), p + 2
	}
	return m.quantified(s, p)
}

func (m *Matcher) quantified(s, p int) (nextS, nextP int) {
	class := m.classAt(p)
	p += len(class)
	if p < len(m.pattern) {
		switch end := len(m.pattern); m.pattern[p] {
		case '?':
			if m.accepts(class, s) {
				if matched := m.match(s+1, p+1); matched != noMatch {
					return matched, end
				}
			}
			return s, p + 1
		case '*':
			return m.longest(class, s, s, p+1), end
		case '+':
			return m.longest(class, s, s+1, p+1), end
		case '-':
			return m.shortest(class, s, p+1), end
		}
	}
	if m.accepts(class, s) {
		return s + 1, p
	}
	return noMatch, p
}

func (m *Matcher) accepts(class string, s int) bool {
	m.host.Burn(1 + len(class)/8)
	return s < len(m.subject) && inClass(class, m.subject[s])
}

func (m *Matcher) longest(class string, s, least, p int) int {
	for m.accepts(class, s) {
		s++
	}
	for ; s >= least; s-- {
		if end := m.match(s, p); end != noMatch {
			return end
		}
	}
	return noMatch
}

func (m *Matcher) shortest(class string, s, p int) int {
	for ; ; s++ {
		if end := m.match(s, p); end != noMatch || !m.accepts(class, s) {
			return end
		}
	}
}

func (m *Matcher) open(capture Capture, p int) int {
	if len(m.captures) == maxCaptures {
		m.host.Fail("too many captures")
	}
	m.captures = append(m.captures, capture)
	end := m.match(capture.Start, p)
	if end == noMatch {
		m.captures = m.captures[:len(m.captures)-1]
	}
	return end
}

func (m *Matcher) close(s, p int) int {
	i := len(m.captures) - 1
	for i >= 0 && m.captures[i].End != noMatch {
		i--
	}
	if i < 0 {
		m.host.Fail("invalid pattern capture")
	}
	m.captures[i].End = s
	end := m.match(s, p)
	if end == noMatch {
		m.captures[i].End = noMatch
	}
	return end
}

// repeated matches %1 to %9: the text of an earlier capture.
func (m *Matcher) repeated(s, i int) int {
	if i < 0 || i >= len(m.captures) || m.captures[i].End == noMatch {
		m.host.Fail("invalid capture index")
	}
	text := m.subject[m.captures[i].Start:m.captures[i].End]
	m.host.Burn(len(text) / 64)
	if m.captures[i].IsPosition || !strings.HasPrefix(m.subject[s:], text) {
		return noMatch
	}
	return s + len(text)
}

// balanced matches %bxy.
func (m *Matcher) balanced(s int, pair string) int {
	if len(pair) < 2 {
		m.host.Fail("unbalanced pattern")
	}
	if s == len(m.subject) || m.subject[s] != pair[0] {
		return noMatch
	}
	for unclosed := 1; s+1 < len(m.subject); {
		m.host.Burn(1)
		switch s++; m.subject[s] {
		case pair[1]:
			if unclosed--; unclosed == 0 {
				return s + 1
			}
		case pair[0]:
			unclosed++
		}
	}
	return noMatch
}

// frontier matches %f[set]: the place where the set begins to hold. Beyond each end of the subject stands a zero byte.
func (m *Matcher) frontier(s, p int) (nextS, nextP int) {
	if !strings.HasPrefix(m.pattern[p:], "[") {
		m.host.Fail("missing '[' after '%%f' in pattern")
	}
	set := m.classAt(p)
	var before, after byte
	if s > 0 {
		before = m.subject[s-1]
	}
	if s < len(m.subject) {
		after = m.subject[s]
	}
	if inClass(set, before) || !inClass(set, after) {
		return noMatch, p
	}
	return s, p + len(set)
}
