package number

import "math"

var (
	one  = wide{high: 1}
	ln2  = wide{0.6931471805599453, 2.3190468138462996e-17}
	ln10 = wide{2.302585092994046, -2.1707562233822494e-16}
)

// inverses[n] is 1/n, for the two series.
var inverses = func() (table [36]wide) {
	for n := 1; n < len(table); n++ {
		table[n] = one.over(wide{high: float64(n)})
	}
	return table
}()

// Mod is Lua's a % b.
func Mod(a, b float64) float64 { return a - float64(math.Floor(a/b)*b) }

// Exp is e to the power x.
func Exp(x float64) float64 { return exp(wide{high: x}) }

// Log is the natural logarithm.
func Log(x float64) float64 {
	if !isPositiveFinite(x) {
		return math.Log(x)
	}
	return log(x).high
}

// Log10 is exact for the powers of ten.
func Log10(x float64) float64 {
	if !isPositiveFinite(x) {
		return math.Log(x)
	}
	return log(x).over(ln10).high
}

// Pow is x to the power y.
func Pow(x, y float64) float64 {
	isWhole := y == math.Trunc(y)
	switch {
	case !isPositiveFinite(math.Abs(x)) || !isPositiveFinite(math.Abs(y)) || x == 1:
		return math.Pow(x, y) // the special cases of IEEE 754, which are exact
	case x < 0 && !isWhole:
		return math.NaN()
	case x < 0 && math.Floor(y/2) != y/2:
		return -Pow(-x, y)
	case x < 0:
		return Pow(-x, y)
	case isWhole && y > 0 && y <= 64 && x > 1e-4 && x < 1e4:
		return wholePower(x, int(y))
	}
	logarithm := log(x)
	if rough := logarithm.high * y; math.Abs(rough) > 1000 {
		return Exp(rough)
	}
	return exp(logarithm.times(wide{high: y}))
}

func isPositiveFinite(x float64) bool { return x > 0 && x <= math.MaxFloat64 }

func wholePower(x float64, n int) float64 {
	result := one
	for square := (wide{high: x}); n > 0; n /= 2 {
		if n%2 == 1 {
			result = result.times(square)
		}
		square = square.times(square)
	}
	return result.high
}

// exp splits x into k·ln 2 + r, and sums the Taylor series of the small r.
func exp(x wide) float64 {
	switch {
	case math.IsNaN(x.high):
		return x.high
	case x.high > 710:
		return math.Inf(1)
	case x.high < -746:
		return 0
	}
	k := math.Round(x.high / ln2.high)
	r := x.plus(ln2.times(wide{high: -k}))
	sum := one
	for n := 20; n > 0; n-- {
		sum = one.plus(sum.times(r).times(inverses[n]))
	}
	return math.Ldexp(sum.high, int(k))
}

// log splits x into m·2^k with m near 1, and sums ln m = 2(s + s³/3 + s⁵/5 + …), where s = (m-1)/(m+1).
func log(x float64) wide {
	m, k := math.Frexp(x)
	if m < math.Sqrt2/2 {
		m, k = m+m, k-1
	}
	s := exactSum(m, -1).over(exactSum(m, 1))
	square := s.times(s)
	var sum wide
	for n := len(inverses) - 1; n > 0; n -= 2 {
		sum = sum.times(square).plus(inverses[n])
	}
	return sum.times(s.plus(s)).plus(ln2.times(wide{high: float64(k)}))
}
