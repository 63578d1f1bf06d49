package backtests_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/assay-engine/assay/admin/backtests"
	"github.com/assay-engine/assay/admin/privacy"
	"github.com/assay-engine/assay/engine"
	"github.com/assay-engine/assay/internal/catalog"
	. "github.com/assay-engine/assay/test/servertest"
	"github.com/assay-engine/assay/test/testkit"
)

func backtestChange(c Caller, change any) backtests.Backtest {
	c.T.Helper()
	started := Decode[backtests.Backtest](c.Call("POST /admin/backtests", change).Want(http.StatusAccepted))
	return awaitBacktest(c, started.ID, hasFinished)
}

func wantSummary(t *testing.T, backtest backtests.Backtest, want string) {
	t.Helper()
	if backtest.Summary != want {
		t.Errorf("got %q, want %q, of %+v", backtest.Summary, want, backtest)
	}
}

// cutoff approves from a score on, and reviews what is just below it.
func cutoff(name string, least int, fields ...string) string {
	return fmt.Sprintf(`return { name = %q, %s decide = function(evaluation)
	  if evaluation.trust_score >= %d then return "approve", "enough" end
	  return evaluation.trust_score >= %[3]d - 2 and "review" or "decline", "too little"
	end }`, name, strings.Join(fields, " "), least)
}

const screening = `return { name = "screening", should_run_for = "true", lists = { "banned" },
  generate_context = function(company, world) return { hits = #world.lookup("banned", company.national_id) } end,
  evaluate_context = function(context) return context.hits == 0 and "positive" or "negative", context.hits .. " hits" end }`

func banning(numbers ...int) string {
	file := "name,identifier\n"
	for i, number := range numbers {
		file += fmt.Sprintf("Party %c,%08d\n", 'A'+i, number)
	}
	return file
}

func TestAWholeChangeEqualsScoringAfresh(t *testing.T) {
	t.Parallel()
	for seed := range uint64(4) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			random, companies, s := rand.New(rand.NewPCG(seed, 2)), sized(200), Start(t, Options{})
			s.Call("PUT /admin/lists/banned", banning(random.Perm(200)[:20]...)).Want(http.StatusCreated)
			s.Deploy(screening, randomRule(random), Threshold("old", random.IntN(200)), cutoff("default", 1))
			s.Call("PUT /admin/lists/banned?draft=true", banning(random.Perm(200)[:20]...)).Want(http.StatusCreated)
			s.Upload(randomRule(random))
			s.Upload(cutoff("default", random.IntN(4), `optional = { "size" },`))
			s.Upload(`return { name = "points", should_run_for = "true",
			  generate_context = function(company) return { n = company.employees } end,
			  evaluate_context = function(context) return (context.n - 100) / 77 end }`)
			change := catalog.Changeset{
				Versions: map[string]int{"size": 2, "default": 2, "points": 1}, Retire: []string{"old"},
				Lists: map[string]int{"banned": 2},
			}
			shadow := Decode[backtests.Backtest](s.Call("POST /admin/shadows", change).Want(http.StatusCreated))
			s.Call("POST /admin/shadows", change).Want(http.StatusOK, shadow.ID)
			old := s.Score(companies...)
			backtest := backtestChange(s.Caller, change)
			s.Call("POST /admin/releases", change).Want(http.StatusCreated)
			fresh := s.Score(companies...)

			var want, got []string
			cells, sum := map[engine.Transition]int{}, 0.0
			for i := range old {
				cells[engine.Transition{Before: engine.Outcome(old[i].Decision), After: engine.Outcome(fresh[i].Decision)}]++
				if sum += fresh[i].TrustScore - old[i].TrustScore; old[i].Decision != fresh[i].Decision {
					want = append(want, fmt.Sprintln(old[i].ID, old[i].Decision, fresh[i].Decision, fresh[i].DecisionReason))
				}
			}
			for _, c := range changesOf(s.Caller, backtest.ID, engine.KindDecisionsChanged) {
				got = append(got, fmt.Sprintln(c.EvaluationID, c.Decision.Before, c.Decision.After, c.DecisionReasonAfter))
			}
			slices.Sort(got)
			if diff := cmp.Diff(want, got); diff != "" || backtest.DecisionsChanged != len(want) || want == nil {
				t.Errorf("counted %d of %d: %s", backtest.DecisionsChanged, len(want), diff)
			}
			for cell, count := range cells {
				if got := backtest.Decisions.Cell(cell.Before, cell.After); got != count {
					t.Errorf("%v has %d, want %d", cell, got, count)
				}
			}
			shift := backtest.TrustShift
			if !shift.Rounded || len(shift.Distribution) > 64 || fmt.Sprintf("%.3f", shift.Sum) != fmt.Sprintf("%.3f", sum) {
				t.Errorf("got %+v, want a sum of %v", shift, sum)
			}
			if diff := cmp.Diff(backtest.Report, awaitBacktest(s.Caller, shadow.ID, hasFinished).Report); diff != "" {
				t.Errorf("the shadow differs from the backtest: %s", diff)
			}
		})
	}
}

func TestADraftListSaysWhomItWouldHitOrFree(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{})
	s.Call("PUT /admin/lists/banned", banning(1, 2)).Want(http.StatusCreated)
	s.Deploy(screening, cutoff("default", 1))
	s.Score(sized(6)...)
	s.Call("PUT /admin/lists/banned?draft=true", banning(2, 3, 4)).Want(http.StatusCreated)
	wantSummary(t, backtestChange(s.Caller, `{"lists":{"banned":2}}`),
		"2 approvals become reviews; 1 review becomes an approval")

	// Among several parts, the reason that is shown is still the list's.
	s.Upload(strings.Replace(Threshold("heavy", 0), "{", "{ weight = 9,", 1))
	backtest := backtestChange(s.Caller, `{"lists":{"banned":2},"versions":{"heavy":1}}`)
	for kind, want := range map[engine.ChangeKind]string{
		engine.KindHit: "Company 3: 1 hits, Company 4: 1 hits", engine.KindFreed: "Company 1: 0 hits",
	} {
		var got []string
		for _, change := range changesOf(s.Caller, backtest.ID, kind) {
			got = append(got, change.Name+": "+change.ReasonAfter)
		}
		if strings.Join(got, ", ") != want || backtest.Of(kind) != len(got) {
			t.Errorf("%d %s: %q", backtest.Of(kind), kind, got)
		}
	}
}

func TestAnUnknownDecisionNeverReadsAsUnchanged(t *testing.T) {
	t.Parallel()
	registry := httptest.NewServer(http.NotFoundHandler())
	defer registry.Close()
	s := Start(t, Options{})
	s.Call("PUT /admin/sources/registry", fmt.Sprintf(`{"kind":"http","base_url":%q}`, registry.URL)).Want(http.StatusOK)
	s.Deploy(Threshold("size", 1), cutoff("default", 1))
	s.Score(sized(3)...)
	s.Upload(`return { name = "asking", should_run_for = "company.employees < 2", sources = { "registry" },
	  generate_context = function(company, world) return { status = world.get("registry", "/").status } end,
	  evaluate_context = function(context) return "inconclusive" end }`)
	backtest := backtestChange(s.Caller, `{"versions":{"asking":1}}`)
	wantSummary(t, backtest,
		"1 approval cannot be decided from what was recorded; 1 review cannot be decided from what was recorded")
	if backtest.DecisionsChanged != 2 || backtest.DecisionsUnknown != 2 || backtest.Name != "asking" {
		t.Errorf("got %+v", backtest)
	}
}

func TestAPolicyIsJudgedOnItsOwnEvaluations(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{})
	s.Deploy(Threshold("size", 2))
	s.Score(sized(3)...)
	s.Deploy(cutoff("lending", 1))
	s.Call("POST /score_evaluations?policy=lending&wait=5s", List(sized(4)...)).Want(http.StatusOK)

	s.Upload(cutoff("lending", -1))
	wantSummary(t, backtestChange(s.Caller, `{"versions":{"lending":2}}`), "2 reviews become approvals")
	wantSummary(t, backtestChange(s.Caller, `{"retire":["lending"]}`), "2 approvals become undecided; 2 reviews become undecided")
	s.Upload(cutoff("default", 1))
	wantSummary(t, backtestChange(s.Caller, `{"versions":{"default":1}}`),
		"2 undecided evaluations become reviews; 1 undecided evaluation becomes an approval")
	s.Upload(Threshold("size", 0))
	wantSummary(t, backtestChange(s.Caller, `{"versions":{"size":2}}`),
		"2 reviews become approvals; results or scores differ in 2 that no policy decides")
}

func TestAPolicyGetsTheAlgorithmsThatCameAfterAnEvaluation(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{})
	s.Call("PUT /admin/lists/banned", banning(2)).Want(http.StatusCreated)
	s.Deploy(Threshold("size", 0), cutoff("default", 1))
	s.Score(sized(3)...)
	s.Upload(cutoff("default", 1, `algorithms = { "size", "screening" },`))
	s.Call("POST /admin/backtests", `{"versions":{"default":2}}`).Want(http.StatusConflict, "names the algorithm screening")
	s.Call("POST /admin/releases/plan", `{"versions":{"default":2}}`).Want(http.StatusOK, "names the algorithm screening")
	s.Deploy(screening)
	wantSummary(t, backtestChange(s.Caller, `{"versions":{"default":2}}`), "1 approval becomes a review")
}

func TestOnlyAnEvaluationsOwnPolicyCallsForTheLiveScripts(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{})
	s.Deploy(Threshold("size", 5), cutoff("default", 1))
	s.Score(Company(1, `"employees":7`))
	s.Deploy(Threshold("staff", 9))
	s.Upload(`return { name = "default", decide = function(evaluation)
	  return evaluation.results.staff == "negative" and "decline" or "approve"
	end }`)
	wantSummary(t, backtestChange(s.Caller, `{"versions":{"default":2}}`), "1 approval becomes a decline")

	s.Upload(cutoff("loans", 1, `algorithms = { "staff" },`))
	wantSummary(t, backtestChange(s.Caller, `{"versions":{"loans":1}}`), "No decision changes")
}

func TestAPolicyThatTakesUpACountDoesNotCountWhatRetentionErased(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{})
	s.Deploy(Threshold("size", 5), cutoff("default", 1, `algorithms = { "size" },`),
		`return { name = "repeats", should_run_for = "true", counts = { "employees" },
		  generate_context = function(company, world) return world.count("employees", "720h") end,
		  evaluate_context = function() return "positive" end }`)
	s.Score(Company(1, `"employees":7`))
	s.Call("PUT /admin/retention", `{"days":1}`).Want(http.StatusOK)
	testkit.Eventually(t, "retention has run", func() bool {
		return Get[privacy.RetentionStatus](s.Caller, "/admin/retention").ErasedThrough != nil
	})
	s.Upload(cutoff("default", 1, `algorithms = { "size", "repeats" },`))
	wantSummary(t, backtestChange(s.Caller, `{"versions":{"default":2}}`), "1 approval cannot be decided from what was recorded")
}
