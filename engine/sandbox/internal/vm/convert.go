package vm

import (
	"strconv"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/assay-engine/assay/engine/sandbox/internal/number"
)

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
