package vm

import (
	"bytes"
	"maps"
	"math/bits"
	"regexp"
	"slices"
	"strconv"

	lua "github.com/yuin/gopher-lua"

	"github.com/assay-engine/assay/engine/score"
)

// view makes a table a window on decoded JSON, which many runs share and none copies.
// The table's own list and entries then hold the views of its children, so that each keeps one identity.
type view struct {
	data    any      // map[string]any or []any
	keys    []string // sorted, once the object has been walked
	parent  *Table
	key     Value  // in the parent
	name    string // of a root, for messages
	watched bool   // reads go to the tracer
}

// Null is json.null: what a script writes where it means null and nil would leave nothing.
var Null = Library("json.null", nil)

// View shows data from [score.DecodeJSON] to the script, read-only.
func (m *Machine) View(name string, data any) Value { return m.show(data, view{name: name}) }

// WatchedView is a view whose reads the tracer, if there is one, is told of.
func (m *Machine) WatchedView(name string, data any) Value {
	return m.show(data, view{name: name, watched: m.tracer != nil})
}

// Decode pays for decoding JSON, and gives a view of it.
func (m *Machine) Decode(name string, text []byte) (Value, error) {
	m.Burn(10 + len(text))
	m.Allocate(decodedSize(text))
	data, err := score.DecodeJSON(text)
	if err != nil {
		return nil, err
	}
	return m.View(name, data), nil
}

// decodedSize estimates the memory that JSON takes as maps and slices.
func decodedSize(text []byte) int {
	count := func(mark string) int { return bytes.Count(text, []byte(mark)) }
	return len(text) + 320*count("{") + 48*(count("[")+count(","))
}

func (m *Machine) show(data any, place view) Value {
	switch data := data.(type) {
	case nil:
		return lua.LNil
	case string:
		return lua.LString(data)
	case float64:
		return Number(data)
	case bool:
		return lua.LBool(data)
	}
	t := m.NewTable()
	t.view, t.readOnly = place, true
	t.data = data
	_, t.isObject = data.(map[string]any)
	return t
}

// Items is the length of a view of a JSON list, nulls included. It is 0 for any other table.
func (t *Table) Items() int {
	items, _ := t.data.([]any)
	return len(items)
}

func (m *Machine) watches(t *Table) bool { return t.watched && m.tracer.Read != nil }

func (m *Machine) viewLen(t *Table) int {
	if m.watches(t) {
		m.tracer.Read("#"+t.path(), float64(t.Items()))
	}
	return t.Items()
}

func (m *Machine) read(t *Table, key Value) Value {
	var data any
	switch container := t.data.(type) {
	case map[string]any:
		name, ok := key.(lua.LString)
		if !ok {
			return lua.LNil
		}
		data = container[string(name)]
	case []any:
		n := position(key)
		if n == 0 || n > len(container) {
			return lua.LNil
		}
		data = container[n-1]
	}
	size := -1
	switch container := data.(type) {
	case map[string]any:
		size = len(container)
	case []any:
		size = len(container)
	}
	if m.watches(t) && size <= 0 {
		m.tracer.Read(t.path()+pathStep(key), data)
	}
	if size < 0 {
		return m.show(data, view{})
	}
	return m.child(t, key, data)
}

func (m *Machine) child(t *Table, key Value, data any) Value {
	if count := t.Items(); t.list == nil && count > 0 {
		m.Allocate(16 * count)
		t.list = m.arena.values.take(count)[:count]
	}
	if known := t.get(key); known != nil && known != lua.LNil {
		return known
	}
	child := m.show(data, view{parent: t, key: key, watched: t.watched})
	if t.isObject {
		m.setEntry(t, key, child)
	} else {
		t.list[position(key)-1] = child
	}
	return child
}

// viewNext passes over nulls, as a table has no key that holds nil.
func (m *Machine) viewNext(t *Table, key Value) (nextKey, value Value) {
	i, count := m.viewPosition(t, key)
	for ; i < count; i++ {
		m.Burn(2)
		if nextKey = Int(i + 1); t.isObject {
			nextKey = lua.LString(t.keys[i])
		}
		if value = m.Get(t, nextKey); value != lua.LNil {
			return nextKey, value
		}
	}
	return lua.LNil, lua.LNil
}

// viewPosition gives the number of keys up to and including this one, and of all keys.
func (m *Machine) viewPosition(t *Table, key Value) (passed, count int) {
	passed, count = position(key), t.Items()
	if object, ok := t.data.(map[string]any); ok {
		if t.keys == nil {
			t.keys = m.sortedKeys(object)
		}
		passed, count = 0, len(t.keys)
		name, isName := key.(lua.LString)
		m.Burn(bits.Len(uint(count)) * (1 + len(name)/bytesPerFuel))
		if i, found := slices.BinarySearch(t.keys, string(name)); found && isName {
			passed = i + 1
		}
	}
	if key != lua.LNil && (passed == 0 || passed > count) {
		m.Fail("invalid key to 'next'")
	}
	return passed, count
}

func (m *Machine) sortedKeys(object map[string]any) []string {
	m.Allocate(16 * len(object))
	keys := slices.AppendSeq(make([]string, 0, len(object)), maps.Keys(object))
	size := 0
	for _, key := range keys {
		size += len(key)
	}
	m.burnSort(len(keys), size)
	slices.Sort(keys)
	return keys
}

// burnSort pays by a formula and not by the comparison, which would depend on the order of a map and the version of Go.
func (m *Machine) burnSort(count, bytes int) {
	m.Burn(bits.Len(uint(count)) * (count + bytes/bytesPerFuel))
}

// path spells where a read-only table is, as the script would: company.members[1].
func (t *Table) path() string {
	if t.parent == nil {
		return t.name
	}
	return t.parent.path() + pathStep(t.key)
}

var identifier = regexp.MustCompile(`^[A-Za-z_]\w*$`)

func pathStep(key Value) string {
	name, ok := key.(lua.LString)
	if !ok {
		return "[" + strconv.Itoa(position(key)) + "]"
	}
	if longest := 100; len(name) > longest {
		name = name[:longest] + "…"
	}
	if identifier.MatchString(string(name)) {
		return "." + string(name)
	}
	return "[" + strconv.Quote(string(name)) + "]"
}
