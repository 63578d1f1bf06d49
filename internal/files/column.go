package files

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/assay-engine/assay/engine/score"
)

// column gives one type to all its cells: it observes each, settles, and then writes each.
type column struct {
	placement
	kind       kind
	style      int  // which of a cell's readings holds
	fixed      bool // its name or an option gave the type
	known      bool // an empty cell is "" and not absent
	identifier bool
	label      bool
	verbatim   bool // even a mark such as "n/a" stays
	namesADate bool
	seen       [kinds]cellCount
}

// cellCount counts a column's cells of one kind.
type cellCount struct {
	cells      int
	only       [2]int // those that make sense in just one style
	unreadable int
	amounts    bool // some cell has a sign, a fraction or thousands

	firstAmbiguous, firstUnreadable example
}

type example struct {
	line   int
	cell   string
	values readings
}

var (
	identifierField = regexp.MustCompile(`(^|_)(id|code|zip|zipcode|postcode|cep|phone|document|cnpj|cpf|cik|lei)$`)
	// Numbers that are labels, in the spellings that registers use.
	labelField = regexp.MustCompile(`(post|postal|zip)code$|po_?box$|` +
		`(entity|company|tax|vat)id$|(^|_)(abn|acn|siren|siret)$|` +
		`(^|_)(company|register|registration|address|house|street|building|tax|vat|phone|account)_?(number|no)$`)
	dateField = regexp.MustCompile(`(^|_)(date|founded|incorporated|opening)(_|$)|date$|_(on|at)$`)
)

func newColumn(p placement, want schema) *column {
	c := &column{placement: p, kind: text, fixed: true}
	switch p.field {
	case "members":
		c.kind = structure
	default:
		c.known = slices.Contains(want.known, p.field)
		c.identifier = identifierField.MatchString(p.field)
		c.namesADate = dateField.MatchString(p.field)
		c.label = labelField.MatchString(p.field)
		c.fixed = c.known || c.identifier || c.label
	}
	return c
}

func (c *column) keepAsText() { c.kind, c.fixed, c.identifier, c.verbatim = text, true, false, true }

func (c *column) classify(cell string) (kind, readings) {
	kind, values := classify(cell)
	if kind == number && c.kind != number && c.namesADate && len(cell) == 5 && strings.Trim(cell, digits) == "" {
		return date, readings{} // a spreadsheet's count of days, from an epoch that the file does not tell
	}
	return kind, values
}

func (c *column) observe(line int, cell string) {
	if c.fixed {
		return
	}
	kind, values := c.classify(cell)
	seen := &c.seen[kind]
	seen.cells++
	if kind >= text {
		return
	}
	seen.amounts = seen.amounts || strings.Trim(cell, digits) != "" && !mangledShape.MatchString(cell)
	switch {
	case values == readings{}:
		if seen.unreadable++; seen.unreadable == 1 {
			seen.firstUnreadable = example{line, cell, values}
		}
	case values[1] == "":
		seen.only[0]++
	case values[0] == "":
		seen.only[1]++
	case values[0] != values[1] && seen.firstAmbiguous.line == 0:
		seen.firstAmbiguous = example{line, cell, values}
	}
}

// settle chooses the type that at least half of the values have, or else text.
func (c *column) settle(options Options) error {
	if c.fixed {
		return nil
	}
	// Among whole numbers one leading zero shows a column of codes. Among amounts it is a slip.
	if c.seen[code].cells > 0 && (!c.seen[number].amounts || c.seen[code].cells >= c.seen[number].cells) {
		c.identifier = true
		c.seen[code].cells += c.seen[number].cells
		c.seen[number] = cellCount{}
	}
	values := 0
	for _, seen := range c.seen[:blank] {
		values += seen.cells
	}
	for k, seen := range c.seen[:text] {
		if seen.cells > 0 && 2*seen.cells >= values {
			return c.settleAs(kind(k), options)
		}
	}
	return nil
}

func (c *column) settleAs(k kind, options Options) error {
	c.kind = k
	seen, spelling := c.seen[k], spellings[k]
	if 2*seen.unreadable > seen.cells {
		return c.misfit(seen.firstUnreadable.line, seen.firstUnreadable.cell)
	}
	if seen.only[1] > seen.only[0] {
		c.style = 1
	}
	unclear := seen.firstAmbiguous
	if unclear.line == 0 {
		return nil
	}
	if chosen := [text]string{number: options.Decimal, date: options.DateOrder}[k]; chosen != "" {
		c.style = slices.Index(spelling.styles[:], chosen)
	} else if (seen.only[0] > 0) == (seen.only[1] > 0) {
		return c.fault(unclear.line,
			"%q may be %s (%s %s) or %s (%[3]s %[6]s); give one of these options, or --text %s",
			unclear.cell, strings.Trim(unclear.values[0], `"`), spelling.flag, spelling.styles[0],
			strings.Trim(unclear.values[1], `"`), spelling.styles[1], c.field)
	}
	return nil
}

func (c *column) write(out object, line int, cell string) (object, error) {
	if c.kind != text {
		switch kind, values := c.classify(cell); {
		case kind == blank:
			return out, nil
		case c.kind == number && (kind != number || values == readings{}), c.kind == date && isWords(kind, cell):
			// It fails only a script that takes it for a number or a date. In place of a boolean or a list,
			// text would pass for true, or have a length, so there it is a fault.
			return out.withText(c.field, cell), nil
		case kind != c.kind || values[c.style] == "":
			return nil, c.misfit(line, cell)
		default:
			return append(out.withKey(c.field), values[c.style]...), nil
		}
	}
	switch {
	case c.identifier && mangledShape.MatchString(cell):
		return nil, c.fault(line, "%s", mangled(cell))
	case c.identifier && c.known && cell != "" && isBlank(cell):
		return nil, c.fault(line, "%q is not an identifier", cell)
	case !c.known && c.hasNoValue(cell):
		return out, nil
	}
	return out.withText(c.field, cell), nil
}

// isWords tells "unknown" from a date that is badly written, which would compare wrongly with the others.
func isWords(k kind, cell string) bool { return k == text && !strings.ContainsAny(cell, digits) }

// hasNoValue is for a column of text, where "NA" may be Namibia, and "none" an answer.
func (c *column) hasNoValue(cell string) bool {
	switch {
	case c.verbatim || !isBlank(cell):
		return cell == ""
	case strings.EqualFold(cell, "na") || strings.EqualFold(cell, "nan") || strings.EqualFold(cell, "none"):
		return (c.identifier || c.label) && !strings.HasSuffix(c.field, "code") && !strings.Contains(c.field, "country")
	}
	return true
}

func mangled(identifier string) string {
	return fmt.Sprintf(
		"%.60q is an identifier that a spreadsheet has turned into a number; export the column again as text", identifier,
	)
}

func (c *column) misfit(line int, cell string) error {
	if c.fixed {
		return c.fault(line, `%.60q is not valid JSON of the form [{"name": "…", "document": "…"}]`, cell)
	}
	wanted := spellings[c.kind].noun
	if kind, values := c.classify(cell); kind == c.kind && values != (readings{}) {
		wanted += fmt.Sprintf(" in the column's style (%s %s)", spellings[kind].flag, spellings[kind].styles[c.style])
	}
	return c.fault(line, "%.60q is not %s; correct it, or keep the column as written with --text %s", cell, wanted,
		c.field)
}

func (c *column) fault(line int, format string, args ...any) error {
	return score.Diagnostic{Line: line, Field: c.field, Message: fmt.Sprintf(format, args...)}
}
