// Bench runs the workload beside Open Policy Agent and GoRules ZEN, checks that all agree, and prints ratios.
// From the repository's root:
//
//	go run ./test/bench [MEASURE...]
//
// It needs Linux, redis-server, wrk, python3 and npm, and fetches the two peers into the user's cache folder.
// docs/performance.md gives the method of each measure.
package main

import (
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
	{"idle", (*bench).idle},
	{"file", (*bench).onAFile},
	{"busy", (*bench).whileBusy},
	{"sources", (*bench).withSlowSource},
	{"wide", (*bench).wide},
	{"million", (*bench).million},
	{"survey", (*bench).survey},
}

func main() {
	chosen := os.Args[1:]
	for _, name := range chosen {
		if !slices.ContainsFunc(measures, func(m measure) bool { return m.name == name }) {
			fmt.Fprintf(os.Stderr, "no measure %q: they are http, idle, file, busy, sources, wide, million and survey\n", name)
			os.Exit(2)
		}
	}
	b := setUp()
	defer func() { check(os.RemoveAll(b.dir)) }()
	b.checkAgreement()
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
