package vm

import (
	"maps"
	"math"
	"slices"

	lua "github.com/yuin/gopher-lua"
)

// Table is a Lua table. It is walked from 1 upward and then in the order in which its other keys were first set,
// and its size follows what it holds, however large the keys.
type Table struct {
	list    []Value // the keys 1, 2, 3…, some of which may hold nil
	entries []entry // the other keys; one that is removed keeps its place, so that a walk can go on from it
	index   map[Value]int
	meta    *Table

	readOnly bool
	borrowed bool // list, entries and index belong to a template, and are copied before the first write
	lasting  bool // it was made by the top level
	isObject bool // it came from a JSON object, and is one still when empty

	view
}

type entry struct{ key, value Value }

// maxUnindexed is the number of entries up to which a search beats a map.
const maxUnindexed = 8

// Type makes a Table a Lua value.
func (*Table) Type() lua.LValueType { return lua.LTTable }

func (*Table) String() string { return "table" }

// Metatable is nil when there is none.
func (t *Table) Metatable() *Table { return t.meta }

// Library makes a read-only table that all runs can share.
func Library(name string, fields map[string]Value) *Table {
	t := &Table{isObject: true}
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		t.addEntry(lua.LString(key), fields[key])
	}
	return t.Freeze(name)
}

// Freeze makes a table read-only, under the name by which errors call it.
func (t *Table) Freeze(name string) *Table {
	t.readOnly, t.name = true, name
	return t
}

// Field reads a table that is not a view, outside any run.
func (t *Table) Field(name string) Value { return t.get(lua.LString(name)) }

// FieldNames are the string keys of a table that is not a view.
func (t *Table) FieldNames() []string {
	var names []string
	for _, entry := range t.entries {
		if name, ok := entry.key.(lua.LString); ok && entry.value != lua.LNil {
			names = append(names, string(name))
		}
	}
	return names
}

// position gives n for the key n from 1 upward, and otherwise 0.
func position(key Value) int {
	if n, ok := key.(lua.LNumber); ok && n >= 1 && n < math.MaxInt32 && n == lua.LNumber(int(n)) {
		return int(n)
	}
	return 0
}

func (t *Table) find(key Value) int {
	if t.index != nil {
		return t.index[key] - 1
	}
	name, isName := key.(lua.LString)
	for i := range t.entries {
		if other, ok := t.entries[i].key.(lua.LString); ok && isName && other == name || !ok && t.entries[i].key == key {
			return i
		}
	}
	return -1
}

func (t *Table) get(key Value) Value {
	if n := position(key); n > 0 && n <= len(t.list) {
		return t.list[n-1]
	}
	if i := t.find(key); i >= 0 {
		return t.entries[i].value
	}
	return lua.LNil
}

func (t *Table) addEntry(key, value Value) {
	t.entries = append(t.entries, entry{key, value})
	switch {
	case t.index != nil:
		t.index[key] = len(t.entries)
	case len(t.entries) > maxUnindexed:
		t.index = make(map[Value]int, 2*maxUnindexed)
		for i, entry := range t.entries {
			t.index[entry.key] = i + 1
		}
	}
}

// NewTable makes an empty table.
func (m *Machine) NewTable() *Table {
	m.Allocate(tableBytes)
	return m.arena.table()
}

// burnKey pays for hashing a long string, and for the cache misses of a large table.
func (m *Machine) burnKey(t *Table, key Value) {
	if name, ok := key.(lua.LString); ok {
		m.BurnBytes(len(name))
	}
	if t.index != nil {
		m.Burn(2)
	}
}

// Get is rawget.
func (m *Machine) Get(t *Table, key Value) Value {
	m.burnKey(t, key)
	if t.isView() {
		return m.read(t, key)
	}
	return t.get(key)
}

// Item is Get for a position in a list.
func (m *Machine) Item(t *Table, n int) Value {
	if !t.isView() && n > 0 && n <= len(t.list) {
		return t.list[n-1]
	}
	return m.Get(t, Int(n))
}

// Set is rawset.
func (m *Machine) Set(t *Table, key, value Value) {
	m.BeforeWrite(t)
	m.burnKey(t, key)
	n := position(key)
	switch {
	case n > 0 && n <= len(t.list):
		t.list[n-1] = value
	case n == len(t.list)+1 && value != lua.LNil:
		m.Append(t, value)
	default:
		m.setEntry(t, key, value)
	}
}

func (m *Machine) setEntry(t *Table, key, value Value) {
	if i := t.find(key); i >= 0 {
		t.entries[i].value = value
		return
	}
	if n, ok := key.(lua.LNumber); key == lua.LNil || ok && math.IsNaN(float64(n)) {
		m.Fail("table index is %s", m.ToString(key))
	}
	if value == lua.LNil {
		return
	}
	m.Allocate(entryBytes)
	if t.entries == nil {
		t.entries = m.arena.entryRoom(maxUnindexed)
	}
	t.addEntry(key, value)
}

// Append adds to the list of a table that the caller has made, and draws in the keys that now follow it.
func (m *Machine) Append(t *Table, value Value) {
	m.extend(t, value)
	m.drawIn(t)
}

func (m *Machine) extend(t *Table, value Value) {
	m.Allocate(slotBytes)
	if t.list == nil {
		t.list = m.arena.valueRoom(maxUnindexed)
	}
	t.list = append(t.list, value)
}

func (m *Machine) drawIn(t *Table) {
	for len(t.entries) > 0 {
		i := t.find(Int(len(t.list) + 1))
		if i < 0 || t.entries[i].value == lua.LNil {
			return
		}
		m.extend(t, t.entries[i].value)
		t.entries[i].value = lua.LNil
	}
}

// BeforeWrite refuses a read-only table, and gives a borrowed one memory of its own.
func (m *Machine) BeforeWrite(t *Table) {
	if t.readOnly {
		m.Fail("%s is read-only; copy it first with table.copy", t.path())
	}
	if t.lasting {
		m.top = nil
	}
	if t.borrowed {
		m.Allocate(len(t.list)*slotBytes + len(t.entries)*entryBytes)
		t.list, t.entries, t.index, t.borrowed = slices.Clone(t.list), slices.Clone(t.entries), maps.Clone(t.index), false
	}
}

// SetMetatable takes nil for none.
func (m *Machine) SetMetatable(t, meta *Table) {
	m.BeforeWrite(t)
	t.meta = meta
}
