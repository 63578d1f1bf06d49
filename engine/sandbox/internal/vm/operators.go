package vm

import (
	lua "github.com/yuin/gopher-lua"

	"github.com/assay-engine/assay/engine/sandbox/internal/number"
)

// SeriesFuel is the price of a power, an exponential or a logarithm.
const SeriesFuel = 60

type operator struct {
	event   Value
	fuel    int
	compute func(a, b float64) float64
}

var (
	add      = operator{event: lua.LString("__add"), compute: func(a, b float64) float64 { return a + b }}
	subtract = operator{event: lua.LString("__sub"), compute: func(a, b float64) float64 { return a - b }}
	multiply = operator{event: lua.LString("__mul"), compute: func(a, b float64) float64 { return a * b }}
	divide   = operator{event: lua.LString("__div"), compute: func(a, b float64) float64 { return a / b }}
	negate   = operator{event: lua.LString("__unm"), compute: func(a, _ float64) float64 { return -a }}
	modulo   = operator{event: lua.LString("__mod"), compute: number.Mod}
	power    = operator{event: lua.LString("__pow"), compute: number.Pow, fuel: SeriesFuel}
)

func (o operator) apply(c Call) int {
	left, right := c.Arg(1), c.Arg(c.Count()) // the same one, for a negation
	a, leftIsNumber := c.AsNumber(left)
	b, rightIsNumber := c.AsNumber(right)
	if leftIsNumber && rightIsNumber {
		c.Burn(o.fuel)
		return c.Return(Number(o.compute(a, b)))
	}
	handler := c.eitherMetamethod(left, right, o.event)
	if handler == lua.LNil {
		if leftIsNumber {
			left = right
		}
		c.Fail("attempt to perform arithmetic on a %s value", left.Type())
	}
	return c.Return(c.Call1(handler, left, right))
}

func (m *Machine) eitherMetamethod(left, right, event Value) Value {
	if handler := m.Metamethod(left, event); handler != lua.LNil {
		return handler
	}
	return m.Metamethod(right, event)
}

// Operators take their operands in the order of the source.
var Operators = map[string]*lua.LFunction{
	"+":  Function("+", add.apply),
	"-":  Function("-", subtract.apply),
	"*":  Function("*", multiply.apply),
	"/":  Function("/", divide.apply),
	"%":  Function("%", modulo.apply),
	"^":  Function("^", power.apply),
	"==": comparison(func(m *Machine, a, b Value) bool { return m.Equal(a, b) }),
	"~=": comparison(func(m *Machine, a, b Value) bool { return !m.Equal(a, b) }),
	"<":  comparison(func(m *Machine, a, b Value) bool { return m.Less(a, b) }),
	">":  comparison(func(m *Machine, a, b Value) bool { return m.Less(b, a) }),
	"<=": comparison(func(m *Machine, a, b Value) bool { return m.lessOrEqual(a, b) }),
	">=": comparison(func(m *Machine, a, b Value) bool { return m.lessOrEqual(b, a) }),
	"#":  operation(length),
	"..": operation(concat),
}

func comparison(holds func(m *Machine, a, b Value) bool) *lua.LFunction {
	return operation(func(m *Machine, state *lua.LState) Value { return lua.LBool(holds(m, state.Get(1), state.Get(2))) })
}

// RawEqual is rawequal.
func (m *Machine) RawEqual(a, b Value) bool {
	if left, ok := a.(lua.LString); ok {
		if right, ok := b.(lua.LString); ok && len(left) == len(right) {
			m.BurnBytes(len(left))
		}
	}
	return a == b
}

// Equal is a == b.
func (m *Machine) Equal(a, b Value) bool {
	if m.RawEqual(a, b) {
		return true
	}
	equal, _ := m.compareBy(lua.LString("__eq"), a, b)
	return equal
}

// Less is a < b. Strings compare by their bytes.
func (m *Machine) Less(a, b Value) bool {
	switch left := a.(type) {
	case lua.LNumber:
		if right, ok := b.(lua.LNumber); ok {
			return left < right
		}
	case lua.LString:
		if right, ok := b.(lua.LString); ok {
			m.BurnBytes(min(len(left), len(right)))
			return left < right
		}
	}
	less, ok := m.compareBy(lua.LString("__lt"), a, b)
	if !ok {
		m.cannotCompare(a, b)
	}
	return less
}

func (m *Machine) lessOrEqual(a, b Value) bool {
	if left, ok := a.(lua.LNumber); ok {
		if right, ok := b.(lua.LNumber); ok {
			return left <= right
		}
	}
	if a.Type() != b.Type() {
		m.cannotCompare(a, b)
	}
	if result, ok := m.compareBy(lua.LString("__le"), a, b); ok {
		return result
	}
	return !m.Less(b, a)
}

func (m *Machine) cannotCompare(a, b Value) {
	if a.Type() == b.Type() {
		m.Fail("attempt to compare two %s values", a.Type())
	}
	m.Fail("attempt to compare %s with %s", a.Type(), b.Type())
}

// compareBy asks the metamethod, if both values have the same one.
func (m *Machine) compareBy(event, a, b Value) (result, ok bool) {
	handler := m.Metamethod(a, event)
	if handler == lua.LNil || !m.RawEqual(handler, m.Metamethod(b, event)) {
		return false, false
	}
	return lua.LVAsBool(m.Call1(handler, a, b)), true
}

func length(m *Machine, state *lua.LState) Value {
	switch value := state.Get(1).(type) {
	case lua.LString:
		return Int(len(value))
	case *Table:
		return Int(m.Len(value))
	default:
		m.Fail("attempt to get length of a %s value", value.Type())
		return nil
	}
}

// LoopBound takes the start, limit or step of a numeric for, and gives it as a number.
func LoopBound(role string) *lua.LFunction {
	return operation(func(m *Machine, state *lua.LState) Value {
		x, ok := m.AsNumber(state.Get(1))
		if !ok {
			m.Fail("'for' %s must be a number, not %s", role, state.Get(1).Type())
		}
		return Number(x)
	})
}

// Closure pays for making a function.
func Closure(upvalues int) *lua.LFunction {
	return operation(func(m *Machine, _ *lua.LState) Value {
		m.Allocate(closureBytes + upvalues*upvalueBytes)
		return nil
	})
}

// Relay gives its arguments back and pays for their number, which one instruction would otherwise copy for nothing.
var Relay = Function("...", func(c Call) int {
	c.Burn(c.Count())
	return c.Count()
})
