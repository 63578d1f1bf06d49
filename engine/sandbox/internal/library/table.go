package library

import (
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/assay-engine/assay/engine/internal/decimal"
	"github.com/assay-engine/assay/engine/sandbox/internal/vm"
)

var tableFunctions = functions{
	"concat": tableConcat,
	"getn":   func(c vm.Call) int { return c.Return(vm.Int(c.Len(c.Table(1)))) },
	"insert": tableInsert,
	"maxn":   tableMaxn,
	"remove": tableRemove,
	"sort":   tableSort,

	"contains": tableContains,
	"copy":     func(c vm.Call) int { return c.Return(c.Copy(c.Table(1))) },
	"keys":     tableKeys,
	"sum":      tableSum,
}

func tableConcat(c vm.Call) int {
	t, separator := c.Table(1), c.TextOr(2, "")
	var out strings.Builder
	for n, last := c.IntOr(3, 1), c.IntOr(4, c.Len(t)); n <= last; n++ {
		item := c.Item(t, n)
		text, ok := c.AsText(item)
		if !ok {
			c.Fail("invalid value (%s) at index %d in table for 'concat'", item.Type(), n)
		}
		if c.Write(&out, text); n < last {
			c.Write(&out, separator)
		}
	}
	return c.Return(substring(c, out.String()))
}

func move(c vm.Call, t *vm.Table, from, to int) {
	c.Burn(2)
	c.Set(t, vm.Int(to), c.Item(t, from))
}

func tableInsert(c vm.Call) int {
	t := c.Table(1)
	end := c.Len(t) + 1
	at := end
	if c.Count() == 3 {
		at = c.Int(2)
	} else if c.Count() != 2 {
		c.Fail("wrong number of arguments to 'insert'")
	}
	for n := end; n > at; n-- {
		move(c, t, n-1, n)
	}
	c.Set(t, vm.Int(at), c.Arg(c.Count()))
	return 0
}

func tableRemove(c vm.Call) int {
	t := c.Table(1)
	last := c.Len(t)
	at := c.IntOr(2, last)
	if at < 1 || at > last {
		return 0
	}
	removed := c.Item(t, at)
	for n := at; n < last; n++ {
		move(c, t, n+1, n)
	}
	c.Set(t, vm.Int(last), lua.LNil)
	return c.Return(removed)
}

func tableMaxn(c vm.Call) int {
	var largest lua.LNumber
	for key := range c.Pairs(c.Table(1)) {
		if n, ok := key.(lua.LNumber); ok && n > largest {
			largest = n
		}
	}
	return c.Return(largest)
}

func tableSort(c vm.Call) int {
	t, less := c.Table(1), c.Less
	if c.Has(2) {
		if c.Arg(2).Type() != lua.LTFunction {
			c.Expected(2, "function")
		}
		less = func(a, b vm.Value) bool { return lua.LVAsBool(c.Call1(c.Arg(2), a, b)) }
	}
	c.BeforeWrite(t)
	count := c.Len(t)
	c.Allocate(24 * count)
	items := make([]vm.Value, count)
	for i := range items {
		items[i] = c.Item(t, i+1)
	}
	mergeSort(c, items, make([]vm.Value, count/2), less)
	for i, item := range items {
		c.Set(t, vm.Int(i+1), item)
	}
	return 0
}

// mergeSort is stable. It is not the standard library's, because a script can see which comparisons are made,
// and those must not change with the version of Go.
func mergeSort(c vm.Call, items, spare []vm.Value, less func(a, b vm.Value) bool) {
	if len(items) < 2 {
		return
	}
	middle := len(items) / 2
	mergeSort(c, items[:middle], spare, less)
	mergeSort(c, items[middle:], spare, less)
	left, right := append(spare[:0], items[:middle]...), items[middle:]
	for i := 0; len(left) > 0; i++ {
		c.Burn(2)
		if len(right) > 0 && less(right[0], left[0]) {
			items[i], right = right[0], right[1:]
		} else {
			items[i], left = left[0], left[1:]
		}
	}
}

func tableContains(c vm.Call) int {
	t, sought := c.Table(1), c.Any(2)
	for _, value := range c.Pairs(t) {
		if c.Equal(value, sought) {
			return c.Return(lua.LTrue)
		}
	}
	return c.Return(lua.LFalse)
}

func tableKeys(c vm.Call) int {
	keys := c.NewTable()
	for key := range c.Pairs(c.Table(1)) {
		c.Append(keys, key)
	}
	return c.Return(keys)
}

// tableSum adds up a list, or one field of each of its items. A missing value is an error, never a zero.
func tableSum(c vm.Call) int {
	t, plain, sum := c.Table(1), 0.0, decimal.Sum{}
	for n, last := 1, c.Len(t); n <= last; n++ {
		c.Burn(3)
		item := c.Item(t, n)
		if c.Has(2) {
			item = c.Index(item, c.Arg(2))
		}
		x, ok := c.AsNumber(item)
		if !ok {
			c.Refuse(1, "item %d gives %s, not a number", n, item.Type())
		}
		plain += x
		sum.Add(x)
	}
	if c.Runtime() < 2 {
		return c.Return(vm.Number(plain))
	}
	if sum.Fractions {
		c.Burn(roundingFuel)
	}
	return c.Return(vm.Number(sum.Total()))
}
