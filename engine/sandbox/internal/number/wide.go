package number

import "math"

// wide is the sum of two floats, the second too small to change the first: about 106 bits.
// Every product here is wrapped in float64(), which forbids the compiler to fuse it with a sum on some processors only.
type wide struct{ high, low float64 }

func exactSum(a, b float64) wide {
	sum := a + b
	fromB := sum - a
	return wide{sum, (a - (sum - fromB)) + (b - fromB)}
}

func (a wide) plus(b wide) wide {
	high, low := exactSum(a.high, b.high), exactSum(a.low, b.low)
	high = exactSum(high.high, high.low+low.high)
	return exactSum(high.high, high.low+low.low)
}

func (a wide) times(b wide) wide {
	product := float64(a.high * b.high)
	lost := math.FMA(a.high, b.high, -product)
	return exactSum(product, lost+(float64(a.high*b.low)+float64(a.low*b.high)))
}

func (a wide) over(b wide) wide {
	quotient := a.high / b.high
	remainder := a.plus(b.times(wide{high: -quotient}))
	return exactSum(quotient, remainder.high/b.high)
}
