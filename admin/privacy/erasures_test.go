package privacy_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/assay-engine/assay/admin/privacy"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/auth"
	"github.com/assay-engine/assay/internal/record"
	. "github.com/assay-engine/assay/test/servertest"
	"github.com/assay-engine/assay/test/testkit"
)

func TestErasingACompanyLeavesNoTrace(t *testing.T) {
	s := startWithPress(t, func() {})
	own := s.Score(quillon, strings.Replace(quillon, `"GB"`, `"United Kingdom"`, 1))[0]
	next := s.Score(Company(2, neighbour))[0]
	tests := "now: 2026-03-01\ntests:\n  - name: saved\n    company: " + quillon + "\n    expect: { result: positive }\n"
	s.Call("POST /admin/algorithms", map[string]string{"source": Threshold("size", 6), "tests": tests}).
		Want(http.StatusCreated)
	s.Call("GET /leaderboards/top", nil).Want(http.StatusOK, "Quillon")
	s.Call("POST /admin/erasures", `{"national_id":"77441902"}`).Want(http.StatusUnprocessableEntity, "country")
	s.Call("POST /admin/erasures", `{"country":"Ruritania","national_id":"77441902"}`).
		Want(http.StatusUnprocessableEntity, "country")
	s.As("rita", auth.Reviewer).Call("POST /admin/erasures", `{"document":"1"}`).Want(http.StatusForbidden)

	texts := []string{"vexmoor", "77-441-902", "77441902"}
	for _, dryRun := range []bool{true, false} {
		if !slices.Equal(traces(t, s, texts...), texts) || isErased(s, own.ID) {
			t.Fatal("the search does not find what is there, or the dry run erased it")
		}
		s.Call("GET /admin/erasures", nil).Want(http.StatusOK, `"items":[]`)
		got := erase(s, fmt.Sprintf(`{"country":"uk","national_id":"77441902","dry_run":%v}`, dryRun))
		if got.Erased != 2 || got.RunsErased != 1 || got.FilesRewritten == dryRun || got.Doubtful.Count > 0 ||
			len(got.Notes) > 0 != (s.Queue.DB.IsPostgres() && !dryRun) || !slices.Equal(got.TestsRemoved, []string{"size/2"}) {
			t.Errorf("got %+v", got)
		}
	}
	wantNoTrace(t, s, texts...)
	if now := s.Await(own.ID); !now.Erased() || now.Scores != own.Scores || now.Run("size").Result != score.Positive {
		t.Errorf("the tombstone is %+v", now)
	}
	now := s.Await(next.ID)
	if now.Erased() || now.Scores != next.Scores || now.Run("linked").Status != score.ErasedRun ||
		now.Run("size").Reason == "" {
		t.Errorf("the neighbour is %+v", now)
	}
	s.Call("POST /score_evaluations/"+own.ID+"/replay", nil).Want(http.StatusGone, "erased")
	s.Call("GET /companies/GB:77441902", nil).Want(http.StatusNotFound)
	s.Call("GET /leaderboards/top", nil).Want(http.StatusOK, `"companies":1`, "Company 2")
	s.Call("GET /admin/algorithms/size/versions/2/tests", nil).Want(http.StatusOK, `"file":""`)
	wantIntact(t, s, next)
}

func TestErasingAPersonAwaitsOpenWorkAndOutlivesARestart(t *testing.T) {
	asked, answer := make(chan bool, 8), make(chan bool)
	s := startWithPress(t, func() { asked <- true; <-answer })
	before := s.Score(Company(1, neighbour))[0]
	current := s.Score(Company(1, `"employees":1`, ysolde))[0]
	s.Call("POST /admin/algorithms/size/versions/1/comments", `{"body":"Ask Ysolde Prawnberg."}`).Want(http.StatusCreated)
	open := s.Submit(Company(2, `"news":true`))[0]
	<-asked
	id := startErasure(s, herself)
	early := awaitErasure(s, id, func(erasure privacy.Erasure) bool { return erasure.IndexedAt != nil })
	if early.Erased != 1 || early.Step != privacy.Searching || !isErased(s, current.ID) {
		t.Errorf("the index's part waited for an open evaluation: %+v", early)
	}
	close(answer)
	s.Await(open.ID)
	s.Stop()

	s = Start(t, Options{Redis: s.Redis})
	got := awaitErasure(s, id, finished)
	if got.Erased != 1 || got.RunsErased != 1 || !slices.Equal(got.Mentions, []string{"comments 1"}) {
		t.Errorf("got %+v", got)
	}
	s.Call("GET /companies/GB:00000001", nil).Want(http.StatusOK, current.ID, "Company 1")
	s.Call("GET /leaderboards/top", nil).Want(http.StatusOK, current.ID)
	s.Call("DELETE /admin/comments/1", nil).Want(http.StatusNoContent)
	erase(s, herself)
	wantNoTrace(t, s, "prawnberg", "905.118", "90511827364")
	for document, want := range map[string]int{"90511827364": 0, "S1": 1} {
		if ids, err := s.Queue.History.Identified(t.Context(), document); err != nil || len(ids) != want {
			t.Errorf("the index has %v for %s: %v", ids, document, err)
		}
	}
	wantIntact(t, s, before, open)

	if got := erase(s, `{"country":"GB","national_id":"00000001"}`); got.Erased != 2 {
		t.Errorf("got %+v", got)
	}
	wantNoTrace(t, s, "company 1")
}

func TestANameThatOthersHaveIsLeftToTheAdmin(t *testing.T) {
	s := startWithPress(t, func() {})
	// The namesake comes last, so the search has passed the news by the time that it knows.
	made := s.Score(Company(1, ysolde), Company(3, `"news":true`), Company(2, strings.Replace(ysolde, "905", "111", 1)))
	got := erase(s, herself)
	if got.Erased != 1 || got.RunsErased != 0 || got.Doubtful.Count != 1 ||
		got.Doubtful.Evaluations[0].String() != made[1].ID {
		t.Errorf("got %+v", got)
	}
	erase(s, fmt.Sprintf(`{"document":"90511827364","evaluation_ids":[%q]}`, made[1].ID))
	if !isErased(s, made[1].ID) || isErased(s, made[2].ID) {
		t.Error("the confirmed evaluation should be erased, and the namesake's kept")
	}
}

func TestANameThatOnlyTheSearchFindsIsLookedForToo(t *testing.T) {
	s := startWithPress(t, func() {})
	s.Score(Company(1, `"news":true`), Company(2, strings.Replace(ysolde, "members", "guarantors", 1)))
	if got := erase(s, herself); got.Erased != 1 || got.RunsErased != 1 {
		t.Errorf("got %+v", got)
	}
	wantNoTrace(t, s, "prawnberg")
}

func TestBystandersStayAndEverySpellingGoes(t *testing.T) {
	s := start(t)
	member := func(document string) string {
		return fmt.Sprintf(`"members":[{"name":"Ana Lima","document":%q}]`, document)
	}
	bystanders := s.Score(`{"name":"A","national_id":"1","country":"FR","employees":191}`,
		`{"name":"B","national_id":"2","country":"BR","postcode":"01310-100"}`,
		`{"name":"C","national_id":"3","country":"DE","founded":"20200115","since":"2020-01-15"}`,
		`{"name":"D","national_id":"01310100","country":"IE"}`, Company(9, `"phone":"52998224725"`))
	s.Score(`{"name":"Banco","national_id":"00.000.000/0001-91","country":"Brasil"}`,
		`{"name":"Zenith","national_id":"01310100","country":"GB"}`,
		`{"name":"Nadir","national_id":"20200115","country":"GB"}`,
		Company(1, member("CPF52998224725")), Company(2, member("52998224725-1")), Company(3, member("529.982.247-25")))
	storeAged(t, s, 1, `{"name":"Zenith","national_id":"0131-0100","country":"GBR"}`)
	for body, want := range map[string]int{
		`{"country":"BR","national_id":"00000000000191"}`: 1, `{"country":"UK","national_id":"01310100"}`: 2,
		`{"country":"GB","national_id":"20200115"}`: 1, `{"document":"52998224725"}`: 3,
	} {
		if got := erase(s, body); got.Erased != want || got.RunsErased > 0 {
			t.Errorf("%s: got %+v", body, got)
		}
	}
	wantIntact(t, s, bystanders...)
	wantNoTrace(t, s, "ana lima", "zenith")
}

func TestASoleTraderLeavesNoName(t *testing.T) {
	s := start(t)
	s.Call("POST /admin/leaderboards", `{"name":"top","size":10}`).Want(http.StatusCreated)
	const trader = `{"name":"Ysolde Prawnberg","national_id":"905.118.273-64","country":"BR"`
	named := s.Score(trader+`}`, trader+`,`+ysolde+`}`,
		`{"name":"YSOLDE PRAWNBERG 90511827364","national_id":"7","country":"BR"}`,
		`{"name":"Ysolde Prawnberg & Co","national_id":"8","country":"BR","members":[{"name":"Jo Ng","document":"J1"}]}`)[2]
	s.Call("GET /leaderboards/top", nil).Want(http.StatusOK, "Prawnberg")
	erase(s, `{"document":"J1"}`)
	if got := erase(s, herself); got.Erased != 4 || got.Doubtful.Count > 0 {
		t.Errorf("got %+v", got)
	}
	wantNoTrace(t, s, "prawnberg", "905.118", "90511827364")
	s.Call("GET /companies/BR:7", nil).Want(http.StatusOK, named.ID)
	s.Call("GET /leaderboards/top", nil).Want(http.StatusOK, `"companies":2`)
}

func TestErasingAFailedRunKeepsTheRestOfItsEvaluation(t *testing.T) {
	s := start(t)
	s.Deploy(`return { name = "press", should_run_for = "true",
	  generate_context = function() return { about = "905.118.273-64" } end,
	  evaluate_context = function(context) error("cannot judge " .. context.about) end }`)
	before := s.Score(Company(1, `"employees":9`))[0]
	if got := erase(s, herself); got.Erased != 0 || got.RunsErased != 1 || len(got.Mentions) != 1 {
		t.Errorf("got %+v", got)
	}
	reply := s.Call("GET /score_evaluations/"+before.ID, nil).Want(http.StatusOK, "Company 1", "large enough")
	after := Decode[score.Evaluation](reply)
	if after.Scores != before.Scores || after.Run("press").Status != score.ErasedRun ||
		strings.Contains(string(reply.Body), "905.118") {
		t.Errorf("got %s", reply.Body)
	}
	wantIntact(t, s, before)

	s.Upload(Threshold("press", 5))
	type backtest struct {
		ID     string       `json:"id"`
		Status score.Status `json:"status"`
	}
	started := s.Call("POST /admin/algorithms/press/versions/2/backtests", `{}`).Want(http.StatusAccepted)
	path := "/admin/backtests/" + Decode[backtest](started).ID
	testkit.Eventually(t, "the backtest finishes", func() bool { return Get[backtest](s.Caller, path).Status.Finished() })
	s.Call("GET "+path+"/changes?kind=flipped", nil).Want(http.StatusOK, before.ID, `"failed"`, `"positive"`)
}

func TestAnErasureRefusesWhatItWouldPassOver(t *testing.T) {
	s := start(t)
	stored, unknown := s.Score(Company(1))[0].ID, record.NewID(0).String()
	for _, ids := range [][2]string{{stored, unknown}, {unknown, stored}} {
		s.Call("POST /admin/erasures", fmt.Sprintf(`{"document":"1","evaluation_ids":[%q,%q]}`, ids[0], ids[1])).
			Want(http.StatusUnprocessableEntity, "evaluation_ids", unknown)
	}
	tooMany := privacy.NewErasure{Party: privacy.Party{Document: "1"}, Names: make([]string, 51)}
	s.Call("POST /admin/erasures", tooMany).Want(http.StatusUnprocessableEntity, "names")
}

func TestAPermanentErrorFailsTheErasureAndDeletesItsSubject(t *testing.T) {
	s := start(t)
	s.Score(Company(1, ysolde))
	execute(t, s, "ALTER TABLE algorithm_tests RENAME COLUMN report TO lost")
	id := startErasure(s, herself)
	got := awaitErasure(s, id, func(erasure privacy.Erasure) bool { return erasure.FilesRewritten })
	if got.Status != score.Failed || got.Erased != 1 || !strings.Contains(got.Error, "algorithm_tests") {
		t.Errorf("got %+v", got)
	}
	wantNoTrace(t, s, "prawnberg", "90511827364")
	s.Call("GET /admin/audit", nil).Want(http.StatusOK, "erasure.fail")
}

func TestADamagedRecordIsDoubtfulAndCanBeErased(t *testing.T) {
	s := start(t)
	damaged := s.Score(Company(1, ysolde))[0]
	Check(t, s.Queue.History.Drain(t.Context()))
	execute(t, s, "UPDATE evaluation_records SET record = substr(record, 1, length(record) - 3)")
	if got := erase(s, herself); got.Erased != 0 || got.Doubtful.Count != 1 {
		t.Errorf("got %+v", got)
	}
	erase(s, fmt.Sprintf(`{"document":"90511827364","evaluation_ids":[%q]}`, damaged.ID))
	if now := s.Await(damaged.ID); !now.Erased() || now.Scores != damaged.Scores {
		t.Errorf("got %+v", now)
	}
	wantNoTrace(t, s, "prawnberg")
}

func TestATableThatErasureHasNeverHeardOfIsSearched(t *testing.T) {
	s := start(t)
	execute(t, s, `CREATE TABLE later (id TEXT PRIMARY KEY, note TEXT);
		INSERT INTO later VALUES ('a', '{"by":"CPF 905.118.273-64"}'), ('b', 'nobody'), ('90511827364', '')`)
	if got := erase(s, herself); !slices.Equal(got.Mentions, []string{"later a", "later"}) {
		t.Errorf("got %+v", got)
	}
}

func TestOnlyTheSubjectsOwnStoredTestsAreEmptied(t *testing.T) {
	s := start(t)
	for version, company := range []string{quillon, strings.Replace(quillon, `"GB"`, `"FR"`, 1)} {
		file := []byte("tests:\n  - name: saved\n    company: " + company + "\n")
		execute(t, s, "INSERT INTO algorithm_tests VALUES ('old', $1, $2, '{}')", version+1, file)
	}
	got := erase(s, `{"country":"GB","national_id":"77441902"}`)
	if !slices.Equal(got.TestsRemoved, []string{"old/1"}) || !slices.Equal(got.Mentions,
		[]string{"algorithm_tests old/2"}) {
		t.Errorf("got %+v", got)
	}
	if left := traces(t, s, `902","country":"gb"`, `902","country":"fr"`); len(left) != 1 ||
		!strings.Contains(left[0], "fr") {
		t.Errorf("still stored: %q", left)
	}
}
