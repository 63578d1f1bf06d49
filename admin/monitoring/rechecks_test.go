package monitoring_test

import (
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/assay-engine/assay/admin/monitoring"
	"github.com/assay-engine/assay/cli"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/db"
	. "github.com/assay-engine/assay/test/servertest"
	"github.com/assay-engine/assay/test/testkit"
)

const yearly = "recheck_after_days = 365,"

func overdue(s *Server) []monitoring.Overdue {
	return Get[db.Page[monitoring.Overdue]](s.Caller, "/admin/monitoring/overdue?limit=1000").Items
}

func awaitNoneOverdue(s *Server) {
	s.T.Helper()
	testkit.Eventually(s.T, "nothing is overdue", func() bool {
		return Get[monitoring.Overview](s.Caller, "/admin/monitoring").Overdue == 0
	})
}

func TestCompaniesAreRecheckedAsTheyAge(t *testing.T) {
	s := start(t, Options{})
	source := addRegistry(s)
	s.Deploy(asking("registry", "", "company.ask"))
	storeAged(s, 366, Company(1, `"ask":true`), Company(4, `"ask":true`), owned(5, ysolde))
	storeAged(s, 364, Company(3, `"ask":true`))
	for number := range 60 { // more than are taken at once
		storeAged(s, 400, Company(100+number))
	}
	s.Call("POST /admin/monitoring/take_out", monitoring.BookChange{Companies: []string{key(4)}, Reason: "Left"}).
		Want(http.StatusOK)
	screening(s, putList(s, ysolde)) // a re-screen asks no source, and so makes nobody younger
	source.status.Store("dissolved")
	s.Deploy(policy(yearly))
	awaitNoneOverdue(s)

	worse, same := current(s, 1), current(s, 159)
	want(t, "the changed one", fmt.Sprint(worse.Cause, worse.HasChanged(), worse.PreviousDecision, worse.Decision),
		fmt.Sprint(score.CauseRecheck, true, score.Approve, score.Decline))
	want(t, "the other", fmt.Sprint(same.Cause, *same.Changed, same.Decision),
		fmt.Sprint(score.CauseRecheck, false, score.Approve))
	want(t, "as of today", time.Since(worse.FixedTime()) < 24*time.Hour, true)
	for number, evaluations := range map[int]int{1: 2, 3: 1, 4: 1, 5: 3} {
		want(t, fmt.Sprint("evaluations of ", number), len(evaluationsOf(s, number)), evaluations)
	}
	wantAllToReplay(s)
}

func TestAnOutageChangesNoDecision(t *testing.T) {
	s := start(t, Options{})
	source := addRegistry(s)
	s.Deploy(asking("registry", "", "true"))
	storeAged(s, 400, Company(1))
	before, feed := current(s, 1), *Get[db.Page[score.Evaluation]](s.Caller, "/events?cursor=now").Next
	source.status.Store("down")
	s.Deploy(policy(yearly))

	testkit.Eventually(t, "it is put off", func() bool {
		return slices.ContainsFunc(overdue(s), func(o monitoring.Overdue) bool { return o.NextAttemptAt.After(time.Now()) })
	})
	attempt := s.Await(overdue(s)[0].LastAttempt.String())
	want(t, "the attempt is set aside", attempt.SetAside, true)
	want(t, "the current evaluation", current(s, 1).ID, before.ID)
	s.Call("GET /companies/"+key(1)+"?as_of=2999-01-01", nil).Want(http.StatusOK, before.ID)
	want(t, "events", len(Get[db.Page[score.Evaluation]](s.Caller, "/events?cursor="+feed).Items), 0)
	s.Call("GET /admin/monitoring/changes", nil).Want(http.StatusOK, `"items":[]`)

	source.status.Store("active")
	runPass(s, "retry", nil)
	awaitNoneOverdue(s)
	after := current(s, 1)
	want(t, "afterwards", fmt.Sprint(after.Previous, *after.Changed, after.Decision),
		fmt.Sprint(before.ID, false, score.Approve))
	wantAllToReplay(s)
}

func TestARescreenDoesNotUndoARecheckThatWasUnderWay(t *testing.T) {
	s := start(t, Options{})
	source := addRegistry(s)
	s.Deploy(asking("registry", "", "true"))
	storeAged(s, 400, owned(1, ysolde))
	bookChange := monitoring.BookChange{Companies: []string{key(1)}, Reason: "To miss a list"}
	s.Call("POST /admin/monitoring/take_out", bookChange).Want(http.StatusOK)
	screening(s, putList(s, ysolde))
	s.Deploy(policy(yearly))
	source.status.Store("dissolved")
	source.gate.Lock()
	s.Call("POST /admin/monitoring/put_back", bookChange).Want(http.StatusOK) // which starts both
	testkit.Eventually(t, "both are stored", func() bool { return len(evaluationsOf(s, 1)) == 3 })
	source.gate.Unlock()

	awaitNoneOverdue(s)
	last := current(s, 1)
	want(t, "the results", fmt.Sprint(last.Run("registry").Result, last.Run("watch_list").Result), "negativenegative")
	want(t, "evaluations", len(evaluationsOf(s, 1)), 3)
}

func TestAllThatAnOutageLeftIncompleteIsRetried(t *testing.T) {
	s := start(t, Options{})
	source := addRegistry(s)
	s.Deploy(asking("registry", "", "true"))
	s.Score(Company(1))
	source.status.Store("down")
	s.Score(Company(2), Company(3), Company(4))
	source.status.Store("active")
	s.Score(Company(4))

	pass := runPass(s, "retry", nil)
	want(t, "checked and retried", [2]int{pass.Companies, pass.Affected}, [2]int{4, 2})
	retried := current(s, 2)
	want(t, "the retry", fmt.Sprint(retried.Cause, retried.RetryOf, retried.PreviousDecision, retried.Decision),
		fmt.Sprint(score.CauseRetry, evaluationsOf(s, 2)[1].ID, score.Review, score.Approve))
	want(t, "retried again", runPass(s, "retry", nil).Affected, 0)
	wantAllToReplay(s)
}

// The source has turns for about 20 calls within the deadline, and so not for a whole batch.
func TestRechecksKeepWithinASourcesRateLimit(t *testing.T) {
	s := start(t, Options{Settings: cli.Settings{EvaluationTimeout: 20 * time.Second}})
	source := addRegistry(s)
	s.Deploy(asking("registry", "", "true"))
	for number := range 30 {
		storeAged(s, 400, Company(number))
	}
	s.Call("PUT /admin/sources/registry",
		fmt.Sprintf(`{"kind":"http","base_url":%q,"rate_limit":{"per_second":1}}`, source.url)).Want(http.StatusOK)
	s.Deploy(policy(yearly))

	testkit.Eventually(t, "the first is re-checked", func() bool { return len(overdue(s)) < 30 })
	waiting := slices.DeleteFunc(overdue(s), func(o monitoring.Overdue) bool { return o.Attempts > 0 })
	want(t, "at least ten wait their turn", len(waiting) >= 10, true)
	s.Call("PUT /admin/sources/registry", fmt.Sprintf(`{"kind":"http","base_url":%q}`, source.url)).Want(http.StatusOK)
	awaitNoneOverdue(s)
	want(t, "calls, none of them repeated", source.calls.Load(), 60)
}
