package library

import (
	"slices"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/assay-engine/assay/engine/sandbox/internal/vm"
)

var stringFunctions = functions{
	"byte":    stringByte,
	"char":    stringChar,
	"find":    stringFind,
	"format":  stringFormat,
	"gmatch":  stringGmatch,
	"gsub":    stringGsub,
	"len":     func(c vm.Call) int { return c.Return(vm.Int(len(c.Text(1)))) },
	"lower":   func(c vm.Call) int { return shiftLetters(c, 'A', 'a') },
	"match":   stringMatch,
	"rep":     stringRep,
	"reverse": stringReverse,
	"sub":     stringSub,
	"upper":   func(c vm.Call) int { return shiftLetters(c, 'a', 'A') },
}

// fromStart turns a position that counts from the end into one that counts from 1.
func fromStart(position int, text string) int {
	if position < 0 {
		return max(position+len(text)+1, 0)
	}
	return position
}

func between(text string, first, last int) string {
	first, last = max(fromStart(first, text), 1), min(fromStart(last, text), len(text))
	if first > last {
		return ""
	}
	return text[first-1 : last]
}

// substring pays for a string that shares its bytes with another.
func substring(c vm.Call, text string) vm.Value {
	c.AllocateString(0)
	return lua.LString(text)
}

func stringSub(c vm.Call) int {
	return c.Return(substring(c, between(c.Text(1), c.Int(2), c.IntOr(3, -1))))
}

func stringByte(c vm.Call) int {
	text, first := c.Text(1), c.IntOr(2, 1)
	part := between(text, first, c.IntOr(3, first))
	checkResults(c, len(part))
	for i := range len(part) {
		c.Return(vm.Int(int(part[i])))
	}
	return len(part)
}

func stringChar(c vm.Call) int {
	c.AllocateString(c.Count())
	c.Burn(c.Count())
	text := make([]byte, c.Count())
	for i := range text {
		code := c.Int(i + 1)
		if code < 0 || code > 255 {
			c.Refuse(i+1, "invalid value")
		}
		text[i] = byte(code)
	}
	return c.ReturnString(string(text))
}

func stringRep(c vm.Call) int {
	text, count := c.Text(1), max(c.Int(2), 0)
	c.AllocateString(len(text) * count)
	return c.ReturnString(strings.Repeat(text, count))
}

func stringReverse(c vm.Call) int {
	text := c.Text(1)
	c.AllocateString(len(text))
	c.Burn(len(text) / 8)
	reversed := []byte(text)
	slices.Reverse(reversed)
	return c.ReturnString(string(reversed))
}

// shiftLetters changes the case of ASCII letters only, as Lua does.
func shiftLetters(c vm.Call, from, to byte) int {
	text := c.Text(1)
	c.Burn(len(text) / 8)
	var shifted []byte
	for i := range len(text) {
		if letter := text[i] - from; letter < 26 {
			if shifted == nil {
				c.AllocateString(len(text))
				shifted = []byte(text)
			}
			shifted[i] = to + letter
		}
	}
	if shifted != nil {
		text = string(shifted)
	}
	return c.ReturnString(text)
}
