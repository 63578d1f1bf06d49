package vm

import (
	"slices"
	"strings"

	lua "github.com/yuin/gopher-lua"
)

// longString is the length from which a string is taken to be growing in a loop.
const longString = 256

// concat is a .. b .. c. Like Lua it works from the right, joining each stretch of strings and numbers at once.
func concat(m *Machine, state *lua.LState) Value {
	var room [8]string
	i := state.GetTop()
	right := state.Get(i)
	for i--; i > 0; {
		left := state.Get(i)
		if !lua.LVCanConvToString(left) || !lua.LVCanConvToString(right) {
			right, i = m.concatOther(left, right), i-1
			continue
		}
		parts := append(room[:0], m.ToString(right))
		for ; i > 0 && lua.LVCanConvToString(state.Get(i)); i-- {
			parts = append(parts, m.ToString(state.Get(i)))
		}
		slices.Reverse(parts)
		right = lua.LString(m.join(parts))
	}
	return right
}

func (m *Machine) concatOther(left, right Value) Value {
	handler := m.eitherMetamethod(left, right, lua.LString("__concat"))
	if handler == lua.LNil {
		if lua.LVCanConvToString(left) {
			left = right
		}
		m.Fail("attempt to concatenate a %s value", left.Type())
	}
	return m.Call1(handler, left, right)
}

// join extends the last long result in place when it can. Otherwise `text = text .. line`,
// over a few thousand members, would spend the memory budget on copies.
func (m *Machine) join(parts []string) string {
	if len(parts[0]) < longString {
		length := 0
		for _, part := range parts {
			length += len(part)
		}
		m.AllocateString(length)
		return strings.Join(parts, "")
	}
	m.Allocate(stringBytes)
	if m.growing.String() == parts[0] {
		m.Burn(len(parts[0]) / (8 * bytesPerFuel)) // nothing was compared if it is the very same string
		parts = parts[1:]
	} else {
		m.growing.Reset()
	}
	for _, part := range parts {
		m.Write(&m.growing, part)
	}
	return m.growing.String()
}
