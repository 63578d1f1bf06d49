package vm

import (
	"iter"

	lua "github.com/yuin/gopher-lua"
)

// Len is the # of a table: a position that holds a value and is followed by nil.
func (m *Machine) Len(t *Table) int {
	if t.isView() {
		return m.viewLen(t)
	}
	filled, empty := 0, len(t.list)
	if empty == 0 || t.list[empty-1] != lua.LNil {
		return empty
	}
	for empty-filled > 1 {
		if middle := (filled + empty) / 2; t.list[middle-1] == lua.LNil {
			empty = middle
		} else {
			filled = middle
		}
	}
	return filled
}

// Next is Lua's next. The key it gives is nil at the end.
func (m *Machine) Next(t *Table, key Value) (nextKey, value Value) {
	m.Burn(1)
	m.burnKey(t, key)
	if t.isView() {
		return m.viewNext(t, key)
	}
	i := position(key)
	if key != lua.LNil && (i == 0 || i > len(t.list)) {
		if i = t.find(key); i < 0 {
			m.Fail("invalid key to 'next'")
		}
		i += len(t.list) + 1
	}
	for ; i < len(t.list)+len(t.entries); i++ {
		m.Burn(1)
		if i < len(t.list) {
			if t.list[i] != lua.LNil {
				return Int(i + 1), t.list[i]
			}
		} else if entry := t.entries[i-len(t.list)]; entry.value != lua.LNil {
			return entry.key, entry.value
		}
	}
	return lua.LNil, lua.LNil
}

// Pairs walks a table as pairs does.
func (m *Machine) Pairs(t *Table) iter.Seq2[Value, Value] {
	return func(yield func(key, value Value) bool) {
		key, value := m.Next(t, lua.LNil)
		for key != lua.LNil && yield(key, value) {
			key, value = m.Next(t, key)
		}
	}
}

// Copy gives a writable table with the same keys and values. The nulls of a JSON list become json.null.
func (m *Machine) Copy(t *Table) *Table {
	copied := m.NewTable()
	copied.isObject = t.isObject
	for n := 1; n <= t.Items(); n++ {
		item := m.Item(t, n)
		if item == lua.LNil {
			item = Null
		}
		m.Append(copied, item)
	}
	if t.Items() == 0 {
		for key, value := range m.Pairs(t) {
			m.Set(copied, key, value)
		}
	}
	return copied
}
