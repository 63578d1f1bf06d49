package library

import (
	"math"
	"math/big"
	"strconv"

	lua "github.com/yuin/gopher-lua"

	"github.com/assay-engine/assay/engine/sandbox/internal/number"
	"github.com/assay-engine/assay/engine/sandbox/internal/vm"
)

var mathFunctions = functions{
	"abs":   unary(math.Abs, 0),
	"ceil":  unary(math.Ceil, 0),
	"exp":   unary(number.Exp, vm.SeriesFuel),
	"floor": unary(math.Floor, 0),
	"fmod":  mathFmod,
	"log":   mathLog,
	"log10": unary(number.Log10, vm.SeriesFuel),
	"max":   extreme(func(x, best float64) bool { return x > best }),
	"min":   extreme(func(x, best float64) bool { return x < best }),
	"modf":  mathModf,
	"pow":   mathPow,
	"round": mathRound,
	"sqrt":  unary(math.Sqrt, 0),
}

// roundingFuel pays for taking a number to decimal digits and back.
const roundingFuel = 150

var mathConstants = map[string]vm.Value{"huge": lua.LNumber(math.Inf(1)), "pi": lua.LNumber(math.Pi)}

func unary(compute func(float64) float64, fuel int) func(vm.Call) int {
	return func(c vm.Call) int {
		c.Burn(fuel)
		return c.Return(vm.Number(compute(c.Number(1))))
	}
}

func extreme(beats func(x, best float64) bool) func(vm.Call) int {
	return func(c vm.Call) int {
		c.Burn(c.Count())
		best := c.Number(1)
		for i := 2; i <= c.Count(); i++ {
			if x := c.Number(i); beats(x, best) {
				best = x
			}
		}
		return c.Return(vm.Number(best))
	}
}

// mathLog refuses the base that later versions of Lua take, and that 5.1 would silently ignore.
func mathLog(c vm.Call) int {
	if c.Has(2) {
		c.Refuse(2, "it takes no base; divide by math.log(base)")
	}
	c.Burn(vm.SeriesFuel)
	return c.Return(vm.Number(number.Log(c.Number(1))))
}

func mathPow(c vm.Call) int {
	c.Burn(vm.SeriesFuel)
	return c.Return(vm.Number(number.Pow(c.Number(1), c.Number(2))))
}

func mathFmod(c vm.Call) int {
	a, b := c.Number(1), c.Number(2)
	_, high := math.Frexp(a)
	_, low := math.Frexp(b)
	c.Burn(max(high-low, 0)) // it is long division, a bit at a time
	return c.Return(vm.Number(math.Mod(a, b)))
}

func mathModf(c vm.Call) int {
	whole, fraction := math.Modf(c.Number(1))
	if math.IsInf(whole, 0) {
		fraction = math.Copysign(0, whole)
	}
	return c.Return(vm.Number(whole), vm.Number(fraction))
}

// mathRound rounds the number as it is written, halves away from zero: 1.005 gives 1.01,
// though its float is a little less.
func mathRound(c vm.Call) int {
	const mostPlaces = 15
	x, places := c.Number(1), c.IntOr(2, 0)
	if places < 0 || places > mostPlaces {
		c.Refuse(2, "the number of decimal places must be from 0 to %d", mostPlaces)
	}
	if size := math.Abs(x); places > 0 && size > 1e-16 && size < 1<<53 {
		c.Burn(roundingFuel)
		written, _ := new(big.Rat).SetString(strconv.FormatFloat(x, 'g', -1, 64))
		x, _ = strconv.ParseFloat(written.FloatString(places), 64)
	} else {
		x = math.Round(x)
	}
	if x == 0 {
		x = 0 // never -0, which would be shown with its sign
	}
	return c.Return(vm.Number(x))
}
