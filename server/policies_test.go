package server_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/assay-engine/assay/admin/algorithms"
	"github.com/assay-engine/assay/admin/leaderboards"
	"github.com/assay-engine/assay/engine"
	"github.com/assay-engine/assay/engine/score"
	"github.com/assay-engine/assay/internal/db"
	"github.com/assay-engine/assay/internal/history"
	. "github.com/assay-engine/assay/test/servertest"
)

func policy(name, algorithm, otherwise string) string {
	return fmt.Sprintf(`return { name = %q, algorithms = { %q }, decide = function(evaluation, company)
	  if evaluation.trust_score > 0 then return "approve" end
	  return %q, company.name .. " is too small"
	end }`, name, algorithm, otherwise)
}

func twoProducts(t *testing.T) *Server {
	s := Start(t, Options{})
	s.Deploy(Threshold("small", 5), Threshold("large", 50), policy("default", "small", "decline"), policy("loans", "large", "review"))
	return s
}

func TestEachPolicyKeepsItsOwnDecision(t *testing.T) {
	s := twoProducts(t)
	s.Call("POST /admin/leaderboards", leaderboards.NewLeaderboard{Name: "loans", Size: 5, Policy: "loans"}).Want(201)
	s.Call("POST /admin/leaderboards", leaderboards.NewLeaderboard{Name: "typo", Size: 5, Policy: "lons"}).Want(422, "loans")
	company := Company(1, `"employees":10`)
	first := s.Score(company)[0]
	s.Score(Company(2, `"employees":1`))
	queued := Decode[[]score.Evaluation](s.Call("POST /score_evaluations?policy=loans", List(company)).Want(202))[0]
	loan := s.Await(queued.ID)
	if first.Decision != score.Approve || first.Cause != score.CauseSubmission || first.SubmittedBy == "" ||
		queued.Decision != "" || loan.Decision != score.Review || len(loan.Runs) != 1 || loan.PolicyVersion != 1 {
		t.Fatalf("%+v\n%+v", first, loan)
	}
	key := "/companies/" + string(Get[db.Page[history.CompanyScore]](s.Caller, "/companies?policy=loans").Items[0].Key)
	for path, want := range map[string]score.Decision{key: score.Approve, key + "?policy=loans": score.Review} {
		if got := Get[history.CompanyScore](s.Caller, path).Decision; got != want {
			t.Errorf("%s is %s", path, got)
		}
	}
	for path, want := range map[string]int{
		"/score_evaluations": 3, "/score_evaluations?policy=default": 2, "/score_evaluations?decision=review": 1,
		"/score_evaluations?decision=approve": 1, "/score_evaluations?decision=review&policy=default": 0,
		"/companies": 2, "/companies?decision=decline": 1, "/companies?decision=review": 0,
		"/companies?decision=review&policy=loans": 1, key + "/evaluations": 1, key + "/evaluations?policy=loans": 1,
		"/leaderboards/loans": 1,
	} {
		if got := len(Get[struct {
			Items []map[string]any `json:"items"`
		}](s.Caller, path).Items); got != want {
			t.Errorf("%s has %d, want %d", path, got, want)
		}
	}
	s.Call("GET /leaderboards/loans", nil).Want(200, `"decision":"review"`)
	s.Call("GET "+key+"?policy=cards", nil).Want(404, "only under default, loans")
	s.Call("GET /score_evaluations?decision=maybe", nil).Want(422, "decision")
	s.Call("GET /export?format=csv&where=decision=='review'", nil).Want(200, "complete,policy,decision,", "loans,review,")
	s.Call("GET /metrics", nil).Want(200, `assay_decisions_total{decision="review",policy="loans",version="1"} 1`)
	if replay := Decode[engine.Replay](s.Call("POST /score_evaluations/"+loan.ID+"/replay", nil).Want(200)); !replay.Matches ||
		replay.Decision != score.Review {
		t.Errorf("%+v", replay)
	}
}

func TestAPolicyIsPartOfARequest(t *testing.T) {
	s := twoProducts(t)
	body, key := List(Company(1, `"employees":10`)), []string{"Idempotency-Key", "k"}
	s.Call("POST /score_evaluations?policy=lons", body).Want(422, `did you mean \"loans\"`)
	first := Decode[[]score.Evaluation](s.Call("POST /score_evaluations?wait=30s&policy=loans", body, key...).Want(200))[0]
	s.Call("POST /score_evaluations", body, key...).Want(422, "Idempotency-Key")

	s.Call("POST /admin/algorithms/large/retire", nil).Want(409, "the policy loans names the algorithm large")
	s.Call("POST /admin/algorithms/loans/retire", nil).Want(204)
	s.Call("POST /score_evaluations?policy=loans", body).Want(422, "policy")
	s.Call("POST /score_evaluations?wait=30s&policy=loans", body, key...).Want(200, first.ID)

	s.Call("POST /admin/algorithms/default/retire", nil).Want(204)
	s.Call("POST /score_evaluations?wait=30s", body).Want(200, `"decision":null`, `"algorithms_selected":2`)
}

func TestAPolicyIsExplainedTriedAndSavedAsATest(t *testing.T) {
	s := twoProducts(t)
	small := s.Score(Company(1, `"employees":1`))[0]
	explained := Get[db.Page[algorithms.Explanation]](s.Caller, "/score_evaluations/"+small.ID+"/explanation").Items
	if len(explained) != 2 || explained[1].Ruling.Decision != score.Decline || len(explained[1].Lines) == 0 ||
		explained[1].Reads[0].Path != "evaluation.trust_score" {
		t.Fatalf("%+v", explained)
	}

	draft := policy("cards", "large", "review")
	for _, trial := range []algorithms.Trial{{EvaluationID: small.ID}, {Company: small.Company}} {
		trial.Source = draft
		s.Call("POST /admin/drafts/try", trial).Want(200, `"decision":"review"`, "is too small")
	}

	saved := Get[algorithms.SavedTest](s.Caller, "/score_evaluations/"+small.ID+"/test?algorithm=default")
	for otherwise, want := range map[string]string{"decline": `"passed":1`, "review": `"failed":1`} {
		upload := algorithms.Upload{Source: policy("default", "small", otherwise), Tests: &saved.Test}
		s.Call("POST /admin/algorithms", upload).Want(201, want)
	}
}

func TestAFailedPolicyCanBeRetriedOnceMended(t *testing.T) {
	s := twoProducts(t)
	s.Deploy(strings.Replace(policy("default", "small", "decline"), "trust_score", "trust", 1))
	failed := s.Score(Company(1, `"employees":10`))[0]
	if failed.Decision != score.Review || failed.PolicyError == nil || !failed.Complete {
		t.Fatalf("%+v", failed)
	}
	s.Activate("default", 1)
	s.Call("POST /score_evaluations/"+failed.ID+"/retry?wait=30s", nil).Want(200, `"decision":"approve"`, `"cause":"retry"`)
}
