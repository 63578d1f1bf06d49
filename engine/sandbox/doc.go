// Package sandbox runs algorithms written in Lua 5.1: under budgets, apart from each other, and the same on any machine.
//
//   - [Compile] checks a script and reads its declaration (program.go, declaration.go).
//   - [Program.Generate] and [Program.Evaluate] are the two phases.
//     Each starts from a top level that no run has changed (run.go).
//   - [Program.Decide] is the one phase of a policy (policy.go).
//   - A script may require modules, which are compiled into it (modules.go).
//   - [Trace] records what a run did, for coverage and for explaining a decision (trace.go).
//
// Below it, internal/compile generates code, internal/vm runs it on gopher-lua, and internal/library is what scripts
// can call. docs/scripting.md is the contract with authors.
package sandbox
