package monitoring_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/assay-engine/assay/admin/cases"
	"github.com/assay-engine/assay/admin/lists"
	"github.com/assay-engine/assay/admin/monitoring"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/scripts"
	. "github.com/assay-engine/assay/test/servertest"
	"github.com/assay-engine/assay/test/testkit"
)

// These are of companies whose evaluations were less than whole before monitoring came to them.

func openCases(s *Server) []cases.Case {
	return Get[db.Page[cases.Case]](s.Caller, "/cases?status=open").Items
}

func TestALateRetryDoesNotUndoARecheck(t *testing.T) {
	s := start(t, Options{})
	source := addRegistry(s)
	s.Deploy(asking("registry", "", "true"))
	source.status.Store("down")
	storeAged(s, 400, Company(1))
	retry := "POST /score_evaluations/" + current(s, 1).ID + "/retry?wait=1m"
	source.status.Store("active")
	first := Decode[score.Evaluation](s.Call(retry, nil, "Idempotency-Key", "once").Want(http.StatusOK))

	source.status.Store("dissolved")
	s.Deploy(policy(yearly))
	awaitNoneOverdue(s)
	rechecked := current(s, 1)
	want(t, "the decision", rechecked.Decision, score.Decline)
	s.Call(retry, nil).Want(http.StatusConflict, "re-checked", rechecked.ID)
	s.Call(retry, nil, "Idempotency-Key", "once").Want(http.StatusOK, first.ID)
	want(t, "the current evaluation", current(s, 1).ID, rechecked.ID)
}

func TestAScriptThatAlwaysFailsHoldsBackNoRecheck(t *testing.T) {
	s := start(t, Options{})
	source := addRegistry(s)
	s.Deploy(asking("registry", "", "true"), asking("broken", "", "company.absent.field"), policy(`optional = { "broken" },`))
	storeAged(s, 400, Company(1))
	want(t, "at first", fmt.Sprint(current(s, 1).Decision, current(s, 1).Complete), fmt.Sprint(score.Approve, false))

	source.status.Store("dissolved")
	s.Deploy(policy(yearly + `optional = { "broken" },`))
	awaitNoneOverdue(s)
	want(t, "the decision", current(s, 1).Decision, score.Decline)
}

func TestNoRetryClosesACaseThatMonitoringOpened(t *testing.T) {
	s := start(t, Options{})
	source := addRegistry(s)
	s.Deploy(asking("registry", "", "true"), `return { name = "default", optional = { "registry" },
	  decide = function(evaluation) return evaluation.results.watch_list == "negative" and "decline" or "approve" end }`)
	source.status.Store("down")
	s.Score(owned(1, ysolde))
	screening(s, putList(s, ysolde))

	source.status.Store("active")
	runPass(s, "retry", nil)
	testkit.Eventually(t, "it is retried", func() bool { return current(s, 1).Complete })
	open := openCases(s)
	if len(open) != 1 || open[0].Cause != cases.ByMonitoring {
		t.Errorf("the open cases are %+v", open)
	}
}

func TestAnErasedRunDoesNotKeepTheOthersFromBeingScreened(t *testing.T) {
	s := start(t, Options{})
	owners, err := scripts.Files.ReadFile("sanctioned_ownership.lua")
	Check(t, err)
	s.Deploy(string(owners))
	s.Score(Company(2, `"members":[{"name":"Osric Fennimore","document":"41877263095","share":100}]`))
	s.Score(Company(1, fmt.Sprintf(`"members":[{"name":%q,"document":"D1"},
		{"name":"Company 2","document":"00000002","share":100}]`, ysolde)))
	s.Call("POST /admin/erasures", `{"document":"41877263095"}`).Want(http.StatusAccepted)
	testkit.Eventually(t, "the run is erased", func() bool { return new(current(s, 1)).HasErasedRun() })
	want(t, "the report with no hit", len(findings(s, screening(s, putList(s, "Nobody Atall")), monitoring.Erased)), 2)

	screening(s, putList(s, ysolde))
	awaitNoneOverdue(s)
	want(t, "the decision", current(s, 1).Decision, score.Review)
}

func TestRetiringTheDefaultPolicyLetsNoPassWipeADecision(t *testing.T) {
	s := start(t, Options{})
	decided := s.Score(Company(1))[0]
	s.Call("POST /admin/algorithms/default/retire", nil).Want(http.StatusNoContent)
	applied := runPass(s, "apply", map[string]int{"backtest": runPass(s, "backtest", nil).ID})
	want(t, "those left as they are", len(findings(s, applied, monitoring.NoPolicy)), 1)
	want(t, "the current evaluation", current(s, 1).ID, decided.ID)
}

func TestAClearedMatchHidesNoNewEntry(t *testing.T) {
	s := start(t, Options{})
	s.Deploy(`return { name = "watch_list", should_run_for = "true", lists = { "sanctions" },
	  generate_context = function(company, world)
	    return { hits = #world.search("sanctions", company.members[1].name, { limit = 1 }) }
	  end,
	  evaluate_context = function(context) return context.hits > 0 and "negative" or "positive", "by name" end }`)
	namesakes := func(second string) {
		list := fmt.Sprintf(`[{"id":"a","name":%[1]q},{"id":%q,"name":%[1]q},`, ysolde, second) + listOf()[1:]
		screening(s, Decode[lists.ListVersion](s.Call("PUT /admin/lists/sanctions", list).Want(http.StatusCreated)).Version)
	}
	namesakes("b")
	for range 2 {
		seen := s.Score(owned(1, ysolde))[0]
		path := fmt.Sprint("/cases/", openCases(s)[0].ID)
		cleared := []string{Get[cases.Detail](s.Caller, path).Matches[0].ID}
		resolution := cases.Resolution{Evaluation: seen.ID, Decision: "approve", Reason: "A namesake", Cleared: cleared}
		s.Call("POST "+path+"/resolve", resolution).Want(http.StatusOK)
	}
	want(t, "with both cleared", s.Score(owned(1, ysolde))[0].Decision, score.Approve)

	namesakes("c")
	want(t, "with another in place of the second", current(s, 1).Decision, score.Review)
}
