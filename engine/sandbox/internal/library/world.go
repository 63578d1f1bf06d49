package library

import (
	"time"
	"unicode/utf8"

	lua "github.com/yuin/gopher-lua"

	"github.com/assay-engine/assay/engine/sandbox/internal/vm"
	"github.com/assay-engine/assay/engine/score"
)

// These have the keys of `world` but the two that tell the time. A script can list them, so runtime 1 keeps its own.
var (
	runtime1World  = vm.Library("world", firstQuestions.with(nil))
	worldFunctions = vm.Library("world", firstQuestions.with(laterQuestions.with(nil)))
)

var firstQuestions = functions{
	"get":    asking(score.Get, "params"),
	"post":   asking(score.Post, "params"),
	"query":  asking(score.Query, "params"),
	"lookup": asking(score.Lookup, ""),
	"search": asking(score.Search, "options"),
	"links":  func(c vm.Call) int { return c.Return(c.Ask(score.Request{Kind: score.Links})) },
}

var laterQuestions = functions{
	"owners":  func(c vm.Call) int { return c.Return(c.Ask(score.Request{Kind: score.Owners})) },
	"similar": func(c vm.Call) int { return c.Return(c.Ask(score.Request{Kind: score.Similar, Subject: word(c, 1)})) },
	"count": func(c vm.Call) int {
		request := score.Request{Kind: score.Count, Target: word(c, 1), Subject: word(c, 2)}
		if _, err := score.ParseWindow(request.Subject); err != nil {
			c.Refuse(2, "%s", err)
		}
		return c.Return(c.Ask(request))
	},
}

// World is the second argument of generate_context.
func World(m *vm.Machine, now time.Time) vm.Value {
	questions := worldFunctions
	if m.Runtime() < 2 {
		questions = runtime1World
	}
	world := m.Copy(questions)
	text := now.UTC().Format(time.RFC3339)
	m.Set(world, lua.LString("now"), lua.LString(text))
	m.Set(world, lua.LString("today"), lua.LString(text[:len(time.DateOnly)]))
	return world.Freeze("world")
}

// asking makes a function that takes a target, a subject and, if it is given a name for one, a table.
func asking(kind score.RequestKind, table string) func(vm.Call) int {
	return func(c vm.Call) int {
		if c.Arg(1).Type() == lua.LTTable {
			c.Refuse(1, "string expected, got table; write world.%s with a dot, not a colon", kind)
		}
		request := score.Request{Kind: kind, Target: word(c, 1), Subject: word(c, 2)}
		if table != "" && c.Has(3) {
			request.Params = c.Encode(table, c.Table(3))
		}
		if kind == score.Post && c.Has(4) {
			request.Body = c.Encode("body", c.Arg(4))
		}
		return c.Return(c.Ask(request))
	}
}

// word takes a string and never a number, whose text would round a long identifier to 14 digits.
func word(c vm.Call, i int) string {
	text, ok := c.Arg(i).(lua.LString)
	if !ok {
		c.Expected(i, "string")
	}
	if c.Burn(len(text) / 8); !utf8.ValidString(string(text)) {
		c.Refuse(i, "not valid UTF-8")
	}
	return string(text)
}
