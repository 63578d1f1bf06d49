package backtests_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"net/http"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/assay-engine/assay/admin/backtests"
	"github.com/assay-engine/assay/engine"
	"github.com/assay-engine/assay/engine/score"
	. "github.com/assay-engine/assay/test/servertest"
)

// randomRule can end in every way that a run can.
func randomRule(random *rand.Rand) string {
	return fmt.Sprintf(`return { name = "size", weight = %g, should_run_for = "company.employees %% %d != 0",
	  generate_context = function(company) return { n = company.employees } end,
	  evaluate_context = function(context)
	    if context.n %% %d == 1 then error("unlucky") end
	    if context.n %% %d == 2 then return "inconclusive", "cannot tell of " .. context.n end
	    return context.n > %[5]d and "positive" or "negative", context.n .. " against %[5]d"
	  end }`, []float64{0.1, 1, 2.5}[random.IntN(3)], 3+random.IntN(5), 5+random.IntN(9), 4+random.IntN(9), random.IntN(200))
}

func outcomeIn(evaluation *score.Evaluation) (outcome engine.Outcome, run score.Run) {
	if found := evaluation.Run("size"); found != nil {
		return engine.Outcome(found.Verdict()), *found
	}
	return engine.NotSelected, run
}

// kindsBetween restates the documented meaning of each count, from two real evaluations.
func kindsBetween(old, fresh *score.Evaluation) map[engine.ChangeKind]bool {
	before, was := outcomeIn(old)
	after, is := outcomeIn(fresh)
	return map[engine.ChangeKind]bool{
		engine.KindChanged:          before != after || old.TrustScore != fresh.TrustScore,
		engine.KindUndecidedChanged: before != after || old.TrustScore != fresh.TrustScore,
		engine.KindFlipped:          was.Name != "" && is.Name != "" && was.Result != is.Result,
		engine.KindNewlySelected:    was.Name == "" && is.Name != "",
		engine.KindDropped:          was.Name != "" && is.Name == "",
		engine.KindReweighted:       before == after && old.TrustScore != fresh.TrustScore,
		engine.KindFailed:           is.Status == score.Failed,
	}
}

func TestBacktestsAndShadowsEqualScoringAfresh(t *testing.T) {
	t.Parallel()
	for seed := range uint64(4) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			random, companies, s := rand.New(rand.NewPCG(seed, 1)), sized(200), Start(t, Options{})
			s.Deploy(Threshold("bystander", 50))
			history := []string{randomRule(random), randomRule(random), randomRule(random)}
			candidate := s.Upload(randomRule(random))
			shadow := Decode[backtests.Backtest](s.Call("POST "+versionPath("size", 1)+"/shadow", nil).Want(http.StatusCreated))
			var old []score.Evaluation
			for i, some := range slices.Collect(slices.Chunk(companies, 20)) {
				if i%3 == 1 { // the first are decided before the algorithm exists
					s.Deploy(history[i/3])
				}
				old = append(old, s.Score(some...)...)
			}
			backtest := runBacktest(s.Caller, candidate, nil)
			s.Activate("size", candidate.Version)
			fresh := s.Score(companies...)

			checkTotals(t, backtest, old, fresh)
			checkChanges(s.Caller, backtest, old, fresh)
			shadow = awaitBacktest(s.Caller, shadow.ID, hasFinished)
			if diff := cmp.Diff(backtest.Report, shadow.Report); diff != "" || shadow.Status != backtests.Processed {
				t.Errorf("the shadow is %s and differs from the backtest: %s", shadow.Status, diff)
			}
		})
	}
}

func checkTotals(t *testing.T, backtest backtests.Backtest, old, fresh []score.Evaluation) {
	table, shifts, sum := map[engine.Transition]int{}, map[float64]int{}, 0.0
	for i := range old {
		before, _ := outcomeIn(&old[i])
		after, _ := outcomeIn(&fresh[i])
		shift := math.Round((fresh[i].TrustScore-old[i].TrustScore)*1e6) / 1e6
		table[engine.Transition{Before: before, After: after}]++
		shifts[shift]++
		sum += shift
	}
	for _, cell := range backtest.Table {
		table[cell.Transition] -= cell.Count
	}
	for _, each := range backtest.TrustShift.Distribution {
		shifts[each.Shift] -= each.Count
	}
	for transition, left := range table {
		if left != 0 {
			t.Errorf("the cell %v is short by %d", transition, left)
		}
	}
	for shift, left := range shifts {
		if left != 0 {
			t.Errorf("the shift %v is short by %d", shift, left)
		}
	}
	if mean := sum / float64(len(old)); backtest.Examined != len(old) || backtest.Total != len(old) || math.Abs(backtest.TrustShift.Mean-mean) > 1e-6 {
		t.Errorf("got %+v, want %d examined and a mean of %v", backtest, len(old), mean)
	}
}

func checkChanges(c Caller, backtest backtests.Backtest, old, fresh []score.Evaluation) {
	for _, kind := range engine.ChangeKinds {
		var want, got []string
		for i := range old {
			if kindsBetween(&old[i], &fresh[i])[kind] {
				before, was := outcomeIn(&old[i])
				after, is := outcomeIn(&fresh[i])
				want = append(want, fmt.Sprintln(old[i].ID, "Company", i, before, was.Explanation(), after, is.Explanation()))
			}
		}
		for _, change := range changesOf(c, backtest.ID, kind) {
			got = append(got, fmt.Sprintln(change.EvaluationID, change.Name, change.Before, change.ReasonBefore, change.After, change.ReasonAfter))
		}
		slices.Sort(got)
		if diff := cmp.Diff(want, got); diff != "" || backtest.Of(kind) != len(want) {
			c.T.Errorf("%s: counted %d, want %d: %s", kind, backtest.Of(kind), len(want), diff)
		}
	}
}
