package vm

import (
	lua "github.com/yuin/gopher-lua"
)

// The metamethods that are looked up by name.
var (
	ToStringEvent Value = lua.LString("__tostring")
	indexEvent    Value = lua.LString("__index")
	newIndexEvent Value = lua.LString("__newindex")
	callEvent     Value = lua.LString("__call")
)

const maxIndexChain = 100

// Metamethod is nil when the value has none for the event.
func (m *Machine) Metamethod(value, event Value) Value {
	if t, ok := value.(*Table); ok && t.meta != nil {
		m.Burn(2)
		return m.Get(t.meta, event)
	}
	return lua.LNil
}

// Index is object[key].
func (m *Machine) Index(object, key Value) Value {
	for range maxIndexChain {
		t, ok := object.(*Table)
		if _, isString := object.(lua.LString); isString {
			t = m.chunk.Strings
		} else if !ok {
			m.Fail("attempt to index a %s value", object.Type())
		}
		if value := m.Get(t, key); value != lua.LNil || t.meta == nil {
			return value
		}
		switch handler := m.Metamethod(t, indexEvent).(type) {
		case *lua.LNilType:
			return lua.LNil
		case *lua.LFunction:
			return m.Call1(handler, t, key)
		default:
			object = handler
		}
	}
	m.Fail("loop in gettable")
	return nil
}

func (m *Machine) assign(object, key, value Value) {
	for range maxIndexChain {
		t, ok := object.(*Table)
		if !ok {
			m.Fail("attempt to index a %s value", object.Type())
		}
		handler := m.Metamethod(t, newIndexEvent)
		if handler == lua.LNil || m.Get(t, key) != lua.LNil {
			m.Set(t, key, value)
			return
		}
		if _, ok := handler.(*lua.LFunction); ok {
			m.Set(t, key, lua.LNil) // refuses a nil key before the handler sees it, as Lua does
			m.Call1(handler, t, key, value)
			return
		}
		object = handler
	}
	m.Fail("loop in settable")
}

// operation makes a Go function that compiled code calls in place of an instruction.
func operation(body func(m *Machine, state *lua.LState) Value) *lua.LFunction {
	return &lua.LFunction{IsG: true, GFunction: func(state *lua.LState) int {
		m := machineOf(state)
		m.Burn(callFuel)
		if result := body(m, state); result != nil {
			state.Push(result)
			return 1
		}
		return 0
	}}
}

// Site is a place where the script reads a field. An error about nil is explained by the last one that gave nil.
type Site struct {
	Object string // as in "company"; empty if it is too involved to spell
	Text   string // as in "company.address"
	Line   int
}

func (s *Site) read(m *Machine, object, key Value) Value {
	if object == lua.LNil && s.Object != "" {
		m.lastNil = &Site{Text: s.Object, Line: s.Line}
	}
	value := m.Index(object, key)
	if value == lua.LNil {
		m.lastNil = s
	}
	return value
}

// Getter takes an object and gives its field. With a Go nil for the key, it takes the key too.
func (s *Site) Getter(key Value) *lua.LFunction {
	if key == nil {
		return operation(func(m *Machine, state *lua.LState) Value { return s.read(m, state.Get(1), state.Get(2)) })
	}
	return operation(func(m *Machine, state *lua.LState) Value { return s.read(m, state.Get(1), key) })
}

// Method takes an object, and gives its method and the object again.
func (s *Site) Method(name Value) *lua.LFunction {
	return &lua.LFunction{IsG: true, GFunction: func(state *lua.LState) int {
		m, object := machineOf(state), state.Get(1)
		m.Burn(callFuel)
		state.Push(s.read(m, object, name))
		state.Push(object)
		return 2
	}}
}

// Setter takes an object, a key and a value.
var Setter = operation(func(m *Machine, state *lua.LState) Value {
	m.assign(state.Get(1), state.Get(2), state.Get(3))
	return nil
})

// GlobalGetter reads a global of the script's own.
func GlobalGetter(slot int, name string) *lua.LFunction {
	return operation(func(m *Machine, _ *lua.LState) Value {
		if m.globals[slot] == nil {
			m.Fail("the global %q is read before it is set; each phase starts afresh", name)
		}
		return m.globals[slot]
	})
}

// GlobalSetter takes the value for a global of the script's own.
func GlobalSetter(slot int) *lua.LFunction {
	return operation(func(m *Machine, state *lua.LState) Value {
		m.globals[slot] = state.Get(1)
		return nil
	})
}

// callOther is called in place of a value that is not a function, with that value as its first argument.
func callOther(c Call) int {
	handler, ok := c.Metamethod(c.Arg(1), callEvent).(*lua.LFunction)
	if !ok {
		advice := ""
		// A generic for calls its iterator with two more arguments, which are nil when it was given a bare table.
		if c.Arg(1).Type() == lua.LTTable && c.Count() == 3 && !c.Has(2) && !c.Has(3) {
			advice = "; to loop over a table, use ipairs or pairs"
		}
		c.Fail("attempt to call a %s value%s", c.Arg(1).Type(), advice)
	}
	count := c.Count()
	c.call(lua.MultRet, handler, c.Rest(1))
	return c.Count() - count
}
