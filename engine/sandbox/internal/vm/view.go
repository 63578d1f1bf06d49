package vm

import (
	"bytes"
	"math/bits"
	"regexp"
	"slices"
	"strconv"

	lua "github.com/yuin/gopher-lua"

	"github.com/assay-engine/assay/engine/score"
)

// view makes a table a window on JSON, which many runs share and none copies.
// The table's own list and entries then hold the views of its children, so that each keeps one identity.
type view struct {
	data    score.Data // a list or an object; null in a table that is no view
	keys    []string   // sorted, once the object has been walked
	parent  *Table
	key     Value  // in the parent
	name    string // of a root, for messages
	watched bool   // reads go to the tracer
}

// Null is json.null: what a script writes where it means null and nil would leave nothing.
var Null = Library("json.null", nil)

// View shows data to the script, read-only.
func (m *Machine) View(name string, data score.Data) Value { return m.show(data, view{name: name}) }

// WatchedView is a view whose reads the tracer, if there is one, is told of.
func (m *Machine) WatchedView(name string, data score.Data) Value {
	return m.show(data, view{name: name, watched: m.tracer != nil})
}

// Decode pays for decoding JSON, and gives a view of it.
func (m *Machine) Decode(name string, text []byte) (Value, error) {
	m.Burn(10 + len(text))
	m.Allocate(decodedSize(text))
	data, err := score.ParseJSON(text)
	if err != nil {
		return nil, err
	}
	return m.View(name, data), nil
}

// decodedSize is the price in memory of parsing JSON. It is above what that takes.
func decodedSize(text []byte) int {
	count := func(mark string) int { return bytes.Count(text, []byte(mark)) }
	return len(text) + 320*count("{") + 48*(count("[")+count(","))
}

func (m *Machine) show(data score.Data, place view) Value {
	switch kind := data.Kind(); kind {
	case score.Null:
		return lua.LNil
	case score.Text:
		return lua.LString(data.Text())
	case score.Number:
		return Number(data.Number())
	case score.False, score.True:
		return lua.LBool(kind == score.True)
	}
	t := m.NewTable()
	t.view, t.readOnly, m.madeViews = place, true, true
	t.data, t.isObject = data, data.Kind() == score.Object
	return t
}

func (t *Table) isView() bool { return t.data != score.Data{} }

// Items is the length of a view of a JSON list, nulls included. It is 0 for any other table.
func (t *Table) Items() int {
	if t.isObject {
		return 0
	}
	return t.data.Len()
}

func (m *Machine) watches(t *Table) bool { return t.watched && m.tracer.Read != nil }

func (m *Machine) viewLen(t *Table) int {
	if m.watches(t) {
		m.tracer.Read("#"+t.path(), float64(t.Items()))
	}
	return t.Items()
}

func (m *Machine) read(t *Table, key Value) Value {
	var data score.Data
	if name, isName := key.(lua.LString); isName && t.isObject {
		data = t.data.Field(string(name))
	} else if n := position(key); n > 0 && n <= t.Items() {
		data = t.data.Item(n - 1)
	} else {
		return lua.LNil
	}
	if m.watches(t) && data.Len() == 0 {
		m.tracer.Read(t.path()+pathStep(key), data.Any())
	}
	if data.Kind() < score.List {
		return m.show(data, view{})
	}
	return m.child(t, key, data)
}

func (m *Machine) child(t *Table, key Value, data score.Data) Value {
	if count := t.Items(); t.list == nil && count > 0 {
		m.Allocate(16 * count)
		t.list = m.arena.valueRoom(count)[:count]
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
	if t.isObject {
		if t.keys == nil {
			t.keys = m.sortedKeys(t.data)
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

func (m *Machine) sortedKeys(object score.Data) []string {
	m.Allocate(16 * object.Len())
	keys, size := make([]string, 0, object.Len()), 0
	for key := range object.All() {
		keys, size = append(keys, key), size+len(key)
	}
	m.burnSort(len(keys), size)
	slices.Sort(keys)
	return keys
}

// burnSort pays by a formula and not by the comparison, which would depend on the version of Go.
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
