package vm

import (
	"fmt"
	"strconv"
	"strings"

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
	return &lua.LFunction{IsG: true, GFunction: func(state *lua.LState) int {
		m := machineOf(state)
		m.Burn(callFuel)
		if lasting {
			m.top = nil
		}
		return body(Call{m, name})
	}}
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

// AsText is Lua's conversion of a number where a string is wanted.
func (m *Machine) AsText(value Value) (string, bool) {
	switch value := value.(type) {
	case lua.LString:
		return string(value), true
	case lua.LNumber:
		m.Burn(8)
		return number.Format(float64(value)), true
	}
	return "", false
}

// AsNumber is Lua's conversion of a string where a number is wanted.
func (m *Machine) AsNumber(value Value) (float64, bool) {
	switch value := value.(type) {
	case lua.LNumber:
		return float64(value), true
	case lua.LString:
		m.Burn(8 + len(value))
		x, ok := number.Parse(string(value))
		if ok && (len(value) > 19 || strings.ContainsAny(string(value), "eE")) {
			m.Burn(1000) // such a numeral may have needed long division to round
		}
		return x, ok
	}
	return 0, false
}

// ToString is tostring without __tostring. Tables and functions are numbered, since addresses differ from run to run.
func (m *Machine) ToString(value Value) string {
	if text, ok := m.AsText(value); ok {
		return text
	}
	if kind := value.Type(); kind == lua.LTNil || kind == lua.LTBool {
		return value.String()
	}
	if m.serials == nil {
		m.serials = map[Value]int{}
	}
	if m.serials[value] == 0 {
		m.Allocate(entryBytes)
		m.serials[value] = len(m.serials) + 1
	}
	m.Burn(8)
	return value.Type().String() + ": " + strconv.Itoa(m.serials[value])
}

// Display is a value as the log shows it. A table without __tostring is shown as JSON, if JSON can hold it.
func (m *Machine) Display(value Value) string {
	if handler := m.Metamethod(value, ToStringEvent); handler != lua.LNil {
		value = m.Call1(handler, value)
	}
	if _, ok := value.(*Table); ok {
		if results, thrown := m.Try(asJSON, value); thrown == nil {
			value = results[0]
		}
	}
	return m.ToString(value)
}

var asJSON = Function("print", func(c Call) int { return c.ReturnString(string(c.Encode("the table", c.Arg(1)))) })
