package library

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/assay-engine/assay/engine/sandbox/internal/number"
	"github.com/assay-engine/assay/engine/sandbox/internal/vm"
)

// directive is one %… of C's printf.
type directive struct {
	flags     string
	width     int
	precision int // -1 when absent
	verb      byte
}

func stringFormat(c vm.Call) int {
	var out strings.Builder
	for format, arg := c.Text(1), 1; ; {
		plain, rest, more := strings.Cut(format, "%")
		if c.Write(&out, plain); !more {
			return c.Return(substring(c, out.String()))
		}
		if after, isPercent := strings.CutPrefix(rest, "%"); isPercent {
			c.Write(&out, "%")
			format = after
			continue
		}
		var d directive
		d, format = parseDirective(c, rest)
		arg++
		c.Burn(12)
		c.Write(&out, d.apply(c, arg))
	}
}

func parseDirective(c vm.Call, text string) (d directive, rest string) {
	rest = strings.TrimLeft(text[:min(len(text), 16)], "-+ #0")
	d = directive{flags: text[:min(len(text), 16)-len(rest)], precision: -1}
	if len(d.flags) > 5 {
		c.Fail("invalid format (repeated flags)")
	}
	d.width, rest = twoDigits(c, text[len(d.flags):])
	if after, ok := strings.CutPrefix(rest, "."); ok {
		d.precision, rest = twoDigits(c, after)
	}
	if rest == "" {
		c.Fail("invalid option '%%' to 'format'")
	}
	d.verb = rest[0]
	return d, rest[1:]
}

func twoDigits(c vm.Call, text string) (value int, rest string) {
	for count := 0; text != "" && text[0] >= '0' && text[0] <= '9'; count++ {
		if count == 2 {
			c.Fail("invalid format (width or precision too long)")
		}
		value, text = value*10+int(text[0]-'0'), text[1:]
	}
	return value, text
}

func (d directive) has(flag string) bool { return strings.Contains(d.flags, flag) }

var quoting = strings.NewReplacer(`"`, `\"`, `\`, `\\`, "\n", "\\\n", "\r", `\r`, "\x00", `\000`)

func (d directive) apply(c vm.Call, arg int) string {
	switch d.verb {
	case 's':
		text := c.Text(arg)
		if d.precision >= 0 {
			text = text[:min(d.precision, len(text))]
		}
		return d.pad("", text, false)
	case 'q':
		text := c.Text(arg)
		c.AllocateString(4 * len(text))
		c.Burn(len(text))
		return `"` + quoting.Replace(text) + `"`
	case 'c':
		return d.pad("", string([]byte{byte(c.Int(arg))}), false)
	case 'd', 'i', 'u', 'o', 'x', 'X':
		x := c.Number(arg)
		if fits := math.Abs(x) < 1<<63; !fits {
			c.Refuse(arg, "number has no integer representation")
		}
		return d.integer(int64(x))
	case 'e', 'E', 'f', 'g', 'G':
		x := c.Number(arg)
		_, exponent := math.Frexp(x)
		c.Burn(20 + d.precision + max(exponent, -exponent)) // far from 1, the digits take long arithmetic
		return d.float(x)
	}
	c.Fail("invalid option '%%%c' to 'format'", d.verb)
	return ""
}

func (d directive) sign(negative bool) string {
	switch {
	case negative:
		return "-"
	case d.has("+"):
		return "+"
	case d.has(" "):
		return " "
	}
	return ""
}

func (d directive) integer(n int64) string {
	prefix, digits := "", strconv.FormatUint(uint64(n), 10)
	switch d.verb {
	case 'd', 'i':
		prefix, digits = d.sign(n < 0), strconv.FormatInt(max(n, -n), 10)
	case 'o', 'x', 'X':
		digits = fmt.Sprintf("%"+string(d.verb), uint64(n))
	}
	if n == 0 && d.precision == 0 {
		digits = ""
	}
	digits = strings.Repeat("0", max(d.precision-len(digits), 0)) + digits
	if d.has("#") && d.verb == 'o' && !strings.HasPrefix(digits, "0") {
		digits = "0" + digits
	}
	if d.has("#") && d.verb|0x20 == 'x' && n != 0 {
		prefix = "0" + string(d.verb)
	}
	return d.pad(prefix, digits, d.precision < 0)
}

func (d directive) float(x float64) string {
	isFinite := !math.IsNaN(x) && !math.IsInf(x, 0)
	digits := number.Format(math.Abs(x))
	if isFinite {
		if d.precision < 0 {
			d.precision = 6
		}
		digits = d.digits(math.Abs(x))
	}
	if d.verb < 'a' {
		digits = strings.ToUpper(digits)
	}
	return d.pad(d.sign(math.Signbit(x) && !math.IsNaN(x)), digits, isFinite)
}

func (d directive) digits(x float64) string {
	verb, precision := d.verb|0x20, d.precision
	if verb == 'g' {
		precision = max(precision, 1)
	}
	if !d.has("#") {
		return strconv.FormatFloat(x, verb, precision, 64)
	}
	return fmt.Sprintf("%#.*"+string(verb), precision, x)
}

func (d directive) pad(prefix, body string, mayUseZeros bool) string {
	missing := max(d.width-len(prefix)-len(body), 0)
	switch {
	case d.has("-"):
		return prefix + body + strings.Repeat(" ", missing)
	case d.has("0") && mayUseZeros:
		return prefix + strings.Repeat("0", missing) + body
	}
	return strings.Repeat(" ", missing) + prefix + body
}
