package queue_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/assay-engine/assay/admin/status"
	"github.com/assay-engine/assay/cli"
	"github.com/assay-engine/assay/engine/score"
	. "github.com/assay-engine/assay/test/servertest"
	"github.com/assay-engine/assay/test/testkit"
)

func TestAnAlgorithmThatKeepsHittingLimitsIsRunApart(t *testing.T) {
	t.Parallel()
	for part, code := range map[string][2]string{
		"script":   {"company.employees > 0", "while company.employees == 13 do end"},
		"selector": {"company.employees > 0 && (company.employees != 13 || all(1..5000, all(1..5000, # > 0)))", ""},
	} {
		t.Run(part, func(t *testing.T) {
			t.Parallel()
			api := Start(t, Options{NoWorkers: true})
			api.Deploy(Threshold("size", 1), fmt.Sprintf(`return { name = "greedy", should_run_for = %q,
			  generate_context = function(company) %s return {} end, evaluate_context = function() return "positive" end }`, code[0], code[1]))

			// With no worker, only what runs in place finishes.
			var last score.Evaluation
			testkit.Eventually(t, "the algorithm is left waiting", func() bool {
				last = Decode[[]score.Evaluation](api.Call("POST /score_evaluations?wait=1ms", List(Company(1, `"employees":13`))))[0]
				return last.Run("greedy").Status == score.Waiting
			})
			if last.Run("size").Result != score.Positive {
				t.Fatalf("the other algorithm did not run in place: %+v", last)
			}
			submit := func(fields string) string {
				return Decode[[]score.Evaluation](api.Call("POST /score_evaluations?wait=1ms", List(Company(1, fields))))[0].ID
			}
			harmless, unselected := submit(`"employees":5`), submit(`"employees":0`)
			testkit.Eventually(t, "the statistics show it", func() bool {
				greedy := Get[status.Status](api.Caller, "/admin/status").Algorithms[0]
				return greedy.Restrained && greedy.OverBudget >= 3
			})
			api.Call("GET /metrics", nil).Want(http.StatusOK, `assay_algorithm_restrained{algorithm="greedy",version="1"} 1`)

			Start(t, Options{Redis: api.Redis})
			if got := api.Await(last.ID); got.Run("greedy").Error.Limit == "" || got.Complete {
				t.Errorf("got %+v", got)
			}
			if got := api.Await(harmless); got.TrustScore != 2 || !got.Complete {
				t.Errorf("got %+v", got)
			}
			if got := api.Await(unselected); len(got.Runs) != 1 || len(got.NotSelected) != 1 || !got.Complete {
				t.Errorf("got %+v", got)
			}
			api.Call("POST /admin/replays", nil).Want(http.StatusOK, `"skipped":0,"mismatches":[]`)
		})
	}
}

func TestManySmallJobsOfAHangingSourceLeaveWorkersForOthers(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{Settings: cli.Settings{EvaluationTimeout: 24 * time.Hour}}) // or the backlog may be refused
	asking(s, "stuck", hang)
	asking(s, "quick", answer)
	for i := range 4200 { // more than the pool of the runs queue
		s.Call("POST /score_evaluations?wait=1ns", List(Company(i, `"asks":"stuck"`))).Want(http.StatusAccepted)
	}
	if evaluation := s.Score(Company(1, `"asks":"quick"`))[0]; !evaluation.Complete {
		t.Errorf("got %+v", evaluation)
	}
}
