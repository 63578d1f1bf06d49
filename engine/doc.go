// Package engine scores companies in process, with no Redis and no HTTP.
//
//   - [Compile] turns a Lua file into an [Algorithm]; [CompileDir] does so for a folder. run.go takes one algorithm
//     through its selector and both phases, and records its calls. [CompileNew] is for a script that is to score
//     new submissions, and also checks how it spells countries.
//   - A [Release] is a set of algorithms, policies and lists. [Release.Evaluate] scores one company with it, and
//     has a policy decide (policy.go).
//     A service that spreads the work calls its two halves, [Release.Begin] and [Release.Run].
//     throttle.go keeps an algorithm that hits its limits from slowing the others.
//   - [Release.Replay] checks a stored evaluation against its own record, and [Algorithm.Rerun] puts any
//     version through the same record. Neither calls out, nor does [Release.Reevaluate], which gives what a
//     changed release makes of the whole evaluation.
//   - [Algorithm.Compare] sets such a rerun against what was decided, and a [Report] sums comparisons up.
//     That is how a change is judged.
//
// Below it, score holds the records, selector and sandbox run expr and Lua under limits,
// and lists and names look up watch lists.
package engine
