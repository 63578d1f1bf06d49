// Package number gives numbers the same text and the same bits on every processor.
//
//   - text.go reads and writes them as Lua 5.1 does.
//   - math.go has [Exp], [Log] and [Pow], which the standard library computes differently from one processor to the next.
//   - wide.go is the double-precision-twice arithmetic that they are built from.
package number

import (
	"errors"
	"math"
	"strconv"
	"strings"
)

// Spaces are the bytes that C, and so Lua, takes for white space.
const Spaces = " \t\n\v\f\r"

// Parse reads a decimal or hexadecimal numeral. Unlike C it refuses "inf" and "nan", which are also words and names.
func Parse(text string) (float64, bool) {
	text = strings.Trim(text, Spaces)
	digits := strings.TrimLeft(text, "+-")
	if digits == "" || digits[0] > '9' || strings.Contains(digits, "_") {
		return 0, false
	}
	if isHex := strings.HasPrefix(digits, "0x") || strings.HasPrefix(digits, "0X"); isHex && !strings.ContainsAny(digits, "pP") {
		text += "p0"
	}
	value, err := strconv.ParseFloat(text, 64)
	return value, err == nil || errors.Is(err, strconv.ErrRange)
}

// Append writes x as tostring does: with 14 significant digits.
func Append(out []byte, x float64) []byte {
	switch {
	case math.IsNaN(x):
		return append(out, "nan"...) // never "-nan": the sign depends on the processor
	case math.IsInf(x, 1):
		return append(out, "inf"...)
	case math.IsInf(x, -1):
		return append(out, "-inf"...)
	case x != 0 && math.Abs(x) < 1e14 && x == math.Trunc(x):
		return strconv.AppendInt(out, int64(x), 10)
	}
	return strconv.AppendFloat(out, x, 'g', 14, 64)
}

// Format is [Append] into a new string.
func Format(x float64) string {
	var room [24]byte
	return string(Append(room[:0], x))
}

// Int drops the fraction of x. It clamps first, because processors disagree on a conversion that overflows.
func Int(x float64) int {
	if math.IsNaN(x) {
		return 0
	}
	return int(max(min(x, math.MaxInt32), -math.MaxInt32))
}
