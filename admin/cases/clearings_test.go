package cases_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/assay-engine/assay/admin/backtests"
	"github.com/assay-engine/assay/admin/cases"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/history"
	. "github.com/assay-engine/assay/test/servertest"
	"github.com/assay-engine/assay/test/testkit"
)

func TestAClearedMatchStaysClearedOnEveryProcessAndReplays(t *testing.T) {
	d := newDesk(t, Options{})
	other := Start(t, Options{Redis: d.Redis, NoWorkers: true})
	first := other.Score(firm(1, 9))[0]
	match := d.clear().Matches[0].ID

	cleared := other.Score(firm(1, 10))[0]
	if call := cleared.Run("screen").Calls[0]; cleared.Decision != score.Approve || string(call.Answer) != "[]" ||
		!strings.Contains(string(call.Cleared), "Ivan Petrov") {
		t.Fatalf("got %s, with the call %+v", cleared.Decision, call)
	}
	if queued := d.Await(d.Submit(firm(1, 11))[0].ID); queued.Decision != score.Approve {
		t.Errorf("a worker decided %s", queued.Decision)
	}
	d.wantOpen(0)

	withdraw := "POST /clearings/" + match + "/withdraw"
	d.max.Call(withdraw, cases.Justification{Reason: "It is him"}).Want(http.StatusOK, `"status":"open"`, `"matches":[{"id":"`+match)
	d.max.Call(withdraw, cases.Justification{Reason: "It is him"}).Want(http.StatusNotFound)
	d.Call("GET "+companyPath(1)+"/clearings", nil).Want(http.StatusOK, `"withdrawn_by":"max"`, "Ivan Petrov")
	if again := other.Score(firm(1, 9))[0]; again.Decision != score.Review {
		t.Errorf("after the withdrawal the policy decided %s", again.Decision)
	}
	d.wantInForce(1, score.Review, history.ByPolicy)
	for _, e := range []score.Evaluation{first, cleared} {
		d.Call("POST /score_evaluations/"+e.ID+"/replay", nil).Want(http.StatusOK, `{"matches":true`)
	}
	d.clear()
	d.decide(firm(1, 9), score.Approve)
}

func TestWhatAClearingBinds(t *testing.T) {
	d := newDesk(t, Options{})
	d.decide(firm(1, 9), score.Review)
	d.clear()
	const member = `{"name":"Ivan Petrov","document":"P1"}`
	for members, want := range map[string]score.Decision{
		`{"name":"IVAN  PETROV","document":"p-1","share":50}`:           score.Approve,
		member + `,{"name":"Ana Silva","document":"P2"}`:                score.Approve,
		`{"name":"Ivan Petrov","document":"P2"}`:                        score.Review,
		`{"name":"Petrov Ivan","document":"P1"}`:                        score.Review,
		`{"name":"Ivan Petrov","document":"P1","birth_date":"1961"}`:    score.Review,
		member + `,{"name":"Ivan Petrov","document":"a namesake's id"}`: score.Review,
	} {
		if got := d.Score(strings.Replace(firm(1, 9), member, members, 1))[0].Decision; got != want {
			t.Errorf("with the members %s: got %s, want %s", members, got, want)
		}
	}
	d.decide(firm(2, 9), score.Review)

	d.list(`{"id":"9","name":"Somebody Else"}`, ivan)
	d.decide(firm(1, 9), score.Approve)
	d.list(`{"id":"9","name":"Somebody Else"}`, strings.Replace(ivan, "1961", "1985", 1))
	d.decide(firm(1, 9), score.Review)
}

func TestAClearedMatchCrowdsNoOtherOut(t *testing.T) {
	d := newDesk(t, Options{})
	d.list(ivan, otherIvan)
	d.decide(firm(1, 9), score.Review)
	d.clear()
	if e := d.decide(firm(1, 9), score.Review); e.DecisionReason != "matches 2" {
		t.Errorf("got %q", e.DecisionReason)
	}
	if c := d.open(); c.Matches[0].Entry.ID != "2" || c.AlreadyCleared[0].Entry.ID != "1" {
		t.Errorf("got %+v", c)
	}
}

func TestAMatchByNameAndByIdentifierIsOneMatch(t *testing.T) {
	d := newDesk(t, Options{})
	company := strings.Replace(firm(1, 9), "P1", "X1", 1)
	d.decide(company, score.Review)
	if c := d.clear(); len(c.Matches) != 1 {
		t.Errorf("got %+v", c.Matches)
	}
	d.decide(company, score.Approve)
}

func TestABacktestHasTheClearingsOfEachEvaluationsTimeAndARescreenThoseOfToday(t *testing.T) {
	d := newDesk(t, Options{})
	before := d.decide(firm(1, 9), score.Review)
	match := d.clear().Matches[0].ID
	after := d.decide(firm(1, 9), score.Approve)

	d.Upload(strings.Replace(screen, "limit = 1", "limit = 2", 1)) // which no recorded answer serves
	started := Decode[backtests.Backtest](d.Call("POST /admin/algorithms/screen/versions/2/backtests", nil).Want(http.StatusAccepted))
	testkit.Eventually(t, "the backtest ends", func() bool {
		return Get[backtests.Backtest](d.Caller, "/admin/backtests/"+started.ID).Status.Finished()
	})
	d.Call("GET /admin/backtests/"+started.ID, nil).Want(http.StatusOK, `"examined":2`, `"flipped":0`)

	wantRescreened := func(stored score.Evaluation, want score.Decision) {
		t.Helper()
		company, err := score.ParseCompany(stored.Company)
		Check(t, err)
		got, err := d.Queue.Catalog.Current().Rescreen(t.Context(), &stored, company)
		if Check(t, err); got.Decision != want || got.Unknown {
			t.Errorf("a re-screen gives %s, want %s", got.Decision, want)
		}
	}
	wantRescreened(before, score.Approve)
	d.lia.Call("POST /clearings/"+match+"/withdraw", cases.Justification{Reason: "It is him"}).Want(http.StatusOK)
	wantRescreened(after, score.Review)
}

func TestAClearingBindsTheDocumentOfAnIndirectOwner(t *testing.T) {
	d := newDesk(t, Options{})
	d.Deploy(strings.NewReplacer("company.members", "world.owners().parties", "member.document", `member.document or "none"`,
		"lists =", "links = true, lists =").Replace(screen))
	parent := func(document string) string {
		return strings.Replace(firm(2, 9), `"P1"`, `"`+document+`","share":100`, 1)
	}
	child := Company(1, `"employees":9`, `"members":[{"name":"Company 2","document":"00000002","share":100}]`)
	d.decide(parent("P7001"), score.Review)
	d.clear()
	d.decide(child, score.Review)
	if c := d.clear(); c.Matches[0].Subjects[0].Document != "P7001" {
		t.Errorf("got %+v", c.Matches)
	}
	d.decide(child, score.Approve)
	d.decide(parent("P7002"), score.Review)
	d.decide(child, score.Review)
}

// scoreUnder gives the decision of a policy.
func (d *desk) scoreUnder(policy, company string) score.Decision {
	reply := d.Call("POST /score_evaluations?wait=1m&policy="+policy, List(company)).Want(http.StatusOK)
	return Decode[[]score.Evaluation](reply)[0].Decision
}

func TestAWithdrawalTakesUpEveryDecisionThatRestedOnTheClearing(t *testing.T) {
	d := newDesk(t, Options{})
	d.Deploy(policy("lending", ""), `return { name = "payments", algorithms = { "size" },
  decide = function() return "approve" end }`)
	d.decide(firm(1, 9), score.Review)
	match := d.clear().Matches[0].ID
	for _, name := range []string{"lending", "payments"} {
		if got := d.scoreUnder(name, firm(1, 9)); got != score.Approve {
			t.Fatalf("%s decided %s", name, got)
		}
	}

	d.max.Call("POST /clearings/"+match+"/withdraw", cases.Justification{Reason: "It is him"}).
		Want(http.StatusOK, `"policy":"default"`)
	d.wantOpen(2) // payments never looked at the list
	d.Call("GET /cases/2", nil).Want(http.StatusOK, `"policy":"lending"`, "It is him", `"matches":[{"id":"`+match)
	d.Call("GET /admin/audit", nil).Want(http.StatusOK, `"action":"clearing.withdraw","subject":"case 2"`)
}

func TestAWithdrawalReachesAnEvaluationThatWasUnderWay(t *testing.T) {
	d := newDesk(t, Options{})
	d.decide(firm(1, 9), score.Review)
	match := d.clear().Matches[0].ID

	asked, answer := make(chan struct{}, 1), make(chan struct{})
	bureau := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		select {
		case asked <- struct{}{}:
		default:
		}
		select {
		case <-answer:
		case <-r.Context().Done():
		}
	}))
	t.Cleanup(bureau.Close)
	d.Call("PUT /admin/sources/bureau", map[string]string{"kind": "http", "base_url": bureau.URL, "timeout": "1m"}).
		Want(http.StatusOK)
	d.Deploy(policy("lending", ""), `return { name = "credit", should_run_for = "true", sources = { "bureau" },
  generate_context = function(company, world) return { status = world.get("bureau", "/").status } end,
  evaluate_context = function() return "positive" end }`)

	accepted := d.Call("POST /score_evaluations?policy=lending", List(firm(1, 9))).Want(http.StatusAccepted)
	<-asked // which comes after the screening
	d.max.Call("POST /clearings/"+match+"/withdraw", cases.Justification{Reason: "It is him"}).Want(http.StatusOK)
	close(answer)
	if late := d.Await(Decode[[]score.Evaluation](accepted)[0].ID); late.Decision != score.Approve {
		t.Fatalf("lending decided %s, so the test proves nothing", late.Decision)
	}
	d.wantOpen(2)
	d.Call("GET /cases/2", nil).Want(http.StatusOK, `"policy":"lending"`, `"cause":"reopened"`)
}

func TestARetryLeavesOutWhatHasBeenClearedSince(t *testing.T) {
	d := newDesk(t, Options{})
	d.Deploy(`return { name = "broken", should_run_for = "company.breaks == true",
  generate_context = function() error("as ever") end, evaluate_context = function() return "positive" end }`,
		policy("lending", `optional = { "broken" },`))
	d.decide(firm(1, 9), score.Review)
	first := d.open()
	breaking := List(strings.Replace(firm(1, 9), "{", `{"breaks":true,`, 1))
	old := Decode[[]score.Evaluation](d.Call("POST /score_evaluations?wait=1m&policy=lending", breaking))[0]
	resolve(d.lia, first, "approve", first.Matches[0].ID).Want(http.StatusOK)
	d.Call("POST /score_evaluations/"+old.ID+"/retry?wait=1m", nil).Want(http.StatusOK, `"decision":"approve"`)
}
