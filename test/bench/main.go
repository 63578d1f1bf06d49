// Bench runs the workload beside Open Policy Agent and GoRules ZEN, checks that all agree, and prints ratios.
// From the repository's root:
//
//	go run ./test/bench [MEASURE...]
//
// It needs Linux, redis-server, wrk, python3 and npm, and fetches the two peers into the user's cache folder.
// docs/performance.md gives the method of each measure.
package main

import (
	"flag"
	"fmt"
	"os"
	"slices"
)

type measure struct {
	name string
	run  func(*bench)
}

var measures = []measure{
	{"http", (*bench).overHTTP},
	{"policy", (*bench).withPolicy},
	{"onboarding", (*bench).onboarding},
	{"starters", (*bench).starters},
	{"idle", (*bench).idle},
	{"file", (*bench).onAFile},
	{"busy", (*bench).whileBusy},
	{"fair", (*bench).fair},
	{"sources", (*bench).withSlowSource},
	{"wide", (*bench).wide},
	{"released", (*bench).besideReleased},
	{"connections", (*bench).connections},
	{"ring", (*bench).ring},
	{"backtests", (*bench).backtests},
	{"cases", (*bench).caseQueue},
	{"million", (*bench).million},
	{"monitoring", (*bench).monitoring},
	{"stored", (*bench).stored},
	{"survey", (*bench).survey},
}

func main() {
	flag.Parse()
	chosen := flag.Args()
	for _, name := range chosen {
		if !slices.ContainsFunc(measures, func(m measure) bool { return m.name == name }) {
			fmt.Fprintf(os.Stderr, "no measure %q: docs/performance.md lists them\n", name)
			os.Exit(2)
		}
	}
	needsPeers := func(name string) bool { return name == "http" || name == "file" || name == "onboarding" }
	withPeers := len(chosen) == 0 || slices.ContainsFunc(chosen, needsPeers)
	b := setUp(withPeers)
	defer func() { check(os.RemoveAll(b.dir)) }()
	if withPeers {
		b.checkAgreement()
	}
	for _, m := range measures {
		if len(chosen) == 0 || slices.Contains(chosen, m.name) {
			fmt.Printf("\n%s\n", m.name)
			m.run(b)
		}
	}
}

func report(what, format string, args ...any) {
	fmt.Printf("  %-52s %s\n", what, fmt.Sprintf(format, args...))
}

// check panics, so that deferred calls stop the servers. No figure means anything after a failure.
func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
