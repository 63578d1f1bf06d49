package library

import (
	"time"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
	lua "github.com/yuin/gopher-lua"

	"github.com/assay-engine/assay/engine/sandbox/internal/vm"
	"github.com/assay-engine/assay/engine/score"
)

// worldFunctions has the keys of `world` but the two that tell the time.
var worldFunctions = vm.Library("world", functions{
	"get":    func(c vm.Call) int { return ask(c, score.Get, jsonArg(c, 3, "params"), nil) },
	"post":   func(c vm.Call) int { return ask(c, score.Post, jsonArg(c, 3, "params"), body(c)) },
	"query":  func(c vm.Call) int { return ask(c, score.Query, jsonArg(c, 3, "params"), nil) },
	"lookup": func(c vm.Call) int { return ask(c, score.Lookup, nil, nil) },
	"search": func(c vm.Call) int { return ask(c, score.Search, jsonArg(c, 3, "options"), nil) },
	"links":  func(c vm.Call) int { return c.Return(c.Ask(score.Request{Kind: score.Links})) },
}.with(nil))

// World is the second argument of generate_context.
func World(m *vm.Machine, now time.Time) vm.Value {
	world := m.Copy(worldFunctions)
	text := now.UTC().Format(time.RFC3339)
	m.Set(world, lua.LString("now"), lua.LString(text))
	m.Set(world, lua.LString("today"), lua.LString(text[:len(time.DateOnly)]))
	return world.Freeze("world")
}

func ask(c vm.Call, kind score.RequestKind, params, body jsontext.Value) int {
	return c.Return(c.Ask(score.Request{Kind: kind, Target: word(c, 1), Subject: word(c, 2), Params: params, Body: body}))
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

func jsonArg(c vm.Call, i int, name string) jsontext.Value {
	if !c.Has(i) {
		return nil
	}
	return c.Encode(name, c.Table(i))
}

func body(c vm.Call) jsontext.Value {
	if !c.Has(4) {
		return nil
	}
	return c.Encode("body", c.Arg(4))
}
