package library

import (
	"strings"
	"unicode"
	"unicode/utf8"

	lua "github.com/yuin/gopher-lua"

	"github.com/assay-engine/assay/engine/names"
	"github.com/assay-engine/assay/engine/sandbox/internal/vm"
)

// textFunctions know Unicode, and take no patterns.
var textFunctions = functions{
	"contains":    func(c vm.Call) int { return c.Return(lua.LBool(index(c, c.Text(1), c.Text(2)) >= 0)) },
	"ends_with":   affix(strings.HasSuffix),
	"fold":        convert(names.Fold, 11), // the most that a character grows when it is decomposed
	"length":      textLength,
	"lower":       convert(strings.ToLower, 3),
	"split":       textSplit,
	"starts_with": affix(strings.HasPrefix),
	"trim":        textTrim,
	"upper":       convert(strings.ToUpper, 3),
}

func affix(has func(text, part string) bool) func(vm.Call) int {
	return func(c vm.Call) int {
		text, part := c.Text(1), c.Text(2)
		c.BurnBytes(len(part))
		return c.Return(lua.LBool(has(text, part)))
	}
}

// convert pays beforehand for the most that the characters beyond ASCII can grow.
func convert(change func(string) string, growth int) func(vm.Call) int {
	return func(c vm.Call) int {
		text := c.Text(1)
		c.Burn(len(text))
		wide := 0
		for i := range len(text) {
			if text[i] >= utf8.RuneSelf {
				wide++
			}
		}
		c.Burn(2 * wide * growth)
		c.AllocateString(len(text) + wide*(growth-1))
		return c.ReturnString(change(text))
	}
}

func textLength(c vm.Call) int {
	text := c.Text(1)
	c.Burn(len(text) / 4)
	return c.Return(vm.Int(utf8.RuneCountInString(text)))
}

func textTrim(c vm.Call) int {
	text := c.Text(1)
	trimmed := strings.TrimSpace(text)
	c.Burn((len(text) - len(trimmed)) / 2)
	return c.Return(substring(c, trimmed))
}

func textSplit(c vm.Call) int {
	text, list := c.Text(1), c.NewTable()
	c.Burn(len(text) / 2)
	parts := strings.FieldsFuncSeq(text, unicode.IsSpace)
	if c.Has(2) {
		if c.Text(2) == "" {
			c.Refuse(2, "the separator is empty")
		}
		parts = strings.SplitSeq(text, c.Text(2))
	}
	for part := range parts {
		c.Append(list, substring(c, part))
	}
	return c.Return(list)
}
