package vm

import lua "github.com/yuin/gopher-lua"

// Field is one field of a table constructor. A key or value that is a Go nil is computed, and comes as an argument.
type Field struct {
	Key, Value Value
	IsItem     bool // of the list, with no key
}

// Constructor makes a table and fills it. Arguments beyond those of the fields are further items, as in {1, f()}.
func Constructor(fields []Field) *lua.LFunction {
	if template := templateOf(fields); template != nil {
		return operation(func(m *Machine, state *lua.LState) Value {
			t := m.NewTable()
			t.list, t.entries, t.index, t.borrowed = template.list, template.entries, template.index, true
			m.fillRest(t, state, 1, len(template.list))
			return t
		})
	}
	keyed := 0
	for _, field := range fields {
		if !field.IsItem {
			keyed++
		}
	}
	return operation(func(m *Machine, state *lua.LState) Value {
		t := m.NewTable()
		if keyed > 0 {
			t.entries = m.arena.entryRoom(keyed)
		}
		return m.fill(t, fields, 0, state, 1)
	})
}

// Continuation takes the table and goes on filling it, for a constructor with more arguments than there are registers.
func Continuation(fields []Field, itemsBefore int) *lua.LFunction {
	return operation(func(m *Machine, state *lua.LState) Value {
		t := state.Get(1).(*Table)
		m.BeforeWrite(t)
		return m.fill(t, fields, itemsBefore, state, 2)
	})
}

// templateOf builds a table of constants once, so that a long list of codes costs a run nothing until it is written to.
func templateOf(fields []Field) *Table {
	t := &Table{}
	for _, field := range fields {
		switch {
		case field.Value == nil:
			return nil
		case field.IsItem:
			t.list = append(t.list, field.Value)
		case field.Key == nil || field.Key.Type() != lua.LTString || field.Value == lua.LNil || t.find(field.Key) >= 0:
			return nil
		default:
			t.addEntry(field.Key, field.Value)
		}
	}
	if len(fields) == 0 {
		return nil
	}
	return t
}

func (m *Machine) fill(t *Table, fields []Field, items int, state *lua.LState, arg int) *Table {
	m.Burn(len(fields))
	itemsBefore := items
	for _, field := range fields {
		if !field.IsItem && field.Key == nil {
			field.Key, arg = state.Get(arg), arg+1
		}
		if field.Value == nil {
			field.Value, arg = state.Get(arg), arg+1
		}
		if field.IsItem {
			items++
			m.place(t, items, field.Value)
		} else if n := position(field.Key); n <= itemsBefore || n > items { // in Lua, {"a", [1] = "b"} holds "a"
			m.Set(t, field.Key, field.Value)
		}
	}
	m.fillRest(t, state, arg, items)
	return t
}

func (m *Machine) fillRest(t *Table, state *lua.LState, arg, items int) {
	for ; arg <= state.GetTop(); arg++ {
		items++
		m.BeforeWrite(t)
		m.place(t, items, state.Get(arg))
	}
}

// place gives even nil a slot, so that #{1, nil, 3} is 3, as in Lua.
func (m *Machine) place(t *Table, n int, value Value) {
	if n <= len(t.list) {
		t.list[n-1] = value
	} else {
		m.Append(t, value)
	}
}
