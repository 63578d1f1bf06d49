package main

import (
	"flag"
	"strings"
	"time"

	"github.com/assay-engine/assay/admin/backtests"
)

var backtestCount = flag.Int("backtested", 200_000, "how many evaluations the measure backtests stores")

// backtests times each shape of change on the same evaluations, which a policy has decided.
func (b *bench) backtests() {
	b.with(b.startEmpty(), func(s *server) {
		s.deployWorkload()
		s.deploy(benchPolicy)
		s.load(b.batches(*backtestCount))
		s.drain()
		s.awaitFiler()
		time.Sleep(2 * time.Second) // for the backtests not to yield to the load
		s.upload(strings.Replace(workloadAlgorithms()[4], "2000000", "1500000", 1))
		s.upload(strings.Replace(benchPolicy, ">= 0", ">= 1", 1))
		for _, source := range workloadAlgorithms() {
			s.upload(source + "-- again")
		}
		for _, each := range []struct{ name, change string }{
			{"an algorithm", `{"versions":{"revenue":2}}`},
			{"the policy", `{"versions":{"default":2}}`},
			{"both, and a retirement", `{"versions":{"revenue":2,"default":2},"retire":["filings"]}`},
			{"all five algorithms", `{"versions":{"activity":2,"filings":2,"jurisdiction":2,"ownership":2,"revenue":3}}`},
		} {
			var result backtests.Backtest
			took := timed(func() {
				s.call("POST /admin/backtests", []byte(each.change), &result)
				until(20*time.Millisecond, func() bool {
					s.call("GET /admin/backtests/"+result.ID, nil, &result)
					return result.Status.Finished()
				})
			})
			report("a backtest of "+each.name, "%d examined, %d decisions changed, %.0f/s",
				result.Examined, result.DecisionsChanged, float64(result.Examined)/took.Seconds())
		}
		report("assay replay --all, which runs those five too", "%.0f/s", float64(*backtestCount)/b.timeReplay(s).Seconds())
	})
}
