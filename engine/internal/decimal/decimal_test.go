package decimal

import (
	"math"
	"math/rand/v2"
	"testing"
)

func total(items ...float64) float64 {
	var sum Sum
	for _, x := range items {
		sum.Add(x)
	}
	return sum.Total()
}

func TestTotals(t *testing.T) {
	for _, c := range []struct {
		items []float64
		want  float64
	}{
		{nil, 0},
		{[]float64{0.2, 83.9, 15.9}, 100},
		{[]float64{0.1, 0.2}, 0.3},
		{[]float64{0.3, -0.1, -0.2}, 0},
		{[]float64{1000000.1, -1000000}, 0.1},
		{[]float64{100.0 / 3, 100.0 / 3, 100.0 / 3}, 100},
		{[]float64{1.0 / 3}, 1.0 / 3},
		{[]float64{100, 1e-12}, 100.000000000001},
		{[]float64{1 << 52, 1}, 1<<52 + 1},
		{[]float64{1e100, 0.5, -1e100}, 0.5},
		{[]float64{math.Inf(1), 0.5}, math.Inf(1)},
	} {
		if got := total(c.items...); math.Float64bits(got) != math.Float64bits(c.want) {
			t.Errorf("%v add up to %v, not %v", c.items, got, c.want)
		}
	}
}

func TestAmountsAddUpAsTheirCentsDo(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 20_000 {
		var amounts []float64
		cents, most := 0, 10<<random.IntN(32)
		for range 1 + random.IntN(50) {
			amount := random.IntN(most) - most/4
			amounts, cents = append(amounts, float64(amount)/100), cents+amount
		}
		if got := total(amounts...); got != float64(cents)/100 {
			t.Fatalf("%v add up to %v, not %d cents", amounts, got, cents)
		}
	}
}
