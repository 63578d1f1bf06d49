package vm

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
	lua "github.com/yuin/gopher-lua"

	"github.com/assay-engine/assay/engine/sandbox/internal/number"
	"github.com/assay-engine/assay/engine/score"
)

// encoder writes Lua values as JSON with sorted keys. What JSON cannot hold is an error that gives its path.
type encoder struct {
	*Machine
	out  []byte
	root string
	open []container // from the root to the value being written
}

type container struct {
	table *Table // nil inside a view
	key   Value  // of the member being written
}

// Encode gives value as JSON, and pays for decoding it again. Errors call it by name.
// An empty table made by the script is {} at the root and [] below it.
func (m *Machine) Encode(name string, value Value) jsontext.Value {
	e := &m.json
	*e = encoder{Machine: m, root: name, out: e.out[:0], open: e.open[:0]}
	e.value(value)
	e.checkSize()
	m.Allocate(decodedSize(e.out))
	encoded := bytes.Clone(e.out)
	if kept := 4096; cap(e.out) > kept {
		e.out = nil
	}
	return encoded
}

func (e *encoder) checkSize() {
	if len(e.out) > MaxJSONBytes {
		e.Stop("output", "%s is larger as JSON than the output limit of %d MiB", e.root, MaxJSONBytes>>20)
	}
}

func (e *encoder) refuse(format string, args ...any) {
	path := e.root
	for _, container := range e.open {
		path += pathStep(container.key)
	}
	e.Fail("%s %s", path, fmt.Sprintf(format, args...))
}

func (e *encoder) value(value Value) {
	switch value := value.(type) {
	case lua.LString:
		e.text(string(value))
	case lua.LNumber:
		e.number(float64(value))
	case lua.LBool:
		e.out = strconv.AppendBool(e.out, bool(value))
	case *Table:
		e.table(value)
	case *lua.LNilType:
		e.data(score.Data{})
	default:
		e.refuse("is a function, which JSON cannot hold")
	}
}

func (e *encoder) text(text string) {
	e.checkLength(len(text))
	e.Burn(len(text) / 8)
	var err error
	if e.out, err = jsontext.AppendQuote(e.out, text); err != nil {
		e.refuse("is not valid UTF-8; string.sub counts bytes, and may have cut a letter in two")
	}
}

func (e *encoder) number(x float64) {
	format := byte('f')
	switch size := math.Abs(x); {
	case math.IsNaN(x):
		e.refuse("is NaN, which JSON cannot hold")
	case math.IsInf(x, 0):
		e.refuse("is infinite, which JSON cannot hold")
	case size > score.MaxExactInteger || size < 1e-6 && size > 0:
		format = 'e' // plain digits beyond 2^53 would be read back as a string
	case size >= 1 && x == math.Trunc(x):
		e.out = strconv.AppendInt(e.out, int64(x), 10)
		return
	}
	e.Burn(5)
	e.out = strconv.AppendFloat(e.out, x, format, -1, 64)
}

func (e *encoder) table(t *Table) {
	switch {
	case t == Null:
		e.data(score.Data{})
		return
	case t.isView():
		if e.watches(t) {
			e.tracer.Read(t.path(), t.data.Any())
		}
		e.data(t.data)
		return
	case slices.ContainsFunc(e.open, func(c container) bool { return c.table == t }):
		e.refuse("contains itself, which JSON cannot hold")
	}
	e.Burn(len(t.list) + len(t.entries))
	items := t.list
	for len(items) > 0 && items[len(items)-1] == lua.LNil {
		items = items[:len(items)-1]
	}
	var room [maxUnindexed]entry
	fields := e.sortedFields(t, room[:0])
	switch {
	case len(fields) > 0 && len(items) > 0:
		e.refuse("is both a list and an object with the key %.40q, which JSON cannot hold", fields[0].key.String())
	case len(fields) > 0 || len(items) == 0 && (t.isObject || len(e.open) == 0):
		e.members(t, "{}", len(fields), func(i int) Value { return fields[i].key }, func(i int) { e.value(fields[i].value) })
	default:
		e.members(t, "[]", len(items), listKey, func(i int) {
			if items[i] == lua.LNil {
				e.refuse("is a gap in a list; write json.null to mean null")
			}
			e.value(items[i])
		})
	}
}

func (e *encoder) sortedFields(t *Table, fields []entry) []entry {
	size := 0
	for _, field := range t.entries {
		if field.value == lua.LNil {
			continue
		}
		switch key := field.key.(type) {
		case lua.LString:
			fields, size = append(fields, field), size+len(key)
		case lua.LNumber:
			e.refuse("has the key %s, but JSON has only lists without gaps and string keys; use tostring",
				number.Format(float64(key)))
		default:
			e.refuse("has a %s as a key, but the keys of JSON are strings", key.Type())
		}
	}
	e.burnSort(len(fields), size)
	slices.SortFunc(fields, func(a, b entry) int { return cmp.Compare(a.key.(lua.LString), b.key.(lua.LString)) })
	return fields
}

// data writes what a view shows, just as it came.
func (e *encoder) data(data score.Data) {
	switch data.Kind() {
	case score.Null:
		e.out = append(e.out, "null"...)
	case score.Object:
		keys := e.sortedKeys(data)
		e.members(nil, "{}", len(keys), func(i int) Value { return lua.LString(keys[i]) },
			func(i int) { e.data(data.Field(keys[i])) })
	case score.List:
		e.members(nil, "[]", data.Len(), listKey, func(i int) { e.data(data.Item(i)) })
	default:
		e.value(e.show(data, view{}))
	}
}

func listKey(i int) Value { return Int(i + 1) }

func (e *encoder) members(t *Table, brackets string, count int, key func(int) Value, write func(int)) {
	depth := len(e.open)
	if depth == score.MaxNesting {
		e.refuse("is nested more than %d levels deep", score.MaxNesting)
	}
	e.open = append(e.open, container{table: t})
	e.out = append(e.out, brackets[0])
	for i := range count {
		e.Burn(5)
		e.checkSize()
		if i > 0 {
			e.out = append(e.out, ',')
		}
		e.open[depth].key = key(i)
		if name, ok := e.open[depth].key.(lua.LString); ok {
			e.text(string(name))
			e.out = append(e.out, ':')
		}
		write(i)
	}
	e.out = append(e.out, brackets[1])
	e.open[depth] = container{}
	e.open = e.open[:depth]
}
