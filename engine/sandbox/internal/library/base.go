package library

import (
	"errors"
	"strconv"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/assay-engine/assay/engine/sandbox/internal/number"
	"github.com/assay-engine/assay/engine/sandbox/internal/vm"
)

var baseFunctions = functions{
	"assert":       assert,
	"error":        raise,
	"getmetatable": getmetatable,
	"ipairs":       func(c vm.Call) int { return c.Return(nextItem, c.Table(1), vm.Int(0)) },
	"log":          log,
	"pairs":        func(c vm.Call) int { return c.Return(nextFunction, c.Table(1), lua.LNil) },
	"pcall":        pcall,
	"print":        log,
	"rawequal":     func(c vm.Call) int { return c.Return(lua.LBool(c.RawEqual(c.Any(1), c.Any(2)))) },
	"rawget":       func(c vm.Call) int { return c.Return(c.Get(c.Table(1), c.Any(2))) },
	"rawset":       rawset,
	"select":       selectArguments,
	"setmetatable": setmetatable,
	"tonumber":     tonumber,
	"tostring":     tostring,
	"type":         func(c vm.Call) int { return c.ReturnString(c.Any(1).Type().String()) },
	"unpack":       unpack,
	"xpcall":       xpcall,
}

var nextFunction = vm.Function("next", func(c vm.Call) int {
	key, value := c.Next(c.Table(1), c.Arg(2))
	if key == lua.LNil {
		return c.Return(lua.LNil)
	}
	return c.Return(key, value)
})

// nextItem is the iterator of ipairs. It goes on past a null in a JSON list, so that no item is silently left out.
var nextItem = vm.Function("ipairs", func(c vm.Call) int {
	t, n := c.Table(1), c.Int(2)+1
	item := c.Item(t, n)
	if item == lua.LNil && (n < 1 || n > t.Items()) {
		return 0
	}
	return c.Return(vm.Int(n), item)
})

func assert(c vm.Call) int {
	if !lua.LVAsBool(c.Any(1)) {
		c.Fail("%s", c.TextOr(2, "assertion failed!"))
	}
	c.Burn(c.Count())
	return c.Count()
}

func raise(c vm.Call) int {
	thrown := c.Arg(1)
	if level := c.IntOr(2, 1); level > 0 && lua.LVCanConvToString(thrown) {
		thrown = lua.LString(c.Where(level) + c.Text(1))
	}
	c.Throw(thrown)
	return 0
}

func pcall(c vm.Call) int {
	results, thrown := c.Try(c.Any(1), c.Rest(2)...)
	if thrown != nil {
		return c.Return(lua.LFalse, thrown)
	}
	return c.Return(lua.LTrue) + c.Return(results...)
}

func xpcall(c vm.Call) int {
	handler := c.Any(2)
	results, thrown := c.Try(c.Arg(1))
	if thrown == nil {
		return c.Return(lua.LTrue) + c.Return(results...)
	}
	if results, thrown = c.Try(handler, thrown); thrown != nil {
		return c.Return(lua.LFalse, lua.LString("error in error handling"))
	}
	return c.Return(lua.LFalse, append(results, lua.LNil)[0])
}

var protection vm.Value = lua.LString("__metatable")

func getmetatable(c vm.Call) int {
	t, ok := c.Any(1).(*vm.Table)
	if !ok || t.Metatable() == nil {
		return c.Return(lua.LNil)
	}
	if standIn := c.Metamethod(t, protection); standIn != lua.LNil {
		return c.Return(standIn)
	}
	return c.Return(t.Metatable())
}

func setmetatable(c vm.Call) int {
	t := c.Table(1)
	meta, isTable := c.Arg(2).(*vm.Table)
	if !isTable && (c.Has(2) || c.Count() < 2) {
		c.Refuse(2, "nil or table expected")
	}
	if c.Metamethod(t, protection) != lua.LNil {
		c.Fail("cannot change a protected metatable")
	}
	c.SetMetatable(t, meta)
	return c.Return(t)
}

func rawset(c vm.Call) int {
	c.Set(c.Table(1), c.Any(2), c.Any(3))
	return c.Return(c.Arg(1))
}

func selectArguments(c vm.Call) int {
	count := c.Count() - 1
	if text, ok := c.Arg(1).(lua.LString); ok && strings.HasPrefix(string(text), "#") {
		return c.Return(vm.Int(count))
	}
	first := c.Int(1)
	if first < 0 {
		first += count + 1
	}
	if first < 1 {
		c.Refuse(1, "index out of range")
	}
	c.Burn(count)
	return max(count-first+1, 0) // the last arguments are already where results go
}

func unpack(c vm.Call) int {
	t := c.Table(1)
	first, last := c.IntOr(2, 1), c.IntOr(3, c.Len(t))
	checkResults(c, last-first+1)
	for n := first; n <= last; n++ {
		c.Return(c.Item(t, n))
	}
	return max(last-first+1, 0)
}

func checkResults(c vm.Call, count int) {
	if count > vm.MaxResults {
		c.Fail("too many results: the limit is %d", vm.MaxResults)
	}
	c.Burn(2 * max(count, 0))
}

func tonumber(c vm.Call) int {
	base := c.IntOr(2, 10)
	if base == 10 {
		if x, ok := c.AsNumber(c.Any(1)); ok {
			return c.Return(vm.Number(x))
		}
		return c.Return(lua.LNil)
	}
	text := c.Text(1)
	if base < 2 || base > 36 {
		c.Refuse(2, "base out of range")
	}
	c.Burn(8 + len(text))
	digits := strings.TrimPrefix(strings.ToLower(strings.Trim(text, number.Spaces)), "+")
	if base == 16 {
		digits = strings.TrimPrefix(digits, "0x")
	}
	n, err := strconv.ParseUint(digits, base, 64)
	if errors.Is(err, strconv.ErrSyntax) {
		return c.Return(lua.LNil)
	}
	return c.Return(lua.LNumber(n))
}

func tostring(c vm.Call) int {
	if handler := c.Metamethod(c.Any(1), vm.ToStringEvent); handler != lua.LNil {
		return c.Return(c.Call1(handler, c.Arg(1)))
	}
	c.AllocateString(0)
	return c.ReturnString(c.ToString(c.Arg(1)))
}

func log(c vm.Call) int {
	var line strings.Builder
	for i := 1; i <= c.Count(); i++ {
		if i > 1 {
			c.Write(&line, "\t")
		}
		c.Write(&line, c.Display(c.Arg(i)))
	}
	c.Print(line.String())
	return 0
}
