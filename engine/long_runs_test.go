package engine

import (
	"context"
	"fmt"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/assay-engine/assay/engine/lists"
	"github.com/assay-engine/assay/engine/score"
)

func screeningRelease(t *testing.T) *Release {
	// It hides every error of a search, which must not let it end with members unscreened.
	algorithm, err := Compile(`return { name = "screen", should_run_for = "true", lists = { "watched" },
	  generate_context = function(company, world)
	    local screened = 0
	    for _, member in ipairs(company.members) do
	      screened = screened + (pcall(world.search, "watched", member.name) and 1 or 0)
	    end
	    return { screened = screened }
	  end,
	  evaluate_context = function(context) return "positive", "screened " .. context.screened end }`, 1)
	if err != nil {
		t.Fatal(err)
	}
	entries := make([]lists.Entry, 500)
	for i := range entries {
		entries[i].Name = fmt.Sprint("Ivan Petrov ", strings.Repeat("ab", 1+i%20), " ", i)
	}
	return NewRelease([]*Algorithm{algorithm}, map[string]List{"watched": {List: lists.New(entries), Version: 1}})
}

func companyWith(t *testing.T, members int) *score.Company {
	all := strings.TrimSuffix(strings.Repeat(`{"name":"Ivan Smith Jones"},`, members), ",")
	company, err := score.ParseCompany([]byte(`{"name":"Acme","national_id":"1","members":[` + all + `]}`))
	if err != nil {
		t.Fatal(err)
	}
	return company
}

func TestLongRunsAreMadeOutOfTheWayAndComeToTheSame(t *testing.T) {
	release, large := screeningRelease(t), companyWith(t, 10_000)
	begun := score.NewEvaluation(large, score.Now())
	if release.Begin(begun, large); begun.Runs[0].Status != score.Waiting || begun.Runs[0].Calls != nil {
		t.Fatalf("it was made in place: %s, %s", begun.Runs[0].Status, begun.Runs[0].Reason)
	}

	// With their lane taken, more long runs than the algorithm has turns all stand waiting for it.
	taken := longLane(large)
	for range cap(taken) {
		taken <- struct{}{}
	}
	ctx, cancel := context.WithCancel(t.Context())
	var running sync.WaitGroup
	var started sync.WaitGroup
	for range 2*runtime.GOMAXPROCS(0) + 1 {
		started.Add(1)
		running.Go(func() {
			run, once := begun.Runs[0], new(atomic.Bool)
			release.Run(signalling{ctx, once, started.Done}, &run, large, score.Now(), nil)
			if run.Status != score.Waiting {
				t.Errorf("a run that was cut short is %s: %s", run.Status, run.Reason)
			}
		})
	}
	started.Wait()
	small := companyWith(t, 3)
	evaluation := score.NewEvaluation(small, score.Now())
	if release.Begin(evaluation, small); evaluation.Runs[0].Reason != "screened 3" {
		t.Errorf("a small company got %+v", evaluation.Runs[0])
	}
	cancel()
	running.Wait()
	for range cap(taken) {
		taken.leave()
	}

	whole := release.Evaluate(t.Context(), large, score.Now(), nil)
	if run := whole.Runs[0]; run.Reason != "screened 10000" || len(run.Calls) != 10_000 || release.Restrained() != nil {
		t.Errorf("got %q after %d calls: %v", run.Reason, len(run.Calls), run.Error)
	}
}

// signalling tells when a run first waits on its context, which it does only for a long lane.
type signalling struct {
	context.Context
	once   *atomic.Bool
	signal func()
}

func (s signalling) Done() <-chan struct{} {
	if !s.once.Swap(true) {
		s.signal()
	}
	return s.Context.Done()
}
