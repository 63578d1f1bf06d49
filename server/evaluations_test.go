package server_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/assay-engine/assay/engine"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/queue"
	. "github.com/assay-engine/assay/test/servertest"
)

func idsOf(evaluations []score.Evaluation) (ids []string) {
	for _, evaluation := range evaluations {
		ids = append(ids, evaluation.ID)
	}
	return ids
}

func companies(count int) (all []string) {
	for i := range count {
		all = append(all, Company(i, fmt.Sprintf(`"employees":%d`, i)))
	}
	return all
}

func TestSubmittedCompaniesAreDecidedInOrder(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{})
	s.Deploy(Threshold("size", 2))

	for _, count := range []int{3, 300} { // in place, and through the bulk queue
		for _, evaluations := range [][]score.Evaluation{s.Score(companies(count)...), s.Submit(companies(count)...)} {
			for i, evaluation := range evaluations {
				stored := s.Await(evaluation.ID)
				want := map[bool]float64{true: 1, false: -1}[i >= 2]
				if stored.TrustScore != want || !stored.Complete || string(stored.Runs[0].Context) != fmt.Sprintf(`{"employees":%d}`, i) {
					t.Fatalf("company %d of %d: got %+v", i, count, stored)
				}
			}
		}
	}
	s.Call("POST /score_evaluations?wait=1s", "[]").Want(http.StatusOK, "[]")
}

func TestTheSnapshotKeepsEveryDigit(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{})
	const fields = `"big":12345678901234567890123,"price":1.10`
	s.Call("GET /score_evaluations/"+s.Score(Company(1, fields))[0].ID, nil).Want(http.StatusOK, fields, `"runs":[]`, `"complete":false`)
}

func TestBadSubmissionsAreRefusedWhole(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{})
	good := Company(1)
	for _, test := range []struct {
		query, body string
		status      int
		want        string
	}{
		{"", List(good, `{"name":"B"}`), 422, `"field":"[1].national_id"`},
		{"", List(good, `7`), 422, `"field":"[1]"`},
		{"", List(Company(1, `"name":"twice"`)), 422, `[0].name: given twice`},
		{"", List(Company(1, `"deep":`+strings.Repeat("[", 70)+strings.Repeat("]", 70))), 422, "nested more than 64"},
		{"", good, 422, "must be a JSON list"},
		{"", "[" + good + ",", 400, "ends too soon"},
		{"", List(good) + "[]", 400, "text after the value"},
		{"", "", 400, "not valid JSON"},
		{"", List(slices.Repeat([]string{good}, queue.MaxSubmission+1)...), 413, "at most 10000"},
		{"?wait=5", List(good), 422, "duration such as 5s"},
		{"?wiat=5s", List(good), 422, `did you mean \"wait\"`},
	} {
		reply := s.Call("POST /score_evaluations"+test.query, test.body).Want(test.status, test.want)
		if got := reply.Header.Get("Content-Type"); got != "application/problem+json" {
			t.Errorf("the problem has the type %q", got)
		}
	}
	s.Call("POST /score_evaluations", List(good), "Content-Encoding", "br").Want(http.StatusUnsupportedMediaType)
	s.Call("GET /score_evaluations", nil).Want(http.StatusOK, `{"items":[],"next":null}`)
	s.Call("GET /score_evaluations/nonsense", nil).Want(http.StatusNotFound)
}

func TestIdempotency(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{})
	body := List(companies(3)...)
	submit := func(c Caller) []string {
		return idsOf(Decode[[]score.Evaluation](c.Call("POST /score_evaluations?wait=1m", body, "Idempotency-Key", "k").Want(http.StatusOK)))
	}
	var racers sync.WaitGroup
	results := make([][]string, 8)
	for i := range results {
		racers.Go(func() { results[i] = submit(s.Caller) })
	}
	racers.Wait()
	s.Deploy(Threshold("size", 2))
	for _, ids := range append(results, submit(s.Caller)) {
		if len(ids) != 3 || !slices.Equal(ids, results[0]) {
			t.Errorf("got %v and %v for one key", ids, results[0])
		}
	}
	s.Call("POST /score_evaluations", List(Company(9)), "Idempotency-Key", "k").Want(http.StatusUnprocessableEntity, "another body")
	if count := len(Get[db.Page[score.Evaluation]](s.Caller, "/score_evaluations").Items); count != 3 {
		t.Errorf("%d evaluations are stored, want 3", count)
	}
	if slices.Equal(submit(s.As("other", "client")), results[0]) {
		t.Error("another caller's key gave these evaluations")
	}
}

func TestListFiltersAndPages(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{NoWorkers: true})
	var all []score.Evaluation
	for i := range 40 {
		all = append(all, s.Score(Company(i%4))...)
	}
	all = append(all, s.Submit(`{"name":"Elsewhere","national_id":"0000-0001","country":"FR"}`)...)
	slices.Reverse(all)
	middle := all[20].CreatedAt

	for query, matches := range map[string]func(score.Evaluation) bool{
		"":                                  func(score.Evaluation) bool { return true },
		"&status=waiting":                   func(e score.Evaluation) bool { return e.Status == score.Waiting },
		"&status=processed":                 func(e score.Evaluation) bool { return e.Status == score.Processed },
		"&status=timed_out":                 func(score.Evaluation) bool { return false },
		"&national_id=00000001":             func(e score.Evaluation) bool { return strings.Contains(string(e.Company), `0001"`) },
		"&national_id=0000.0001&country=gb": func(e score.Evaluation) bool { return strings.Contains(string(e.Company), "Company 1") },
		"&from=" + middle.Format(time.RFC3339Nano): func(e score.Evaluation) bool { return !e.CreatedAt.Before(middle) },
		"&to=" + middle.Format(time.RFC3339Nano):   func(e score.Evaluation) bool { return e.CreatedAt.Before(middle) },
	} {
		var got []score.Evaluation
		for cursor := new(""); cursor != nil; {
			page := Get[db.Page[score.Evaluation]](s.Caller, "/score_evaluations?limit=7"+query+"&cursor="+*cursor)
			got, cursor = append(got, page.Items...), page.Next
		}
		want := slices.DeleteFunc(slices.Clone(all), func(e score.Evaluation) bool { return !matches(e) })
		if !slices.Equal(idsOf(got), idsOf(want)) {
			t.Errorf("%q: got %v, want %v", query, idsOf(got), idsOf(want))
		}
	}
	for _, query := range []string{"status=done", "status=failed", "cursor=x", "from=yesterday", "limit=-1", "country=-", "complete=maybe", "result=size"} {
		field, _, _ := strings.Cut(query, "=")
		s.Call("GET /score_evaluations?"+query, nil).Want(http.StatusUnprocessableEntity, `"field":"`+field)
	}
}

func TestDecisionsReplayAfterTheirAlgorithmChangesAndRetires(t *testing.T) {
	t.Parallel()
	s := Start(t, Options{})
	s.Deploy(Threshold("size", 2))
	id := s.Score(Company(1, `"employees":5`))[0].ID
	s.Deploy(Threshold("size", 10))
	s.Call("POST /admin/algorithms/size/retire", nil).Want(http.StatusNoContent)
	if runs := s.Score(Company(1, `"employees":5`))[0].Runs; len(runs) != 0 {
		t.Errorf("a retired algorithm ran: %v", runs)
	}

	fresh := Start(t, Options{Redis: s.Redis})
	replay := Decode[engine.Replay](fresh.Call("POST /score_evaluations/"+id+"/replay", nil).Want(http.StatusOK))
	if !replay.Matches || replay.Runs[0].Result != score.Positive || replay.Runs[0].Version != 1 {
		t.Errorf("got %+v", replay)
	}
	fresh.Call("POST /admin/replays", nil).Want(http.StatusOK, `"matched":2`, `"mismatches":[]`)
}
