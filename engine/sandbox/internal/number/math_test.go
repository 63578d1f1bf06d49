package number

import (
	"crypto/sha256"
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"testing"
)

func TestExactResults(t *testing.T) {
	for n := -300; n <= 300; n++ {
		power, _ := strconv.ParseFloat("1e"+strconv.Itoa(n), 64)
		if Pow(10, float64(n)) != power || Log10(power) != float64(n) {
			t.Errorf("10^%d is %v, and its logarithm %v", n, Pow(10, float64(n)), Log10(power))
		}
	}
	for n := -1074; n <= 1024; n++ {
		if got := Pow(2, float64(n)); got != math.Ldexp(1, n) {
			t.Errorf("2^%d is %v", n, got)
		}
	}
	for n := 1.0; n < 1000; n++ {
		if Pow(n, 0.5) != math.Sqrt(n) || Pow(-n, 3) != -n*n*n || Pow(n, -1) != 1/n {
			t.Errorf("a power of %v is wrong", n)
		}
	}
}

func TestSpecialCases(t *testing.T) {
	inf := math.Inf(1)
	got := fmt.Sprint(Exp(0), Exp(1), Exp(710), Exp(-inf), Exp(math.NaN()), Log(0), Log(-1), Log(1), Log(inf), Log(5e-324),
		Pow(0, 0), Pow(0, -1), Pow(-8, 1.0/3), Pow(-1, 1e300), Pow(2, 1e308), Pow(0.5, 1e308), Pow(-inf, 3))
	if want := "1 2.718281828459045 +Inf 0 NaN -Inf NaN 0 +Inf -744.4400719213812 1 +Inf NaN 1 +Inf 0 -Inf"; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

// The digest is the same on every processor, or stored decisions would not replay.
func TestSameBitsEverywhere(t *testing.T) {
	random, digest := rand.NewPCG(1, 2), sha256.New()
	next := func() float64 { return float64(int64(random.Uint64())>>11) / (1 << 47) } // from -32 to 32
	for range 20_000 {
		x, y := math.Abs(next()), next()
		results := []float64{Exp(y), Log(x), Log10(x), Pow(x, y), Pow(y, math.Ceil(x)), Mod(y, x)}
		for i, near := range []float64{math.Exp(y), math.Log(x), math.Log10(x), math.Pow(x, y), math.Pow(y, math.Ceil(x))} {
			if math.Abs(results[i]/near-1) > 1e-13 {
				t.Fatalf("function %d of %v and %v gives %v, far from %v", i, x, y, results[i], near)
			}
		}
		fmt.Fprintln(digest, results, Format(results[3]))
	}
	if got := fmt.Sprintf("%x", digest.Sum(nil)[:8]); got != "0af7e1fcc6b6e4bc" {
		t.Errorf("the digest is %s", got)
	}
}
