// Package library is all that a script can call: the pure part of Lua 5.1's standard library, written anew so that it
// pays for its work and gives Lua's answers, and Assay's helpers. Each file is one table; base.go has the bare functions.
package library

import "github.com/assay-engine/assay/engine/sandbox/internal/vm"

// Globals are shared by all runs, and none can change them.
var Globals = globals()

type functions map[string]func(vm.Call) int

func (f functions) values() map[string]vm.Value {
	values := map[string]vm.Value{}
	for name, body := range f {
		values[name] = vm.Function(name, body)
	}
	return values
}

func globals() map[string]vm.Value {
	globals := baseFunctions.values()
	for name, fields := range map[string]map[string]vm.Value{
		"string": stringFunctions.values(),
		"table":  tableFunctions.values(),
	} {
		globals[name] = vm.Library(name, fields)
	}
	globals["next"] = nextFunction
	return globals
}
