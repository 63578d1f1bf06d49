package files

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/width"
)

// kind is what a cell looks like, and the type of a column.
type kind int

const (
	number kind = iota
	date
	boolean
	structure
	text
	code  // digits that a number would change, such as 01310
	blank // empty, or a mark such as "n/a"
	kinds
)

// readings are a cell's value as JSON in each of two styles, such as day first and month first.
// A reading is empty where the cell makes no sense in that style.
type readings [2]string

func both(value string) readings { return readings{value, value} }

// spellings describe the kinds that are not text.
var spellings = [text]struct {
	noun   string
	flag   string
	styles [2]string
}{
	number:    {"a plain number", "--decimal", [2]string{"point", "comma"}},
	date:      {"a full date", "--date-order", [2]string{"dmy", "mdy"}},
	boolean:   {noun: "true or false"},
	structure: {noun: "a JSON list or object"},
}

var noValueMarks = []string{"", "-", "--", "–", "—", "n/a", "#n/a", "n.a.", "na", "nan", "null", "none", `\N`}

func isBlank(cell string) bool {
	return len(cell) <= len("null") &&
		slices.ContainsFunc(noValueMarks, func(mark string) bool { return strings.EqualFold(cell, mark) })
}

func isWideDigit(r rune) bool { return '０' <= r && r <= '９' }

// classify may give a kind with no reading: "$12" is meant as a number, but dropping its unit would be a guess.
func classify(cell string) (kind, readings) {
	const exactDigits = 15
	if strings.ContainsFunc(cell, isWideDigit) && !strings.ContainsAny(cell, "[{") {
		cell = width.Fold.String(cell) // as an East Asian keyboard types a number
	}
	switch {
	case isBlank(cell):
		return blank, readings{}
	case strings.Trim(cell, digits) == "":
		if len(cell) > exactDigits || len(cell) > 1 && cell[0] == '0' {
			return code, readings{}
		}
		return number, both(cell)
	case strings.EqualFold(cell, "true"), strings.EqualFold(cell, "false"):
		return boolean, both(strings.ToLower(cell))
	case (cell[0] == '[' || cell[0] == '{') && jsontext.Value(cell).IsValid():
		return structure, both(cell)
	case strings.HasPrefix(cell, "[{"), strings.HasPrefix(cell, `{"`):
		return structure, readings{}
	case len(cell) > 60 || !strings.ContainsAny(cell, digits):
		return text, readings{}
	}
	if values, ok := readDate(cell); ok {
		return date, values
	}
	if codeShape.MatchString(cell) {
		return code, readings{}
	}
	values := readings{pointStyle.read(cell), commaStyle.read(cell)}
	if values != (readings{}) || amountShape.MatchString(cell) {
		return number, values
	}
	return text, readings{}
}

const (
	digits = "0123456789"
	year   = `(1[5-9]|20)\d\d`
	amount = `[-+(]?\d[\d.,' ]*`
	unit   = `([A-Z]{0,2}\p{Sc}|%|USD|EUR|GBP|BRL)`
)

var (
	// A leading zero, a telephone number, or a year with an earlier one, as in "2013 (1888)".
	codeShape   = regexp.MustCompile(`^(0\d[\d.]*$|\+\d[\d ]{7,}$|` + year + ` ?[(/].*` + year + `)`)
	amountShape = regexp.MustCompile(
		`^([-(]?` + unit + ` ?` + amount + `\)?|` + amount + unit + `|\(` + amount + `\)|` + amount + `-)$`,
	)

	// What a spreadsheet or a data frame leaves of an identifier that it took for a number.
	mangledShape = regexp.MustCompile(`^(\d([.,]\d+)?[eE]\+\d+|\d+\.0)$`)

	pointStyle = newNumberStyle(`\.`, `,`)
	commaStyle = newNumberStyle(`,`, `\.`)
)

type numberStyle struct{ shape *regexp.Regexp }

func newNumberStyle(decimal, thousands string) numberStyle {
	whole := `0|[1-9]\d*|[1-9]\d{0,2}(?:[` + thousands + ` '’\x{202f}\x{2009}]\d{3})+` +
		`|[1-9]\d?(?:` + thousands + `\d\d)+` + thousands + `\d{3}`
	return numberStyle{regexp.MustCompile(`^(?:([-−])|\+)?(` + whole + `)?(?:` + decimal + `(\d+))?([eE][-+]?\d+)?$`)}
}

// read keeps every digit, so that the snapshot holds what the file did.
func (s numberStyle) read(cell string) string {
	match := s.shape.FindStringSubmatch(cell)
	if match == nil || match[2] == "" && match[3] == "" {
		return ""
	}
	if grouped := strings.Trim(match[2], digits) != ""; grouped && match[4] != "" {
		return "" // nobody writes thousands before an exponent
	}
	value := strings.Map(func(r rune) rune {
		if r < '0' || r > '9' {
			return -1
		}
		return r
	}, cmp.Or(match[2], "0"))
	if match[1] != "" {
		value = "-" + value
	}
	if match[3] != "" {
		value += "." + match[3]
	}
	return value + match[4]
}
