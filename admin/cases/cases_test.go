package cases_test

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/assay-engine/assay/admin/cases"
	"github.com/assay-engine/assay/admin/comments"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/history"
	"github.com/assay-engine/assay/internal/record"
	. "github.com/assay-engine/assay/test/servertest"
	"github.com/assay-engine/assay/test/testkit"
)

// With no worker, only the reader can have opened the case.
func TestAReviewOpensOneCaseWhichLaterEvaluationsJoin(t *testing.T) {
	d := newDesk(t, Options{NoWorkers: true})
	d.decide(clean(2, 9), score.Approve)
	d.decide(clean(3, 1), score.Decline)
	first := d.decide(firm(1, 9), score.Review)
	seen := d.open()
	if seen.Evaluation.String() != first.ID || seen.Name != "Company 1" || seen.PolicyReason != "matches 1" ||
		len(seen.Matches) != 1 || seen.Matches[0].Subjects[0].Document != "P1" || seen.Flags[0].Algorithm != "screen" {
		t.Fatalf("got %+v", seen)
	}
	second := d.decide(clean(1, 9), score.Approve) // leaving out the member does not close it
	resolve(d.lia, seen, "approve").Want(http.StatusConflict, second.ID)
	if now := d.open(); now.ID != seen.ID || now.Evaluation.String() != second.ID || len(now.Events) != 2 {
		t.Fatalf("got %+v", now)
	}
	resolve(d.As("app", auth.Client), d.open(), "approve").Want(http.StatusForbidden)
	resolve(d.lia, d.open(), "review").Want(http.StatusUnprocessableEntity, "decision")
	resolve(d.lia, d.open(), "approve", "nothing").Want(http.StatusUnprocessableEntity, "cleared[0]")
	d.lia.Call("POST /cases/1/resolve", cases.Resolution{Evaluation: second.ID, Decision: "approve", Reason: " "}).
		Want(http.StatusUnprocessableEntity, "reason")

	seen, stored, before := d.open(), d.Call("GET /score_evaluations/"+second.ID, nil).Body, time.Now()
	resolve(d.lia, seen, "decline").Want(http.StatusOK, `"status":"resolved"`)
	resolve(d.max, seen, "approve").Want(http.StatusConflict, "by lia")
	d.wantInForce(1, score.Decline, "lia")
	d.Call("GET "+companyPath(1)+"?as_of="+url.QueryEscape(before.Format(time.RFC3339Nano)), nil).
		Want(http.StatusOK, `"decision":"approve"`)
	d.Call("GET /score_evaluations/"+second.ID, nil).Want(http.StatusOK, string(stored))
	if audit := d.Call("GET /admin/audit?limit=1", nil).Want(http.StatusOK, "case.resolve", "lia"); strings.Contains(string(audit.Body), "Petrov") {
		t.Error("the audit log, which nothing erases, has the reason")
	}
}

func TestAnAnalystsDecisionStandsUntilSomethingChanges(t *testing.T) {
	d := newDesk(t, Options{})
	d.decide(firm(1, 9), score.Review)
	d.wantInForce(1, score.Review, history.ByPolicy)
	resolve(d.lia, d.open(), "approve").Want(http.StatusOK)

	d.decide(`{"members":[{"document":"P1","name":"Ivan Petrov"}],"employees":9,"country":"GB","national_id":"00000001","name":"Company 1"}`,
		score.Review)
	d.wantOpen(0)
	d.wantInForce(1, score.Approve, "lia")

	d.list(ivan, `{"id":"2","name":"I. P.","identifiers":["P1"]}`) // negative as before, but of one more entry
	d.decide(firm(1, 9), score.Review)
	d.wantInForce(1, score.Review, history.ByPolicy)
	resolve(d.max, d.open(), "decline").Want(http.StatusOK)

	d.decide(clean(1, 1), score.Decline) // the policy agrees
	d.wantOpen(0)
	d.decide(clean(1, 9), score.Approve)
	if c := d.open(); c.Cause != cases.ByChange || c.LastDecided.IsZero() {
		t.Errorf("got %+v", c)
	}
	d.wantInForce(1, score.Decline, "max")
	resolve(d.lia, d.open(), "approve").Want(http.StatusOK)

	d.decide(clean(1, 10), score.Approve)
	d.wantOpen(0)
	d.wantInForce(1, score.Approve, history.ByPolicy)
}

func TestOverrideAndReopen(t *testing.T) {
	d := newDesk(t, Options{})
	e := d.decide(clean(1, 1), score.Decline)
	override := cases.Resolution{Evaluation: e.ID, Decision: "approve", Reason: "A holding company"}
	d.lia.Call("POST "+companyPath(2)+"/override", override).Want(http.StatusNotFound)
	d.lia.Call("POST "+companyPath(1)+"/override", override).Want(http.StatusOK, `"cause":"override"`)
	d.wantInForce(1, score.Approve, "lia")

	d.max.Call("POST /cases/1/reopen", nil).Want(http.StatusUnprocessableEntity, "reason")
	d.max.Call("POST /cases/1/reopen", cases.Justification{Reason: "It trades"}).Want(http.StatusOK)
	d.max.Call("POST /cases/1/reopen", cases.Justification{Reason: "Again"}).Want(http.StatusConflict)
	d.wantInForce(1, score.Decline, history.ByPolicy)

	feed := Get[db.Page[history.DecisionEvent]](d.Caller, "/decisions")
	if len(feed.Items) != 2 || feed.Items[0].DecidedBy != "lia" || feed.Items[1].Key != "GB:00000001" {
		t.Fatalf("got %+v", feed.Items)
	}
	resolve(d.max, d.open(), "decline").Want(http.StatusOK)
	if next := Get[db.Page[history.DecisionEvent]](d.Caller, "/decisions?cursor="+*feed.Next); len(next.Items) != 1 {
		t.Errorf("got %+v", next.Items)
	}
	if events := Get[db.Page[score.Evaluation]](d.Caller, "/events"); len(events.Items) != 1 {
		t.Errorf("the feed of evaluations has %d items", len(events.Items))
	}
}

func TestAPolicyCanRequireASecondPerson(t *testing.T) {
	d := newDesk(t, Options{})
	d.decide(firm(1, 9), score.Review)
	d.Deploy(policy("default", "second_person = true,")) // which binds the cases that are open
	c := d.open()
	resolve(d.lia, c, "approve").Want(http.StatusOK, `"proposed_by":"lia"`)
	resolve(d.lia, c, "approve").Want(http.StatusForbidden, "second person")
	d.lia.Call("POST /cases/next", nil).Want(http.StatusNotFound)
	resolve(d.max, c, "decline").Want(http.StatusOK, `"proposed_by":"max"`)
	d.wantInForce(1, score.Review, history.ByPolicy)

	d.decide(firm(1, 9), score.Review) // what max proposed was about another evaluation
	c = d.open()
	resolve(d.lia, c, "decline").Want(http.StatusOK, `"proposed_by":"lia"`)
	resolve(d.max, c, "decline", c.Matches[0].ID).Want(http.StatusOK, `"proposed_by":"max"`) // lia did not clear it
	d.Call("GET "+companyPath(1)+"/clearings", nil).Want(http.StatusOK, `"items":[]`)
	resolve(d.lia, c, "decline").Want(http.StatusOK, `"status":"resolved"`, `"cleared":true`)
	d.wantInForce(1, score.Decline, "lia")
}

func TestARetryClosesACaseThatOnlyAFaultOpened(t *testing.T) {
	d := newDesk(t, Options{})
	d.Deploy(strings.Replace(Threshold("other", 1), "context.employees >=", "context.missing >=", 1))
	failed := d.Score(clean(1, 9), firm(2, 9))
	if found := d.cases("cause=fault&flagged_by=other"); len(found) != 2 {
		t.Fatalf("got %+v", found)
	}
	d.Deploy(Threshold("other", 1))
	for _, e := range failed {
		d.Call("POST /score_evaluations/"+e.ID+"/retry?wait=1m", nil).Want(http.StatusOK)
	}
	if c := d.open(); c.Name != "Company 2" || c.Cause != cases.ByReview {
		t.Errorf("got %+v", c)
	}
	d.wantInForce(1, score.Approve, history.ByPolicy)

	d.decide(clean(3, 9), score.Approve)
	d.Call("GET /cases/1", nil).Want(http.StatusOK, `"resolved_by":"policy"`)
}

func TestARetryOfOlderFactsOpensNoCase(t *testing.T) {
	d := newDesk(t, Options{})
	d.Deploy(strings.Replace(Threshold("other", 1), "context.employees >=", "context.missing >=", 1))
	old := d.decide(firm(1, 9), score.Review)
	d.Deploy(Threshold("other", 1))
	d.decide(clean(1, 9), score.Approve)
	resolve(d.lia, d.open(), "approve").Want(http.StatusOK)
	d.Call("POST /score_evaluations/"+old.ID+"/retry?wait=1m", nil).Want(http.StatusOK, `"decision":"review"`)
	d.wantOpen(0)
	d.wantInForce(1, score.Approve, "lia")
}

func TestTheQueueFiltersSortsAndPages(t *testing.T) {
	d := newDesk(t, Options{})
	d.Deploy(Threshold("large", 20), policy("strict", ""))
	d.Score(firm(1, 30), firm(2, 9), strings.Replace(firm(3, 30), `"GB"`, `"Brazil"`, 1))
	d.wantOpen(3) // cases of separate requests may open in either order
	d.Call("POST /score_evaluations?wait=1m&policy=strict", List(firm(1, 9))).Want(http.StatusOK)
	d.lia.Call("POST /cases/2/take", nil).Want(http.StatusOK)
	for query, want := range map[string][]int{
		"status=open": {1, 2, 3, 4}, "order=-opened_at": {4, 3, 2, 1}, "order=trust_score": {2, 4, 1, 3},
		"order=-trust_score": {3, 1, 4, 2}, "policy=strict": {4}, "country=bra": {3}, "company=uk:00000001&status=open": {1, 4},
		"flagged_by=large": {2, 4}, "flagged_by=l_rge": nil, "holder=lia": {2}, "status=resolved": nil, "proposed=true": nil,
	} {
		var got []int
		for cursor := new(""); cursor != nil; {
			page := Get[db.Page[cases.Case]](d.Caller, "/cases?limit=1&"+query+"&cursor="+url.QueryEscape(*cursor))
			for _, c := range page.Items {
				got = append(got, c.ID)
			}
			cursor = page.Next
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s gives %v, want %v", query, got, want)
		}
	}
	for _, query := range []string{"status=closed", "order=age", "cause=", "cursor=x", "country=-"} {
		d.Call("GET /cases?"+query, nil).Want(http.StatusUnprocessableEntity)
	}
	d.max.Call("POST /cases/2/take", nil).Want(http.StatusConflict, "lia holds")
	d.max.Call("POST /cases/2/release", nil).Want(http.StatusConflict)
	d.max.Call("POST /cases/next?order=trust_score", nil).Want(http.StatusOK, `{"id":4,`)
	Check(t, d.DB.Write(t.Context(), func(tx *db.Tx) error {
		return tx.Exec("UPDATE cases SET held_until = $1 WHERE id = 2", time.Now().Add(-time.Second))
	}))
	d.max.Call("POST /cases/next?order=trust_score", nil).Want(http.StatusOK, `{"id":2,`)
}

// Two processes' jobs and readers all race for the feed, and one is stopped and replaced halfway.
func TestNothingIsMissedOrDoubledAndNoCaseIsGivenToTwo(t *testing.T) {
	d := newDesk(t, Options{})
	const companies, rounds = 30, 4
	other := Start(t, Options{Redis: d.Redis})
	for round := range rounds {
		if round == rounds/2 {
			other.Stop()
			other = Start(t, Options{Redis: d.Redis})
		}
		var scoring sync.WaitGroup
		for i := range companies {
			scoring.Go(func() {
				server := []*Server{d.Server, other}[i%2]
				e := server.Score(firm(i, 9+round))[0]
				server.Call(fmt.Sprintf("GET /cases?company=GB:%08d", i), nil).Want(http.StatusOK, e.ID)
			})
		}
		scoring.Wait()
	}
	d.wantOpen(companies)
	if events, err := db.One[int](t.Context(), d.DB, "SELECT count(*) FROM case_events"); events != companies*rounds {
		t.Errorf("got %d events (%v), want %d", events, err, companies*rounds)
	}

	given := make(chan int, 2*companies)
	var taking sync.WaitGroup
	for i := range 6 {
		analyst := []*Server{d.Server, other}[i%2].As(fmt.Sprint("analyst", i), auth.Analyst)
		taking.Go(func() {
			for reply := analyst.Call("POST /cases/next", nil); reply.Status == http.StatusOK; reply = analyst.Call("POST /cases/next", nil) {
				given <- Decode[cases.Detail](reply).ID
			}
		})
	}
	taking.Wait()
	close(given)
	times := map[int]int{}
	for id := range given {
		if times[id]++; times[id] > 1 {
			t.Errorf("case %d was given twice", id)
		}
	}
	if len(times) != companies {
		t.Errorf("%d cases were given, want %d", len(times), companies)
	}
}

func TestAWorkerOpensCasesThoughNobodyAsks(t *testing.T) {
	d := newDesk(t, Options{})
	d.Submit(firm(1, 9))
	testkit.Eventually(t, "the case is open", func() bool {
		return strings.Contains(string(d.Call("GET /metrics", nil).Body), "assay_open_cases 1\n")
	})
}

func TestAnalystsDiscussCasesAndNotScripts(t *testing.T) {
	d := newDesk(t, Options{})
	d.Score(firm(1, 9), firm(2, 9))
	d.lia.Call("POST /cases/1/take", nil).Want(http.StatusOK)
	asked := Decode[comments.Comment](d.max.Call("POST /cases/1/comments", comments.NewComment{Body: "Why?"}).Want(http.StatusCreated))
	d.lia.Call("GET /me/notifications", nil).Want(http.StatusOK, `"case_id":1`)
	d.lia.Call("POST /cases/2/comments", comments.NewComment{Body: "So", Parent: asked.ID}).Want(http.StatusUnprocessableEntity, "case 2 has no")
	d.lia.Call("POST /cases/1/comments", comments.NewComment{Body: "So", Parent: asked.ID}).Want(http.StatusCreated)
	d.lia.Call("POST /cases/3/comments", comments.NewComment{Body: "So"}).Want(http.StatusNotFound)
	d.max.Call("GET /cases/1/comments?depth=2", nil).Want(http.StatusOK, "Why?", "So")
	d.max.Call("GET /cases/2/comments", nil).Want(http.StatusOK, `"items":[]`)
	d.As("app", auth.Client).Call("GET /cases/1/comments", nil).Want(http.StatusForbidden)

	onScript := Decode[comments.Comment](d.Call("POST /admin/algorithms/size/versions/1/comments", comments.NewComment{Body: "5?"}))
	d.lia.Call(fmt.Sprint("GET /admin/comments/", onScript.ID), nil).Want(http.StatusForbidden)
	d.lia.Call(fmt.Sprintf("PUT /admin/comments/%d/vote", onScript.ID), `{"vote":1}`).Want(http.StatusForbidden)
	d.lia.Call(fmt.Sprintf("PUT /admin/comments/%d/vote", asked.ID), `{"vote":1}`).Want(http.StatusOK)
}

func TestADeclineThatMonitoringBringsOpensACase(t *testing.T) {
	d := newDesk(t, Options{})
	d.Deploy(strings.Replace(policy("default", ""), `return "review"`, `return "decline"`, 1))
	d.decide(strings.ReplaceAll(firm(1, 9), "Ivan Petrov", "Oskar Vellmann"), score.Approve)
	d.decide(firm(2, 9), score.Decline)
	d.list(ivan, `{"id":"3","name":"Oskar Vellmann"}`)
	testkit.Eventually(t, "the re-screening ends", func() bool {
		return strings.Contains(string(d.Call("GET /admin/lists/watch/versions/2/screening", nil).Body), `"status":"processed"`)
	})
	if c := d.open(); c.Cause != cases.ByMonitoring || c.Name != "Company 1" || c.Matches[0].Entry.ID != "3" {
		t.Errorf("got %+v", c)
	}
	d.wantInForce(1, score.Decline, history.ByPolicy)
}

func TestOnePersonFindsNoWayRoundASecond(t *testing.T) {
	d := newDesk(t, Options{})
	d.Deploy(policy("loans", "second_person = true,"))
	d.decide(firm(1, 9), score.Review)
	c := d.open()
	match := c.Matches[0].ID
	resolve(d.lia, c, "approve", match).Want(http.StatusOK, `"proposed_by":"lia"`) // it would hold under loans too
	resolve(d.max, c, "approve").Want(http.StatusOK, `"status":"resolved"`)

	d.Deploy(policy("default", "second_person = true,"))
	d.decide(firm(1, 1), score.Decline)
	resolve(d.lia, d.open(), "approve").Want(http.StatusOK, `"proposed_by":"lia"`)
	d.max.Call("POST /clearings/"+match+"/withdraw", cases.Justification{Reason: "It is him"}).Want(http.StatusOK)
	resolve(d.max, d.open(), "approve").Want(http.StatusOK, `"proposed_by":"max"`, `"status":"open"`)

	d.Call("POST /admin/algorithms/default/retire", nil).Want(http.StatusNoContent)
	c = d.open()
	c.Evaluation = record.IDOf(new(d.decide(firm(1, 1), "")))
	resolve(d.lia, c, "approve").Want(http.StatusOK, `"proposed_by":"lia"`, `"status":"open"`)
}

func TestNoTwoDecisionsHaveOneTime(t *testing.T) {
	d := newDesk(t, Options{})
	d.decide(firm(1, 9), score.Review)
	d.clear()
	d.Score(firm(1, 9), firm(1, 9), firm(1, 1))
	items := Get[db.Page[history.DecisionEvent]](d.Caller, "/decisions").Items
	if len(items) != 4 {
		t.Fatalf("got %+v", items)
	}
	for i, item := range items[1:] {
		if !item.At.After(items[i].At) {
			t.Errorf("%v follows %v", item.At, items[i].At)
		}
	}
}

func TestNeighboursSeeAnAnalystsDecline(t *testing.T) {
	d := newDesk(t, Options{})
	d.Score(firm(1, 9))
	resolve(d.lia, d.open(), "decline").Want(http.StatusOK)
	d.Deploy(`return { name = "neighbours", should_run_for = "true", links = true,
  generate_context = function(company, world) return world.links() end,
  evaluate_context = function(context) return 0, context.companies[1] and context.companies[1].decision end }`)
	d.Score(firm(1, 9)) // which may still be in Redis
	if got := d.Score(firm(2, 9))[0].Run("neighbours").Reason; got != "decline" {
		t.Errorf("the script saw %q", got)
	}
}
