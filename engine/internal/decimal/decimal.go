// Package decimal adds numbers so that the total is the one that a person would get on paper.
//
// A float holds 83.9 only nearly, so plain addition makes 0.2, 83.9 and 15.9 a little more than 100.
package decimal

import (
	"math"
	"strconv"
	"strings"
)

// Sum is a running total. The zero value is ready.
type Sum struct {
	total float64
	lost  float64 // what each addition rounded away, as Neumaier's method keeps it
	size  float64 // the total of the magnitudes, which bounds the error that the items came with

	// Fractions is true once an item was not whole. Only then does [Sum.Total] take time.
	Fractions bool
}

// Add adds an item.
func (s *Sum) Add(x float64) {
	next := s.total + x
	if math.Abs(s.total) >= math.Abs(x) {
		s.lost += (s.total - next) + x
	} else {
		s.lost += (x - next) + s.total
	}
	s.total, s.size = next, s.size+math.Abs(x)
	s.Fractions = s.Fractions || x != math.Trunc(x)
}

// Total gives the decimal of 15 digits that the items' own rounding explains, or else their sum as it is.
func (s *Sum) Total() float64 {
	const digits, precision = 15, 0x1p-52
	if math.IsInf(s.size, 0) || math.IsNaN(s.size) {
		return s.total
	}
	sum := s.total + s.lost
	if !s.Fractions {
		return sum
	}
	// The exponent is read from text, because math.Log10 differs between processors.
	_, exponent, _ := strings.Cut(strconv.FormatFloat(s.size, 'e', -1, 64), "e")
	power, _ := strconv.Atoi(exponent)
	if power >= digits {
		return sum
	}
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(sum, 'f', digits-1-power, 64), 64)
	if math.Abs(rounded-sum) > s.size*precision {
		return sum
	}
	return rounded + 0 // never -0
}
