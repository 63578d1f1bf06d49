package monitoring_test

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/assay-engine/assay/admin/cases"
	"github.com/assay-engine/assay/admin/lists"
	"github.com/assay-engine/assay/admin/monitoring"
	"github.com/assay-engine/assay/admin/privacy"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/record"
	"github.com/assay-engine/assay/queue"
	. "github.com/assay-engine/assay/test/servertest"
	"github.com/assay-engine/assay/test/testkit"
)

const ysolde, barnaby = "Ysolde Prawnberg", "Barnaby Quillfeather"

func TestAListCatchesAndFreesACustomer(t *testing.T) {
	s := start(t, Options{})
	source := addRegistry(s)
	s.Deploy(asking("registry", "", "true"), Threshold("size", 5))
	first := s.Score(owned(1, ysolde, `"employees":9`), owned(2, barnaby))[0]
	s.Deploy(Threshold("size", 50)) // which must have no part in the re-screen
	feed := *Get[db.Page[score.Evaluation]](s.Caller, "/events?cursor=now").Next

	version := putList(s, ysolde)
	pass, caught := screening(s, version), current(s, 1)
	want(t, "checked and affected", [2]int{pass.Companies, pass.Affected}, [2]int{2, 1})
	want(t, "the decisions", fmt.Sprint(pass.Decisions), "[{approve review 1}]")
	want(t, "the new evaluation", fmt.Sprint(caught.Cause, caught.Previous, caught.PreviousDecision, caught.Decision),
		fmt.Sprint(score.CauseList, first.ID, score.Approve, score.Review))
	want(t, "its scripts and time", fmt.Sprint(caught.Release, caught.FixedTime()),
		fmt.Sprint(first.Release, first.CreatedAt))
	want(t, "the kept run", *caught.Run("size").StartedAt, *first.Run("size").StartedAt)
	want(t, "the list", caught.Run("watch_list").ListVersions["sanctions"], version)
	want(t, "calls to the source", source.calls.Load(), 2)
	want(t, "evaluations of the other", len(evaluationsOf(s, 2)), 1)
	want(t, "who is named", fmt.Sprint(findings(s, pass, monitoring.Affected)),
		fmt.Sprintf("[{{GB:00000001 Company 1 default %s approve} affected %s review}]", first.ID, caught.ID))
	s.Call("GET /events?cursor="+feed, nil).Want(http.StatusOK, caught.ID, `"previous_decision":"approve","changed":true`)
	s.Call("GET /admin/monitoring/changes", nil).Want(http.StatusOK, caught.ID)
	s.Call("GET /admin/audit", nil).Want(http.StatusOK, `"list.screen"`, `"affected":"1"`)
	s.Call("GET /score_evaluations/"+caught.ID+"/explanation", nil).Want(http.StatusOK, ysolde)

	want(t, "affected by another's entry", screening(s, putList(s, ysolde, "Someone Else")).Affected, 0)
	s.Call("POST /admin/lists/sanctions/versions/1/activate", nil).Want(http.StatusOK)
	want(t, "affected by the rollback", screening(s, 1).Affected, 1)
	want(t, "the decision", current(s, 1).Decision, score.Approve)
	want(t, "whose answers it has", current(s, 1).AnswersOf, first.ID)
	wantAllToReplay(s)
}

func TestTheReportSaysWhoCouldNotBeChecked(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{})
	s.Deploy(Threshold("size", 5))
	s.Score(owned(1, ysolde))
	s.Deploy(watchList(t))
	s.Score(owned(2, ysolde))
	want(t, "affected by the list's first version", screening(s, putList(s)).Affected, 1)
	s.Score(owned(3, barnaby), owned(4, ysolde))
	erase(s, `{"document":"D3"}`)
	s.Call("POST /admin/monitoring/take_out", monitoring.BookChange{Companies: []string{key(4)}, Reason: "Left"}).
		Want(http.StatusOK)

	pass := screening(s, putList(s, ysolde))
	want(t, "unchecked", pass.Unchecked, monitoring.Unchecked{Erased: 1, NeverScreened: 1, TakenOut: 1})
	want(t, "total, checked and affected", [3]int{pass.Total, pass.Companies, pass.Affected}, [3]int{4, 1, 1})
	for outcome, number := range map[monitoring.Outcome]int{monitoring.NeverScreened: 1, monitoring.Erased: 3, monitoring.TakenOut: 4} {
		want(t, string(outcome), string(findings(s, pass, outcome)[0].Company), key(number))
	}
	s.Call("PUT /admin/lists/sanctions?draft=true", listOf(barnaby)).Want(http.StatusCreated)
	s.Call("GET /admin/lists/sanctions/versions/3/screening", nil).Want(http.StatusNotFound, "goes live")
}

func erase(s *Server, body string) {
	id := Decode[privacy.Erasure](s.Call("POST /admin/erasures", body).Want(http.StatusAccepted)).ID
	testkit.Eventually(s.T, "the erasure ends", func() bool {
		return Get[privacy.Erasure](s.Caller, "/admin/erasures/"+id).Status == score.Processed
	})
}

func TestVersionsThatPileUpWhileNoWorkerRuns(t *testing.T) {
	s := start(t, Options{NoWorkers: true})
	s.Score(owned(1, ysolde), owned(2, barnaby), owned(3, "Cressida Thorn"))
	s.Submit(owned(4, ysolde)) // accepted under the first version, and still open
	second, third := putList(s, ysolde), putList(s, ysolde, barnaby)
	Start(t, Options{Redis: s.Redis})

	for version, affected := range map[int]int{second: 2, third: 1} {
		pass := screening(s, version)
		want(t, fmt.Sprint("version ", version), [2]int{pass.Companies, pass.Affected}, [2]int{4, affected})
	}
	for number, evaluations := range map[int]int{1: 2, 2: 2, 3: 1, 4: 2} {
		want(t, fmt.Sprint("evaluations of ", number), len(evaluationsOf(s, number)), evaluations)
	}
}

func TestASlowSubmissionIsScreenedOnceItFinishesAndHoldsUpNobody(t *testing.T) {
	s := start(t, Options{})
	source := addRegistry(s)
	s.Deploy(asking("registry", "", "company.slow"))
	s.Score(owned(1, ysolde), owned(2, barnaby))
	source.gate.Lock()
	s.Submit(owned(2, ysolde, `"slow":true`))
	version := putList(s, ysolde)
	next := screeningPath(putList(s, ysolde, "Someone Else"))
	testkit.Eventually(t, "the other is caught", func() bool { return current(s, 1).Decision == score.Review })
	testkit.Eventually(
		t,
		"the next version is under way",
		func() bool { return Get[monitoring.Pass](s.Caller, next).Companies == 1 },
	)
	want(t, "the status", Get[monitoring.Pass](s.Caller, screeningPath(version)).Status, score.Processing)
	source.gate.Unlock()

	pass := screening(s, version)
	want(t, "checked and affected", [2]int{pass.Companies, pass.Affected}, [2]int{2, 2})
	want(t, "the decision", current(s, 2).Decision, score.Review)
}

// A crash may come after Redis has a step's evaluations, and before the database has its checkpoint.
func TestAStepThatIsRepeatedMakesNothingTwice(t *testing.T) {
	s := start(t, Options{})
	s.Score(owned(1, ysolde), owned(2, barnaby))
	version := putList(s, ysolde)
	before := screening(s, version)
	named := fmt.Sprint(findings(s, before, monitoring.Affected))
	Check(t, s.Queue.DB.Write(t.Context(), func(tx *db.Tx) error {
		Check(t, tx.Exec("DELETE FROM pass_findings"))
		return tx.Exec(
			"UPDATE passes SET status = 'waiting', finished_at = NULL, report = '{}', checkpoint = '{}' WHERE id = $1",
			before.ID,
		)
	}))
	runPass(s, "retry", nil) // which starts the job again

	after := screening(s, version)
	want(t, "the report", fmt.Sprint(after.PassReport), fmt.Sprint(before.PassReport))
	want(t, "who is named", fmt.Sprint(findings(s, after, monitoring.Affected)), named)
	want(t, "evaluations", len(evaluationsOf(s, 1)), 2)
}

// A backup reads Redis first, so it may have a step's checkpoint and lack the evaluations that were not yet filed.
func TestAPassStartsOverIfItsEvaluationsWereLost(t *testing.T) {
	s := start(t, Options{NoWorkers: true})
	s.Score(owned(1, ysolde), owned(2, barnaby))
	version := putList(s, ysolde)
	Check(t, s.DB.Write(t.Context(), func(tx *db.Tx) error {
		return tx.Exec(`UPDATE passes SET report = '{"companies":2,"affected":1}', checkpoint = $1 WHERE version = $2`,
			fmt.Sprintf(`{"stage":2,"made":%q}`, record.NewID(0)), version)
	}))
	Start(t, Options{Redis: s.Redis})

	pass := screening(s, version)
	want(t, "checked and affected", [2]int{pass.Companies, pass.Affected}, [2]int{2, 1})
	want(t, "the decision", current(s, 1).Decision, score.Review)
}

func TestAClearedHitStaysClearedUntilItsEntryChanges(t *testing.T) {
	s := start(t, Options{})
	s.Score(Company(1, fmt.Sprintf(`"members":[{"name":%q},{"name":%q}]`, ysolde, barnaby)))
	screening(s, putList(s, ysolde))
	var open db.Page[cases.Case]
	testkit.Eventually(t, "a case opens", func() bool {
		open = Get[db.Page[cases.Case]](s.Caller, "/cases?status=open")
		return len(open.Items) > 0
	})
	path := fmt.Sprint("/cases/", open.Items[0].ID)
	match := Get[struct {
		Matches []struct {
			ID string `json:"id"`
		} `json:"matches"`
	}](s.Caller, path).Matches[0].ID
	s.As("ann", auth.Analyst).Call("POST "+path+"/resolve", fmt.Sprintf(
		`{"evaluation_id":%q,"decision":"approve","reason":"A namesake","cleared":[%q]}`,
		current(s, 1).ID,
		match,
	)).Want(http.StatusOK)

	want(t, "affected by another's entry", screening(s, putList(s, ysolde, "Someone Else")).Affected, 0)
	screening(s, putList(s, ysolde, barnaby))
	want(t, "the cleared hit is raised beside a new one", strings.Contains(current(s, 1).DecisionReason, "Ysolde"), false)
	screening(s, putList(s, ysolde))
	want(t, "the decision with the cleared hit alone", current(s, 1).Decision, score.Approve)
	changed := strings.Replace(listOf(ysolde), `"name":"Ysolde`, `"program":"NEW","name":"Ysolde`, 1)
	screening(
		s,
		Decode[lists.ListVersion](s.Call("PUT /admin/lists/sanctions", changed).Want(http.StatusCreated)).Version,
	)
	want(t, "the decision once its entry has changed", current(s, 1).Decision, score.Review)
	wantAllToReplay(s)
}

func TestAnAnswerThatWasNeverRecordedMakesAFullRecheck(t *testing.T) {
	s := start(t, Options{})
	source := addRegistry(s)
	s.Deploy(asking("enquiry", `lists = { "sanctions" },`, `#world.search("sanctions", company.members[1].name) > 0`))
	s.Score(owned(1, ysolde), owned(2, barnaby))

	pass, rechecked := screening(s, putList(s, ysolde)), current(s, 1)
	want(t, "affected, and re-checked", [2]int{pass.Affected, pass.Rechecks}, [2]int{1, 1})
	want(t, "the evaluation", fmt.Sprint(rechecked.Cause, rechecked.Decision),
		fmt.Sprint(score.CauseRecheck, score.Review))

	source.status.Store("down")
	screening(s, putList(s, ysolde, barnaby))
	want(t, "the decision in the outage", current(s, 2).Decision, score.Approve)
	s.Call("GET /admin/monitoring/overdue", nil).Want(http.StatusOK, key(2), `"reason":"list"`)
	source.status.Store("active")
	runPass(s, "retry", nil)
	testkit.Eventually(t, "it is caught", func() bool { return current(s, 2).Decision == score.Review })
	wantAllToReplay(s)
}

func TestACompanyUnderTwoPoliciesIsCountedOnce(t *testing.T) {
	s := start(t, Options{})
	s.Deploy(
		`return { name = "strict", decide = function(e) return e.negative_score > 0 and "decline" or "approve" end }`,
	)
	s.Score(owned(1, ysolde))
	s.Call("POST /score_evaluations?wait=1m&policy=strict", List(owned(1, ysolde))).Want(http.StatusOK)

	pass := screening(s, putList(s, ysolde))
	want(t, "checked, affected and named", [3]int{pass.Companies, pass.Affected, len(findings(s, pass, ""))},
		[3]int{1, 1, 2})
	s.Call("GET /companies/"+key(1)+"?policy=strict", nil).Want(http.StatusOK, `"decision":"decline"`)
}

func TestAWebhookCanAskForChangesAlone(t *testing.T) {
	s := start(t, Options{})
	address, bodies := receiver(t)
	s.Call("POST /admin/webhooks", fmt.Sprintf(`{"name":"changes","url":%q,"where":"changed"}`, address)).
		Want(http.StatusCreated)
	s.Score(owned(1, ysolde), owned(2, barnaby))
	screening(s, putList(s, ysolde))

	event := <-bodies
	want(t, "the event", fmt.Sprint(event.ID, event.PreviousDecision, event.Decision),
		fmt.Sprint(current(s, 1).ID, score.Approve, score.Review))
}

func receiver(t *testing.T) (address string, events chan score.Evaluation) {
	events = make(chan score.Evaluation, 100)
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		var event struct {
			Data score.Evaluation `json:"data"`
		}
		if err := json.UnmarshalRead(r.Body, &event); err != nil {
			t.Error(err)
		}
		events <- event.Data
	}))
	t.Cleanup(server.Close)
	return server.URL, events
}

func TestASequelIsRefusedOnceWhatItCopiesHasBeenErased(t *testing.T) {
	s := start(t, Options{})
	stored, err := s.History.Record(t.Context(), s.Score(owned(1, ysolde))[0].ID)
	Check(t, err)
	previous, company, err := stored.Open()
	Check(t, err)
	erase(s, `{"document":"D1"}`)

	err = s.DB.Change(t.Context(), db.System, func(tx *db.Tx) error {
		sequel := &queue.Sequel{Of: stored, Previous: previous, Company: company}
		return s.Queue.AcceptSequels(t.Context(), tx, s.Queue.Catalog.Current(), []*queue.Sequel{sequel})
	})
	want(t, "the refusal", err, queue.ErrSuperseded)
	want(t, "evaluations", len(evaluationsOf(s, 1)), 1)
}

func TestNothingErasedComesBackWhileListsKeepChanging(t *testing.T) {
	s := start(t, Options{})
	var companies []string
	for number := range 1000 {
		companies = append(
			companies,
			Company(number, `"members":[{"name":"Ysolde Prawnberg"},{"name":"Orrin Vexmoor","document":"X77"}]`),
		)
	}
	s.Score(companies...)
	version := putList(s, ysolde)
	testkit.Eventually(t, "the screening makes copies", func() bool {
		return Get[monitoring.Pass](s.Caller, screeningPath(version)).Affected > 0
	})
	id := Decode[privacy.Erasure](s.Call("POST /admin/erasures", `{"document":"X77"}`).Want(http.StatusAccepted)).ID
	for ; !Get[privacy.Erasure](s.Caller, "/admin/erasures/"+id).Status.Finished(); screening(s, version) {
		version = putList(s, []string{ysolde}[:version%2]...)
	}
	screening(s, version)
	Check(t, s.History.CatchUp(t.Context()))
	all, err := s.History.Scan(t.Context(), record.ID{}, record.LastID, 1_000_000)
	Check(t, err)
	for _, stored := range all {
		if text, _ := stored.JSON(); bytes.Contains(text, []byte("Vexmoor")) {
			t.Fatalf("%s has the erased member", stored.ID)
		}
	}
	t.Logf("%d evaluations", len(all))
}
