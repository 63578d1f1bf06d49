package library

import (
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/assay-engine/assay/engine/sandbox/internal/pattern"
	"github.com/assay-engine/assay/engine/sandbox/internal/vm"
)

// search is a matcher with the subject and the last match.
type search struct {
	pattern.Matcher
	subject string
	whole   pattern.Capture
}

func newSearch(c vm.Call, subject, text string) search {
	return search{Matcher: pattern.New(c.Machine, subject, text), subject: subject}
}

func (s *search) find(from int) (found bool) {
	s.whole, found = s.Find(from)
	return found
}

// after is where the next match may start: one byte further on, if this one was empty.
func (s *search) after() int { return max(s.whole.End, s.whole.Start+1) }

// result gives a capture, counting from 0. In a pattern with none, the whole match stands for the first.
func (s *search) result(c vm.Call, i int) vm.Value {
	capture := s.whole
	if i > 0 || s.Captures() > 0 {
		capture = s.Capture(i)
	}
	if capture.IsPosition {
		return vm.Int(capture.Start + 1)
	}
	return substring(c, s.subject[capture.Start:capture.End])
}

// results gives all the captures, and at least so many.
func (s *search) results(c vm.Call, least int) []vm.Value {
	values := make([]vm.Value, max(s.Captures(), least))
	for i := range values {
		values[i] = s.result(c, i)
	}
	return values
}

func startOf(c vm.Call, subject string) int {
	return min(max(fromStart(c.IntOr(3, 1), subject)-1, 0), len(subject))
}

// index is strings.Index, paid for by the distance that it went.
func index(c vm.Call, text, part string) int {
	at, passed := strings.Index(text, part), len(text)
	if at >= 0 {
		passed = at + len(part)
	}
	c.Burn(passed / 8)
	return at
}

func stringFind(c vm.Call) int {
	subject, text := c.Text(1), c.Text(2)
	from := startOf(c, subject)
	c.Burn(len(text) / 8)
	if lua.LVAsBool(c.Arg(4)) || pattern.IsPlain(text) {
		if at := index(c, subject[from:], text); at >= 0 {
			return c.Return(vm.Int(from+at+1), vm.Int(from+at+len(text)))
		}
	} else if s := newSearch(c, subject, text); s.find(from) {
		return c.Return(vm.Int(s.whole.Start+1), vm.Int(s.whole.End)) + c.Return(s.results(c, 0)...)
	}
	return c.Return(lua.LNil)
}

func stringMatch(c vm.Call) int {
	if s := newSearch(c, c.Text(1), c.Text(2)); s.find(startOf(c, s.subject)) {
		return c.Return(s.results(c, 1)...)
	}
	return c.Return(lua.LNil)
}

func stringGmatch(c vm.Call) int {
	subject, text := c.Text(1), c.Text(2)
	if strings.HasPrefix(text, "^") { // here Lua 5.1 takes it for an ordinary character
		c.AllocateString(len(text))
		text = "%" + text
	}
	from := 0
	return c.Return(c.NewIterator("gmatch", func(c vm.Call) int {
		s := newSearch(c, subject, text)
		if !s.find(from) {
			return 0
		}
		from = s.after()
		return c.Return(s.results(c, 1)...)
	}))
}

func stringGsub(c vm.Call) int {
	s := newSearch(c, c.Text(1), c.Text(2))
	most := c.IntOr(4, len(s.subject)+1)
	if kind := c.Arg(3).Type(); kind == lua.LTNil || kind == lua.LTBool {
		c.Refuse(3, "string/function/table expected")
	}
	if s.Anchored() {
		most = min(most, 1)
	}
	var out strings.Builder
	count, copied := 0, 0
	for from := 0; count < most && s.find(from); from = s.after() {
		c.Write(&out, s.subject[copied:s.whole.Start])
		s.replace(c, &out)
		count, copied = count+1, s.whole.End
	}
	c.Write(&out, s.subject[copied:])
	return c.Return(substring(c, out.String()), vm.Int(count))
}

func (s *search) replace(c vm.Call, out *strings.Builder) {
	var replacement vm.Value
	switch source := c.Arg(3).(type) {
	case *lua.LFunction:
		replacement = c.Call1(source, s.results(c, 1)...)
	case *vm.Table:
		replacement = c.Index(source, s.result(c, 0))
	default:
		s.expand(c, out, c.Text(3))
		return
	}
	text, isText := c.AsText(replacement)
	if lua.LVIsFalse(replacement) {
		text = s.subject[s.whole.Start:s.whole.End]
	} else if !isText {
		c.Fail("invalid replacement value (a %s)", replacement.Type())
	}
	c.Write(out, text)
}

// expand writes a replacement in which %0 to %9 stand for captures.
func (s *search) expand(c vm.Call, out *strings.Builder, template string) {
	for template != "" {
		plain, rest, escaped := strings.Cut(template, "%")
		if c.Write(out, plain); !escaped {
			return
		}
		switch {
		case rest == "":
			c.Fail("invalid use of '%%' in replacement string")
		case rest[0] == '0':
			c.Write(out, s.subject[s.whole.Start:s.whole.End])
		case rest[0] < '0' || rest[0] > '9':
			c.Write(out, rest[:1])
		default:
			c.Write(out, c.ToString(s.result(c, int(rest[0]-'1'))))
		}
		template = rest[1:]
	}
}
