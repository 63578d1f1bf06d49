// Package library is all that a script can call: the pure part of Lua 5.1's standard library, written anew so that it
// pays for its work and gives Lua's answers, and Assay's helpers.
//
// Each table has a file of its name, and so has `world`. The bare functions are in base.go,
// and match.go and format.go belong to string.
package library

import (
	"maps"

	"github.com/assay-engine/assay/engine/sandbox/internal/vm"
)

// Globals are shared by all runs, and none can change them.
var Globals = baseFunctions.with(map[string]vm.Value{
	"next":   nextFunction,
	"date":   vm.Library("date", dateFunctions.with(timeFunctions.with(nil))),
	"json":   vm.Library("json", jsonFunctions.with(jsonConstants)),
	"math":   vm.Library("math", mathFunctions.with(mathConstants)),
	"names":  vm.Library("names", nameFunctions.with(nameConstants)),
	"string": vm.Library("string", stringFunctions.with(nil)),
	"table":  vm.Library("table", tableFunctions.with(nil)),
	"text":   vm.Library("text", textFunctions.with(nil)),
})

// GlobalsOf gives the globals as a version of the script runtime had them, since a script can list a table's keys.
func GlobalsOf(runtime int) map[string]vm.Value {
	if runtime >= 2 {
		return Globals
	}
	globals := maps.Clone(Globals)
	globals["date"] = vm.Library("date", dateFunctions.with(nil))
	return globals
}

type functions map[string]func(vm.Call) int

// with gives the functions as Lua values, together with other values.
func (f functions) with(others map[string]vm.Value) map[string]vm.Value {
	values := map[string]vm.Value{}
	for name, body := range f {
		values[name] = vm.Function(name, body)
	}
	maps.Copy(values, others)
	return values
}
