package vm

import lua "github.com/yuin/gopher-lua"

// arena is memory that each run uses again, so that a short run's tables cost the collector nothing.
// It is safe because only JSON and strings leave a run.
type arena struct {
	tables  shelf[Table]
	entries shelf[entry]
	values  shelf[Value]

	lasting bool // what is made now belongs to a [topLevel], and so must come from the heap
}

func (a *arena) table() *Table {
	t := &take(a, &a.tables, 1)[:1][0]
	t.lasting = a.lasting
	return t
}

func (a *arena) entryRoom(count int) []entry { return take(a, &a.entries, count) }
func (a *arena) valueRoom(count int) []Value { return take(a, &a.values, count) }

func (a *arena) reset() {
	a.lasting = false
	a.tables.reset()
	a.entries.reset()
	a.values.reset()
}

type shelf[T any] struct {
	items [48]T
	used  int
}

// take gives an empty slice with zeroed room for count items.
func take[T any](a *arena, s *shelf[T], count int) []T {
	if a.lasting || s.used+count > len(s.items) {
		return make([]T, 0, count)
	}
	s.used += count
	return s.items[s.used-count : s.used-count : s.used]
}

func (s *shelf[T]) reset() {
	clear(s.items[:s.used])
	s.used = 0
}

// smallInts are boxed once, because putting a float in an interface allocates.
var smallInts = func() (boxed [1024]Value) {
	for n := range boxed {
		boxed[n] = lua.LNumber(n)
	}
	return boxed
}()

// Int is n as a Lua number.
func Int(n int) Value {
	if n >= 0 && n < len(smallInts) {
		return smallInts[n]
	}
	return lua.LNumber(n)
}

// Number is x as a Lua number.
func Number(x float64) Value {
	if x >= 1 && x < float64(len(smallInts)) && x == float64(int(x)) {
		return smallInts[int(x)]
	}
	return lua.LNumber(x)
}
