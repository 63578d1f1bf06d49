package library

import (
	lua "github.com/yuin/gopher-lua"

	"github.com/assay-engine/assay/engine/names"
	"github.com/assay-engine/assay/engine/sandbox/internal/vm"
)

var nameFunctions = functions{"similarity": namesSimilarity}

var nameConstants = map[string]vm.Value{"MATCH": lua.LNumber(names.Match)}

// nameKinds are the kinds that a list's entry may have, so that a script can pass one on.
var nameKinds = map[vm.Value]names.Kind{
	lua.LString("person"):   names.Person,
	lua.LString("company"):  names.Company,
	lua.LString("vessel"):   names.Company,
	lua.LString("aircraft"): names.Company,
}

func namesSimilarity(c vm.Call) int {
	a, b := c.Text(1), c.Text(2)
	c.Burn(100 + 4*(len(a)+len(b)))
	c.Burn(lettersCompared(c, a) * lettersCompared(c, b) / 2)
	if c.Runtime() == 1 {
		return c.Return(vm.Number(names.Runtime1Similarity(a, b)))
	}
	return c.Return(vm.Number(names.SimilarityAs(a, b, kindOption(c, 3))))
}

// lettersCompared follows package names, which folds the start of a name and reads no further.
func lettersCompared(c vm.Call, name string) (letters int) {
	const mostBytes, mostLetters, firstSyllable = 2048, 256, '\u3040'
	for _, r := range names.Fold(name[:min(len(name), mostBytes)]) {
		if letters++; r >= firstSyllable && c.Runtime() > 1 {
			letters += 2 // a Chinese, Japanese or Korean character is romanized as several
		}
	}
	return min(letters, mostLetters)
}

func kindOption(c vm.Call, i int) (kind names.Kind) {
	// A number is the count that gsub returns after its text, as in names.similarity(a, b:gsub("-", " ")).
	if !c.Has(i) || c.Arg(i).Type() == lua.LTNumber {
		return names.Unknown
	}
	for option, value := range c.Pairs(c.Table(i)) {
		if option != lua.LString("kind") {
			c.Refuse(i, "the only option is kind, not %.40q", c.Display(option))
		}
		var known bool
		if kind, known = nameKinds[value]; !known {
			c.Refuse(i, `the kind must be "person", "company", "vessel" or "aircraft", not %.40q`, c.Display(value))
		}
	}
	return kind
}
