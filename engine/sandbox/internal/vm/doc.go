// Package vm runs compiled scripts on gopher-lua's virtual machine, under budgets.
//
// gopher-lua keeps the registers, calls, closures, jumps, and the simplest sums and comparisons. Whatever can allocate,
// take long or differ from Lua 5.1 is a call to a Go function of this package, and so are all tables.
//
//   - machine.go: the [Machine], which holds all the state of one run, and its pool.
//   - toplevel.go: what lets most runs skip the script's top level.
//   - budget.go: the limits. errors.go: raising, catching and placing errors.
//   - table.go, walk.go: the [Table], whose memory comes from arena.go.
//   - view.go: read-only tables over JSON. encode.go: the way back to JSON.
//   - index.go, operators.go, concat.go, constructor.go: the operations that compiled code calls.
//   - call.go: how a library function takes its arguments. convert.go: between numbers, strings and the log's text.
//   - modules.go: require, and how lines are numbered across files.
//   - ask.go: the way out, to the world.
package vm
