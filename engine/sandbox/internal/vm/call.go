package vm

import (
	"fmt"

	lua "github.com/yuin/gopher-lua"

	"github.com/assay-engine/assay/engine/sandbox/internal/number"
)

// Call is one call from the script to a Go function. Arguments count from 1.
type Call struct {
	*Machine
	name string
}

// Function makes a Go function callable from any run. The body gives the number of results, as [Call.Return] does.
// It must remember nothing between calls; [Machine.NewIterator] is for one that does.
func Function(name string, body func(Call) int) *lua.LFunction {
	return &lua.LFunction{IsG: true, GFunction: func(state *lua.LState) int {
		m := machineOf(state)
		m.Burn(callFuel)
		return body(Call{m, name})
	}}
}

// NewIterator makes a Go function that remembers its place. Each call changes it, as a write changes a table.
func (m *Machine) NewIterator(name string, body func(Call) int) *lua.LFunction {
	m.Allocate(iteratorBytes)
	lasting := m.arena.lasting
	return Function(name, func(c Call) int {
		if lasting {
			c.top = nil
		}
		return body(c)
	})
}

// Return gives results to the script.
func (c Call) Return(results ...Value) int {
	for _, result := range results {
		c.state.Push(result)
	}
	return len(results)
}

// ReturnString gives a string that has been paid for.
func (c Call) ReturnString(text string) int { return c.Return(lua.LString(text)) }

// Count is the number of arguments.
func (c Call) Count() int { return c.state.GetTop() }

// Arg is nil when the argument is absent.
func (c Call) Arg(i int) Value { return c.state.Get(i) }

// Has reports whether an optional argument was given.
func (c Call) Has(i int) bool { return c.Arg(i) != lua.LNil }

// Rest copies the arguments from i onward.
func (c Call) Rest(i int) []Value {
	rest := make([]Value, max(c.Count()-i+1, 0))
	c.Burn(len(rest))
	for n := range rest {
		rest[n] = c.Arg(i + n)
	}
	return rest
}

// Refuse raises the error for a bad argument.
func (c Call) Refuse(i int, format string, args ...any) {
	c.Fail("bad argument #%d to '%s' (%s)", i, c.name, fmt.Sprintf(format, args...))
}

// Expected raises the error for an argument of the wrong type.
func (c Call) Expected(i int, kind string) {
	got := "no value"
	if i <= c.Count() {
		got = c.Arg(i).Type().String()
	}
	c.Refuse(i, "%s expected, got %s", kind, got)
}

// Any takes an argument that may be nil but not absent.
func (c Call) Any(i int) Value {
	if i > c.Count() {
		c.Refuse(i, "value expected")
	}
	return c.Arg(i)
}

// Table takes a table.
func (c Call) Table(i int) *Table {
	t, ok := c.Arg(i).(*Table)
	if !ok {
		c.Expected(i, "table")
	}
	return t
}

// Text takes a string or a number.
func (c Call) Text(i int) string {
	text, ok := c.AsText(c.Arg(i))
	if !ok {
		c.Expected(i, "string")
	}
	return text
}

// TextOr takes an optional string.
func (c Call) TextOr(i int, absent string) string {
	if !c.Has(i) {
		return absent
	}
	return c.Text(i)
}

// Number takes a number, or a string that spells one.
func (c Call) Number(i int) float64 {
	x, ok := c.AsNumber(c.Arg(i))
	if !ok {
		c.Expected(i, "number")
	}
	return x
}

// Int takes a number and drops its fraction.
func (c Call) Int(i int) int { return number.Int(c.Number(i)) }

// IntOr takes an optional integer.
func (c Call) IntOr(i, absent int) int {
	if !c.Has(i) {
		return absent
	}
	return c.Int(i)
}
